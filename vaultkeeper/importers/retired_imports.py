"""Archiving the memories that an import made, once their file says that they no longer hold."""

import os
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from vaultkeeper.errors import Ambiguous, NotFound
from vaultkeeper.importers.stated_ends import text_without_end
from vaultkeeper.memory.inventory import Imported, read_inventory, record
from vaultkeeper.reporting import Silent, some_of
from vaultkeeper.store.context import Context
from vaultkeeper.store.memories import memory_named
from vaultkeeper.store.records import Record
from vaultkeeper.store.writing import edit_record
from vaultkeeper.vault import ids
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.splice import NewValue

MARKDOWN = "markdown"
"""The kind of a memory file in the inventory."""
_MOST_NAMED = 100


class EarlierImports:
    """The files that a project has imported, and the memories that were made of them."""

    def __init__(self, context: Context, vault: Vault | None) -> None:
        self._context, self._vault = context, vault
        self._rows = {Path(row.source): row for row in read_inventory(vault).values() if row.kind == MARKDOWN}
        self._gone = [file for file in self._rows if not os.path.exists(file)]

    def files_under(self, folder: Path) -> list[Path]:
        """Return the imported files in a folder and under it."""
        return [file for file in self._rows if file.is_relative_to(folder)]

    def made_of(self, file: Path, text: str) -> list[Record]:
        """Return the live memories of a file, with those from before it was moved or renamed."""
        found = self._live_memories(file)
        note_id = ids.split_name(file.stem)[1]
        for gone in self._gone:
            if note_id and ids.split_name(gone.stem)[1] == note_id:
                found += self._live_memories(gone)
            elif gone.name == file.name:
                found += [each for each in self._live_memories(gone) if self.piece_in(gone, each) in text]
        return found

    def piece_in(self, file: Path, memory: Record) -> str:
        """Return the text of a memory that was made of a file, less the end date that the import put before it."""
        return text_without_end(memory.body().whole(), self._rows[file].stamp).strip()

    def saying(self, file: Path, texts: list[str]) -> list[Record]:
        """Return the live memories of a file that have one of some texts, after any headings."""
        endings = tuple(f": {text.strip()}" for text in texts)
        return [each for each in self._live_memories(file) if f": {each.body().whole().strip()}".endswith(endings)]

    def archive(self, reasons: Mapping[str, str], *, dry_run: bool) -> None:
        """Archive some memories, each for its reason, and name them. A file that says one again then brings it anew."""
        if not reasons or not self._vault:
            return
        named = some_of(list(reasons), _MOST_NAMED)
        if dry_run:
            self._context.reporter.warn(f"Would archive, as no longer true by their files: {named}")
            return
        with self._context.writer.locked():
            for memory, reason in reasons.items():
                now = datetime.now().astimezone()
                changes: dict[str, NewValue] = {"status": "archived", "reason": reason, "retired": now, "pinned": None}
                edit_record(self._context, memory_named(self._context, memory), None, changes)
            record(self._context, self._vault, _without_marks_of(list(self._rows.values()), reasons))
        self._context.reporter.warn(f"Archived, as no longer true by their files: {named}")

    def _live_memories(self, file: Path) -> list[Record]:
        if file not in self._rows:
            return []
        found = []
        for _, memory in _marks(self._rows[file]):
            with suppress(Ambiguous, NotFound):
                if memory:
                    found.append(memory_named(replace(self._context, reporter=Silent()), memory))
        return [each for each in found if each.note.live]


def _marks(row: Imported) -> list[tuple[str, str]]:
    return [(hash_, memory) for hash_, _, memory in (mark.partition(" ") for mark in row.marks)]


def _without_marks_of(rows: list[Imported], memories: Container[str]) -> list[Imported]:
    """Another file that has the same piece loses its mark too, since it relied on that memory."""
    hashes = {hash_ for row in rows for hash_, memory in _marks(row) if memory in memories}
    changed = []
    for row in rows:
        lost = {hash_ for hash_, memory in _marks(row) if memory in memories or (not memory and hash_ in hashes)}
        kept = [f"{hash_} {memory}" for hash_, memory in _marks(row) if hash_ not in lost]
        if len(kept) < len(row.marks):
            changed.append(replace(row, marks=kept, items=len(kept)))
    return changed
