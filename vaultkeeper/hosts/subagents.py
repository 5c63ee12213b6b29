"""Which subagents are running, and which of them has made a call.

A subagent shares its parent's process, and some hosts tell its id only to their hooks. So while a session has
subagents, the hook before a tool call notes who makes it, and the command or the server looks that up.

The per-tool hooks load this, so it uses only the lightest modules.
"""

from __future__ import annotations

import os
import re

from vaultkeeper.hosts.command_words import agent_running, checksums, has_in_order
from vaultkeeper.system import caller
from vaultkeeper.system.marker_files import names_in, remove

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

SIGNATURE = "called_by"
"""The argument in which a hook names the conversation, and any subagent, behind an MCP call that has no id."""

_RUNNING = "running-"
_COMMAND = "command-"
_TOOL_CALL = "call-"
_DELEGATION = "delegation-"
_PROCESS = "process"
_UNNAMED = "unnamed-"
_SHARED = "shared"


class Subagents:
    """The subagents of one session, as a folder of small files.

    `process` names the host's process, `running-ID` exists while a subagent runs, `command-ID` holds an agent's
    current shell command, and `call-ID` says who made an MCP call. The main agent's id is "".
    A `delegation-…` exists while a subagent whose id is not told is at work, and `shared` once there were several.
    """

    def __init__(self, home: str, session: str) -> None:
        self._folder = os.path.join(_root(home), session)
        self.conversation = session.partition("-")[2]

    @property
    def process(self) -> str:
        """The host's process, or "" if that could not be seen."""
        return self._read(_PROCESS) or ""

    def running(self) -> list[str]:
        """Return the ids of those that have started and not stopped."""
        return self._ids_with(_RUNNING)

    def start(self, subagent: str, process: str | None) -> None:
        """Note that a subagent is running, if the disk allows: a full one must not keep an edit from being denied."""
        self._mark(_RUNNING + subagent, process)

    def stop(self, subagent: str) -> None:
        """Note that a subagent has stopped."""
        self._remove(_RUNNING + subagent)
        self._remove(_COMMAND + subagent)

    def stop_all(self) -> None:
        """Forget the session's subagents and their calls."""
        if os.path.isdir(self._folder):
            import shutil

            shutil.rmtree(self._folder, ignore_errors=True)

    def begin_delegation(self, work: str, process: str | None) -> None:
        """Note that some work is with a subagent whose id is not told, if the disk allows."""
        self._mark(f"{_DELEGATION}{_key_of(work)}-{os.urandom(4).hex()}", process)  # two may be worded alike

    def end_delegation(self, work: str) -> None:
        """Note that such work is over. Nothing says whose it was, so the subagents stop with the last."""
        prefix = f"{_DELEGATION}{_key_of(work)}-"
        for each in self._ids_with(prefix):
            if self._remove(prefix + each):
                break
        if not self.is_delegating():
            self.stop_all()

    def is_delegating(self) -> bool:
        """Tell whether any such work is going on."""
        return bool(self._ids_with(_DELEGATION))

    def awaits_a_subagent(self) -> bool:
        """Tell whether some of that work has no subagent yet that has been heard."""
        return len(self._ids_with(_DELEGATION)) > len(self.running())

    def start_unnamed(self) -> None:
        """Make up one id for all those that nothing tells apart, to last while any of them runs."""
        if not self.unnamed():
            self.start(_UNNAMED + os.urandom(4).hex(), None)
        if len(self._ids_with(_DELEGATION)) > 1:
            self._mark(_SHARED, None)

    def is_shared(self, subagent: str) -> bool:
        """Tell whether an id has stood for more than one of those."""
        return subagent in self.running() and self._read(_SHARED) is not None

    def unnamed(self) -> str | None:
        """Return that id, while any of them runs."""
        return min((each for each in self.running() if each.startswith(_UNNAMED)), default=None)

    def begin_command(self, agent: str, command: str) -> None:
        """Note the shell command that an agent is about to run. Only checksums of its words are kept."""
        self._write(_COMMAND + agent, " ".join(checksums(command)))

    def end_command(self, agent: str) -> None:
        """Note that an agent's shell command is over."""
        self._remove(_COMMAND + agent)

    def commands(self) -> dict[str, list[str]]:
        """Return the checksums of each agent's current command."""
        found = {agent: (self._read(_COMMAND + agent) or "").split() for agent in self._ids_with(_COMMAND)}
        return {agent: words for agent, words in found.items() if words}

    def is_run_by_another(self, agent: str, program: str) -> bool:
        """Tell whether the current command of any other agent names a program."""
        others = (words for each, words in self.commands().items() if each != agent)
        return any(has_in_order(words, checksums(program)) for words in others)

    def begin_tool_call(self, subagent: str, call_id: str) -> None:
        """Note who is about to make an MCP call."""
        self._write(_TOOL_CALL + safe_id(call_id), subagent)

    def take_tool_call(self, call_id: str) -> str | None:
        """Return the subagent that made an MCP call, and forget the call."""
        name = _TOOL_CALL + safe_id(call_id)
        subagent = self._read(name)
        self._remove(name)
        return subagent

    def _mark(self, name: str, process: str | None) -> None:
        try:
            os.makedirs(self._folder, 0o700, exist_ok=True)
            self._write(_PROCESS, process or self.process)
            self._write(name, "")
        except OSError:
            return

    def _ids_with(self, prefix: str) -> list[str]:
        return [name.removeprefix(prefix) for name in names_in(self._folder) if name.startswith(prefix)]

    def _read(self, name: str) -> str | None:
        try:
            with open(os.path.join(self._folder, name), encoding="utf-8") as stream:
                return stream.read()
        except OSError:
            return None

    def _write(self, name: str, text: str) -> None:
        draft = os.path.join(self._folder, f".{caller.pid()}")
        with open(draft, "w", encoding="utf-8") as stream:
            stream.write(text)
        os.replace(draft, os.path.join(self._folder, name))

    def _remove(self, name: str) -> bool:
        return remove(os.path.join(self._folder, name))


