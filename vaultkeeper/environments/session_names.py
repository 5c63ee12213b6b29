"""The name under which a session holds claims. It is loaded for every tool call.

A name is one of these:
- `S-1f3a-9c2`, its agent's process, which outlives a clear or a compaction;
- `S-1f3a-9c2.codex-01a2d5d7`, a process that runs several conversations, and one of them;
- `S-1f3a-9c2.unknown`, such a process, where nothing tells which conversation;
- `T-codex-01a2d5d7`, a conversation whose process nobody has seen;
- UNKNOWN, where nothing tells either.

Hooks and MCP servers run outside an agent's sandbox. They note the name, and a command inside looks it up.
"""

import os

from vaultkeeper.environments.agent_session import Session

UNKNOWN = "unknown"
_BY_ID = "T-"
_NAME = "holder"
_LEFT = "left-"


def name_in(process: str, conversation: Session | None) -> str:
    """Return the name of one of the conversations that share a process."""
    if conversation is None:
        return f"{process}.{UNKNOWN}"
    return f"{process}.{os.path.basename(conversation.folder)}"


def name_by_id(conversation: Session) -> str:
    """Return the name of a conversation whose process is not known."""
    return _BY_ID + os.path.basename(conversation.folder)


def process_of(name: str) -> str:
    """Return the process in a name."""
    return name.partition(".")[0]


def conversation_named(home: str, name: str) -> Session | None:
    """Return the conversation in a name, if it has one."""
    within = name.partition(".")[2]
    if name.startswith(_BY_ID):
        within = name.removeprefix(_BY_ID)
    host, _, conversation = within.partition("-")
    if not conversation:
        return None
    return Session(home, os.path.basename(host), conversation)


def is_vague(name: str) -> bool:
    """Tell whether a name may stand for any of several sessions."""
    return name.rpartition(".")[2] == UNKNOWN


def is_any_of_a_process(name: str) -> bool:
    """Tell whether a name stands for any of the conversations that share a process."""
    return name.endswith(f".{UNKNOWN}")


def may_be_same(one: str, other: str) -> bool:
    """Tell whether nothing in two names says that they are different sessions."""
    if one == other or UNKNOWN in (one, other):
        return True
    process = process_of(one)
    if process != process_of(other):
        return False
    return process in (one, other) or is_vague(one) or is_vague(other)


def may_share_a_process(one: str, other: str) -> bool:
    """Tell whether nothing in two names says that they are of different processes."""
    return process_of(one) == process_of(other) or one.startswith(_BY_ID) or other.startswith(_BY_ID)


def noted_name(conversation: Session) -> str | None:
    """Return the name that a conversation had when its process was last seen."""
    noted = conversation.read(_NAME)
    return noted if isinstance(noted, str) else None


def note_name(conversation: Session, name: str) -> None:
    """Note the name of a conversation whose process is seen."""
    if noted_name(conversation) != name:
        conversation.write(_NAME, name)


def successor_of(conversation: Session, process: str) -> str | None:
    """Return the name that goes on for a conversation that has left a process: another's, or just the process."""
    noted = conversation.read(_LEFT + os.path.basename(process))
    return noted if isinstance(noted, str) else None


def note_successor(conversation: Session, process: str, name: str | None) -> None:
    """Note what `successor_of` is to return. With None, the conversation is in the process again."""
    if successor_of(conversation, process) != name:
        conversation.write(_LEFT + process, name)
