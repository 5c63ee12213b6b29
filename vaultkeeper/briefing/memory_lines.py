"""A knowledge note on one line."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.search.reading import read_entry
from vaultkeeper.vault.text import caseless, clipped

if TYPE_CHECKING:
    from vaultkeeper.memory.ties import Code

LINE_BYTES = 280


class MemoryLines:
    """Each is a note's id, why it is stale if it is, and its opening text, after its title if that says more."""

    def __init__(self, settings: Settings, place: Place) -> None:
        self._settings, self._place = settings, place

    def of(self, docs: Iterable[tuple[Snapshot, int]], size: int = LINE_BYTES) -> Iterator[str]:
        """Yield the lines of some indexed notes, reading each only when it is wanted."""
        for snapshot, doc in docs:
            if read := read_entry(snapshot.entries("doc = ?", (doc,))[0]):
                (entry, text), facts = (
                    read,
                    json.loads(snapshot.column("SELECT facts FROM notes WHERE doc = ?", (doc,))[0]),
                )
                body, title = " ".join(text.split("\n")[entry.header_lines :]).strip(), entry.note.title
                said = body if caseless(title.rstrip("…")) in caseless(body[:1000]) else f"{title}: {body}"
                stale = "files" in facts and self._code.why_stale(entry.note.project, facts)
                yield f"- {entry.note.id} {f'[stale: {clipped(stale, 100)}] ' if stale else ''}{clipped(said, size)}"

    @cached_property
    def _code(self) -> Code:
        from vaultkeeper.memory.ties import Code

        return Code(self._settings, self._place)
