"""The tools that `--toolset full` adds."""

from typing import Literal

from mcp_server import results
from mcp_server.server import ADDS, CHANGES, REACHES, READS, Server
from vaultkeeper.api import Continuum


def add_rare_tools(server: Server) -> None:
    """Add set-up, validation, role packets and the rarer look-ups."""
    run = server.calls.run

    @server.offers(ADDS)
    async def init() -> str:
        """Give this project an environment of its own, if it has none. Choosing a vault is left to the user."""
        return await run(lambda memory: f"Its notes live in {memory.init(model=None).environment.folder}.")

    @server.offers(REACHES)
    async def sync() -> str:
        """Exchange notes with the environment's git remote. Withdrawals and mass deletions are left to the user."""

        def work(memory: Continuum) -> str:
            report = memory.sync.run()
            lines = [f"Received {len(report.received)} and sent {len(report.sent)} files."]
            lines += [str(each) for each in report.held if each.why == "outside"]
            return results.bounded(lines + [f"- {each.id} {each.title}: {each.cause}" for each in report.conflicts], "")

        return await run(work)

    @server.offers(READS)
    async def task_validate(task: str = "") -> str:
        """Find missing plans, dangling links and cycles, in one task or in all."""

        def work(memory: Continuum) -> str:
            return results.bounded(
                [f"- {each.id} {each.message}" for each in memory.tasks.validate(task or None)], "All is well."
            )

        return await run(work)

    @server.offers(CHANGES)
    async def task_delete(task: str) -> str:
        """Delete a task and the links to it."""
        return await run(lambda memory: f"Deleted {memory.tasks.delete(task).id}.")

    @server.offers(READS)
    async def context(role: str, task: str = "", mode: Literal["compact", "normal", "deep"] = "normal") -> str:
        """The briefing for one role and task, to pass to another agent."""
        return await run(lambda memory: memory.context(role, task=task or None, mode=mode).text)

    @server.offers(READS)
    async def related(note: str) -> str:
        """The notes that are most like a note."""
        return await run(lambda memory: results.hits_text(memory.related(note, budget=results.TOKENS)))

    @server.offers(READS)
    async def links(note: str) -> str:
        """The links from and to a note."""

        def work(memory: Continuum) -> str:
            found = memory.links(note)
            lines = [f"- to {each.address}" for each in found.outgoing] + [
                f"- from {each.address}:{each.line}" for each in found.backlinks
            ]
            return results.bounded(lines + [f"- unresolved: {each.target}" for each in found.unresolved], "No links.")

        return await run(work)
