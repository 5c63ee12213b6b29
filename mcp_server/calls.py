"""Carrying a tool call to the SDK, and its result, warnings or error back."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import anyio.to_thread
from mcp.server.mcpserver.exceptions import ToolError

from vaultkeeper.api import Continuum
from vaultkeeper.config import Settings
from vaultkeeper.errors import ContinuumError
from vaultkeeper.reporting import Reporter


class _Warnings(Reporter):
    def __init__(self) -> None:
        self.messages: dict[str, None] = {}

    def warn(self, message: str) -> None:
        self.messages[message] = None


@dataclass(frozen=True)
class Calls:
    """The project that the server was started for."""

    settings: Settings
    project: Path

    def answer(self, work: Callable[[Continuum], str], client: str | None = None) -> str:
        """Return the text that `work` gives, followed by any warnings. `client` is the author if no other is set."""
        warnings = _Warnings()
        agent = self.settings.agent or client
        text = work(Continuum.open(self.project, agent=agent, reporter=warnings, settings=self.settings))
        return "\n\n".join([text, *(f"Note: {message}" for message in warnings.messages)])

    async def run(self, work: Callable[[Continuum], str], client: str | None = None) -> str:
        """Answer on a thread that a departing client need not wait for. Raises ToolError, with the remedy."""
        try:
            return await anyio.to_thread.run_sync(self.answer, work, client, abandon_on_cancel=True)
        except ContinuumError as error:
            raise ToolError(f"{error.message} {error.remedy}".strip()) from error
