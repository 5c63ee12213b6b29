"""Carrying a tool call to the SDK, and its result, warnings or error back."""

import os
from collections.abc import Callable, Collection, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import anyio.to_thread
from mcp.server.mcpserver.exceptions import ToolError

from mcp_server.spelling import as_tool_argument
from vaultkeeper.advice import Argument, spelled
from vaultkeeper.api import Continuum
from vaultkeeper.briefing.inbox import pick_up
from vaultkeeper.config import Settings, with_current_choices
from vaultkeeper.errors import ContinuumError, InvalidInput
from vaultkeeper.hosts import callers
from vaultkeeper.hosts.detection import marks_its_commands
from vaultkeeper.hosts.registry import all_hosts, host_named, host_of_client
from vaultkeeper.hosts.subagents import behind_tool_call, safe_id
from vaultkeeper.index.reconcile import Cache
from vaultkeeper.reporting import Collected, Reporter
from vaultkeeper.system.sessions import name_of
from vaultkeeper.vault import quoting
from vaultkeeper.work.live_sessions import note_seen_process

_MOST_WARNINGS = 5
_MOST_MESSAGE_BYTES = 2000


class Caller(NamedTuple):
    """The client's name for itself, the workspace and the tool that a call named, and each tool's arguments.

    `conversation` and `subagent` are those of the client that made the call, as far as they are known.
    """

    client: str = ""
    workspace: str = ""
    tool: str = ""
    offered: Mapping[str, Collection[str]] = MappingProxyType({})
    conversation: str | None = None
    subagent: str | None = None

    def spell(self, argument: Argument) -> str:
        """Spell an argument so that this caller can pass it."""
        return as_tool_argument(argument, self.tool, self.offered)


CALLER: ContextVar[Caller] = ContextVar("caller")
CALLS_OF_REQUEST: ContextVar["Calls"] = ContextVar("calls_of_request")
"""Where one server has many clients, each request brings its own settings and project."""


@dataclass(frozen=True)
class Calls:
    """Carries out tool calls, by default in the project that the server was started for."""

    settings: Settings
    project: Path
    cache: Cache | None = None
    starter: str | None = None
    """The process that has started a server on standard input and output."""

    def open(self, reporter: Reporter) -> Continuum:
        """Open the memory for the server's own work, outside any call."""
        settings = self._settings_of_client("")
        return self._open(callers.as_tool_call(settings, settings.conversation, None), "", reporter)

    def _open(self, settings: Settings, workspace: str, reporter: Reporter) -> Continuum:
        if workspace and not os.path.isabs(workspace):
            raise InvalidInput("workspace must be an absolute path.")
        # A model that is enabled or disabled while the server runs counts from the next call.
        settings = with_current_choices(settings, os.environ)
        if settings.conversation and settings.home.is_dir():  # its commands then act as it does, also with no hooks
            note_seen_process(settings)
        return Continuum.open(workspace or self.project, reporter=reporter, settings=settings, cache=self.cache)

    def _settings_of_call(self, caller: Caller) -> Settings:
        """Return the settings of the agent that its hooks and its shell commands also act as. Ask once for a call."""
        settings = self._settings_of_client(caller.client)
        told = caller.conversation or settings.conversation
        conversation, subagent = callers.traced_tool_call(settings, caller.tool, told, caller.subagent)
        return callers.as_tool_call(settings, conversation, subagent)

    def _settings_of_client(self, name: str) -> Settings:
        """Return what holds for all calls of a client of some name."""
        host = host_of_client(name) or self.settings.host
        agent = self.settings.agent
        if not agent or agent == self.settings.host:  # then nobody has named the agent
            printable_name = "".join(filter(str.isprintable, name))[:60].strip()
            agent = host or printable_name or "agent"
        if not host and self.starter and marks_its_commands(agent):
            host = agent
        client = self.settings.client
        if self.starter:  # an unknown client has no hooks or commands to agree with, and may start a server a session
            client = self.starter if host and marks_its_commands(host) else name_of(os.getpid())
        conversation = None
        if self.starter and host == self.settings.host:
            conversation = self.settings.conversation
        return replace(self.settings, host=host, agent=agent, client=client, conversation=conversation, confined=True)

    def who_calls(self, client: str, meta: Mapping[str, object], signature: object) -> tuple[str | None, str | None]:
        """Return the conversation and the subagent behind a call, as its `_meta` or the hook before it tells."""
        if signature:
            conversation, _, subagent = str(signature).partition(" ")
            return safe_id(conversation), safe_id(subagent) or None
        for host in all_hosts():
            if call_id := meta.get(host.call_id_key):
                return None, behind_tool_call(str(self.settings.home), str(call_id))
        if name := host_of_client(client):
            return host_named(name).caller_of_tool(meta)
        return callers.conversation_in(meta), None

    def answer(self, work: Callable[[Continuum], str], caller: Caller) -> str:
        """Return the text that `work` gives, followed by any warnings and a briefing that was queued."""
        settings = self._settings_of_call(caller)
        warnings = Collected()
        text = work(self._open(settings, caller.workspace, warnings))
        blocks = [text]
        for message in list(warnings.messages)[:_MOST_WARNINGS]:
            warning = spelled(message, caller.spell)
            blocks.append(f"Note: {quoting.short_line(warning, _MOST_MESSAGE_BYTES)}")
        if caller.tool and not settings.subagent:  # only then is the answer sure to reach the main agent
            queued = pick_up(settings)
            if queued not in text:
                blocks.append(queued)
        return quoting.inert("\n\n".join(blocks))

    async def run(self, work: Callable[[Continuum], str]) -> str:
        """Answer on a thread that a departing client need not wait for. Raises ToolError, with the remedy."""
        calls, caller = CALLS_OF_REQUEST.get(self), CALLER.get(Caller())
        try:
            return await anyio.to_thread.run_sync(calls.answer, work, caller, abandon_on_cancel=True)
        except ContinuumError as error:
            remedy = spelled(error.remedy, caller.spell)
            message = f"{quoting.error_message(error)} {quoting.one_line(remedy)}"
            raise ToolError(message.strip()[:_MOST_MESSAGE_BYTES]) from error
        except OSError as error:
            raise ToolError(quoting.one_line(f"{error}. Tell the user.")) from error