def safe_id(given: object) -> str:
    """Return a host's id for something in a form that can be part of a file's name."""
    return re.sub(r"[^A-Za-z0-9_]", "-", str(given or "")[:100])


def is_shared(home: str, subagent: str | None) -> bool:
    """Tell whether an id stands for several subagents that nothing tells apart."""
    if not subagent or not subagent.startswith(_UNNAMED):
        return False
    return any(session.is_shared(subagent) for session in _sessions(home))


def delegating(home: str, host: str) -> list[Subagents]:
    """Return the sessions of a host that have subagents at work whose ids are not told."""
    sessions = (Subagents(home, name) for name in names_in(_root(home)) if name.startswith(f"{host}-"))
    return [session for session in sessions if session.is_delegating()]


def is_running(home: str, subagent: str) -> bool:
    """Tell whether a subagent of any session has started and not stopped."""
    return conversation_of(home, subagent) is not None


def conversation_of(home: str, subagent: str) -> str | None:
    """Return the conversation in which a subagent is running, if it is."""
    return next((session.conversation for session in _sessions(home) if subagent in session.running()), None)


def behind_tool_call(home: str, call_id: str) -> str | None:
    """Return the subagent that made an MCP call, or None if a main agent did."""
    for session in _sessions(home):
        if subagent := session.take_tool_call(call_id):
            return subagent
    return None


def behind_this_command(home: str, host: str, conversation: str | None) -> str | None:
    """Return the subagent whose shell command this process belongs to, or None if that is not known to be one's."""
    sessions = [session for session in _sessions(home) if session.running()]
    if not sessions:
        return None
    from vaultkeeper.system.sessions import session_of

    ours = session_of(host)
    if not ours and conversation:
        sessions = [Subagents(home, f"{host}-{safe_id(conversation)}")]
    commands: dict[str, list[str]] = {}
    for session in sessions:
        if not ours or session.process in (ours, ""):
            commands |= session.commands()
    return agent_running(commands, host) or None


def drop_ended_sessions(home: str, if_running: Callable[[str], str | None]) -> None:
    """Forget the subagents of hosts that were killed before they could say so."""
    for session in _sessions(home):
        if session.process and not if_running(session.process):
            session.stop_all()


def _key_of(work: str) -> str:
    import zlib

    return f"{zlib.crc32(ascii(work).encode()):x}"


def _root(home: str) -> str:
    return os.path.join(home, "state", "subagents")


def _sessions(home: str) -> list[Subagents]:
    return [Subagents(home, name) for name in names_in(_root(home))]
