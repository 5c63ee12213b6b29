"""The tools of the memory: recall, show, remember and forget."""

from typing import Annotated, Literal

from pydantic import Field

from mcp_server import results
from mcp_server.server import ADDS, CHANGES, READS, Server
from vaultkeeper.api import Continuum
from vaultkeeper.errors import InvalidInput
from vaultkeeper.vault.note import Category

_NONE: list[str] = []
Budget = Annotated[int, Field(description="Most tokens to return", ge=1, le=20000)]


def add_memory_tools(server: Server) -> None:
    """Add the four."""
    calls = server.calls

    @server.offers(READS)
    async def recall(
        query: Annotated[
            str, Field(description='A plain question or keywords; "quoted words" must occur as typed')
        ] = "",
        limit: Annotated[int, Field(ge=1, le=100)] = 8,
        tags: list[str] = _NONE,
        type: Annotated[str, Field(description="Such as knowledge or note")] = "",
        category: str = "",
        path: Annotated[str, Field(description="A folder or glob in the vault")] = "",
        where: Annotated[list[str], Field(description="Property filters, each KEY=VALUE")] = _NONE,
        after: Annotated[str, Field(description="Such as 2026-03-09 or 7d")] = "",
        before: str = "",
        file: Annotated[str, Field(description="Only memories tied to this file")] = "",
        all: Annotated[bool, Field(description="Superseded and retracted too")] = False,
        as_of: str = "",
        tier: Literal["now", "memory", "all"] = "all",
        source: Literal["memory", "history", "all"] = "all",
        budget: Budget = 2000,
    ) -> str:
        """Search the project's memory and the user's notes. Gives ranked notes, each with its best passage."""

        def work(memory: Continuum) -> str:
            if not query and not file:
                raise InvalidInput("Give a query or a file.")
            hits = memory.recall(
                query, limit=limit, budget=budget, tags=tags, type=type, category=category, path=path,
                where=where, after=after, before=before, file=file, retired=all, as_of=as_of, tier=tier, source=source,
            )  # fmt: skip
            return results.hits_text(hits)

        return await calls.run(work)

    @server.offers(READS)
    async def show(
        note: Annotated[str, Field(description="An id, path or title; add #Heading for one section")],
        offset: Annotated[int, Field(description="Where to carry on in a long note", ge=0)] = 0,
        budget: Budget = 4000,
    ) -> str:
        """Read a note."""
        return await calls.run(lambda memory: results.note_text(memory.show(note), offset, budget))

    @server.offers(ADDS)
    async def remember(
        text: Annotated[str, Field(description="One fact or decision that stands alone, with its reason. No secrets.")],
        title: str = "",
        tags: list[str] = _NONE,
        category: Annotated[str, Field(description=f"One of: {', '.join(Category)}")] = "",
        scope: Annotated[str, Field(description="project (default), environment (all its projects) or personal")] = "",
        key: Annotated[str, Field(description="Update the one note with this slug")] = "",
        supersedes: Annotated[str, Field(description="Id of the memory that this corrects")] = "",
        files: Annotated[list[str], Field(description="Code it is about, each PATH[:FROM-TO]")] = _NONE,
        force: bool = False,
    ) -> str:
        """Save something for later sessions, as a Markdown note. Saying the same thing twice is harmless."""

        def work(memory: Continuum) -> str:
            note = memory.remember(
                text,
                title=title,
                tags=tags,
                category=category,
                scope=scope,
                key=key or None,
                supersedes=supersedes or None,
                files=files,
                force=force,
            )
            return f"{note.outcome}:\n{results.describe(note)}"

        return await calls.run(work)

    @server.offers(CHANGES)
    async def forget(note: str, reason: str) -> str:
        """Retract a wrong memory. If you know what is right, remember that with supersedes instead."""
        return await calls.run(lambda memory: results.describe(memory.forget(note, reason)))
