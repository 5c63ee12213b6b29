"""Whether the session that a claim names still runs, as far as the caller can tell from where it is."""

import os

from vaultkeeper.config import Settings
from vaultkeeper.environments.actor import callers_conversation, callers_process, callers_session
from vaultkeeper.environments.agent_session import Session
from vaultkeeper.environments.session_names import (
    UNKNOWN,
    conversation_named,
    name_by_id,
    note_name,
    noted_name,
    process_of,
    successor_of,
)
from vaultkeeper.hosts.registry import HOST_NAMES, host_named
from vaultkeeper.hosts.subagents import Subagents, is_running

_BOOT = "boot"


def if_running(session: str, settings: Settings) -> str | None:
    """Return the name that a stored session goes by, or None if it has ended.

    A conversation that has left a process goes by its successor there, or until it has one by the process.
    """
    ours, own_conversation = callers_session(settings), callers_conversation(settings)
    if session in (ours, UNKNOWN):
        return session
    conversation = conversation_named(str(settings.home), session)
    if not conversation or session != name_by_id(conversation):
        return _if_in_process(session, settings)
    if own_conversation and own_conversation.folder == conversation.folder:
        return ours
    if (noted := noted_name(conversation)) and (name := _if_in_process(noted, settings)):
        return name
    return session if _is_open(conversation) else None


def has_left(conversation: Session, process: str) -> bool:
    """Tell whether a conversation is known to be over in a process."""
    return bool(successor_of(conversation, process)) or _is_open_in_host(conversation) is False


def has_come_back(conversation: Session, process: str) -> bool:
    """Tell whether the user has switched to a conversation that had left a process. No hook hears of that."""
    return bool(successor_of(conversation, process)) and _is_open_in_host(conversation) is True


def note_caller(settings: Settings) -> None:
    """Let others know that the caller runs, before it holds a claim. It may have no hooks that say so."""
    home, conversation = str(settings.home), callers_conversation(settings)
    note_seen_process(settings)
    note_conversation(settings)
    if conversation and settings.subagent and not is_running(home, settings.subagent):
        Subagents(home, os.path.basename(conversation.folder)).start(settings.subagent, callers_process(settings))


def note_seen_process(settings: Settings) -> None:
    """If the caller can see its agent's process, note that for callers that cannot, as in a sandbox."""
    from vaultkeeper.environments.agent_processes import note_process

    name, process = callers_session(settings), callers_process(settings)
    if not name or not process:
        return
    note_process(str(settings.home), process)
    if conversation := callers_conversation(settings):
        note_name(conversation, name)


def note_conversation(settings: Settings) -> None:
    """If only its id tells the caller's conversation, note that it is open in this start of the machine."""
    from vaultkeeper.system.boots import this_boot

    conversation = callers_conversation(settings)
    if conversation and callers_session(settings) == name_by_id(conversation):
        conversation.write(_BOOT, this_boot())


def _if_in_process(session: str, settings: Settings) -> str | None:
    """Like `if_running`, for a name that starts with a process."""
    from vaultkeeper.environments.agent_processes import running_name

    home, process = str(settings.home), process_of(session)
    is_blind = bool(settings.conversation) and settings.client is None and not callers_process(settings)
    name = running_name(home, process, is_blind=is_blind)
    conversation = conversation_named(home, session)
    if not name:
        return None
    if not conversation or not has_left(conversation, process):
        return name + session.removeprefix(process)
    successor = successor_of(conversation, process)
    if successor and successor != process:
        return if_running(successor, settings)
    ours = callers_conversation(settings)
    is_resumed_elsewhere = ours is not None and ours.folder == conversation.folder
    return None if is_resumed_elsewhere else name


def _is_open(conversation: Session) -> bool:
    """With no sign of its end, a conversation goes on until the machine restarts or its record is dropped."""
    from vaultkeeper.system.boots import is_this_boot

    is_open = _is_open_in_host(conversation)
    if is_open is not None:
        return is_open
    if noted_name(conversation) or conversation.read("ended"):
        return False
    boot = conversation.read(_BOOT)
    return isinstance(boot, str) and is_this_boot(boot)


def _is_open_in_host(conversation: Session) -> bool | None:
    if conversation.host not in HOST_NAMES:
        return None
    return host_named(conversation.host).is_open(conversation.id, os.environ)
