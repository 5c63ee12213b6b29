"""The tools that `--toolset full` adds for runs, workflows and lanes. None of them starts an agent."""

from typing import Annotated, Literal

from pydantic import Field

from mcp_server import results
from mcp_server.server import READS, Server
from vaultkeeper.api import Continuum

_LOG_CHARACTERS = 4 * results.TOKENS


def add_run_tools(server: Server) -> None:
    """Add the two."""
    run = server.calls.run

    @server.offers(READS)
    async def run_log(
        id: Annotated[str, Field(description="A run's id, or last")] = "last",
        lines: Annotated[int, Field(ge=1, le=500)] = 100,
    ) -> str:
        """The end of a recorded run's output, with secrets redacted."""

        def work(memory: Continuum) -> str:
            log = memory.runs.log(id, lines=lines)
            text = "\n".join(log.lines).encode()
            more = " Earlier output is left out." * bool(log.left_out or len(text) > _LOG_CHARACTERS)
            return f"{log.id} of {log.agent}: {log.state}.{more}\n\n{text[-_LOG_CHARACTERS:].decode(errors='ignore')}"

        return await run(work)

    @server.offers(READS)
    async def activity(what: Literal["events", "workflows", "lanes"] = "events") -> str:
        """Recent events and runs, the workflows, or the worktree lanes with their unmet gates."""

        def work(memory: Continuum) -> str:
            if what == "workflows":
                lines = [f"- {each.id} {each.title} ({each.status})" for each in memory.workflows.list()]
            elif what == "lanes":
                lines = [
                    f"- {each.id} {each.title}: {'; '.join(gate.why for gate in each.unmet) or 'ready'}"
                    for each in memory.worktrees.list()
                ]
            else:
                lines = [
                    f"- {each.when[:16]} {each.kind} {each.id} ({each.agent}): {each.text}" for each in memory.events()
                ]
            return results.bounded(lines, "There are none.")

        return await run(work)
