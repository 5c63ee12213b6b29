"""What keyed notes said before they were updated. Their previous versions are read only if a text may repeat one.

The cache has a sketch of each version, which holds for as long as the note's file and its folder of versions do.
"""

import os
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import TypeAlias

from vaultkeeper.index import sidecar
from vaultkeeper.index.kept_answers import kept_answer
from vaultkeeper.index.signatures import Signature, signature_of
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.memory.sketches import Sieve, Sketch, sketch_of
from vaultkeeper.memory.wording import WORD_LISTS
from vaultkeeper.store.knowledge_rows import record_at
from vaultkeeper.store.memories import RevisedMemory, revised_memories
from vaultkeeper.store.records import Record
from vaultkeeper.system.cache_files import load_cached, save_cached
from vaultkeeper.vault.file_stamps import settled_stamp_of, status_mark_of
from vaultkeeper.vault.header import below_header
from vaultkeeper.vault.text import decode
from vaultkeeper.vault.versions import Versions

_FILE = "earlier-wordings"
_FORMAT = (3, sidecar.VERSION, WORD_LISTS)  # raise the first with any change to how a sketch is made
_MOST_VAULTS_KEPT = 6
_MOST_SIGNATURES_KEPT = 256
_Sketched: TypeAlias = tuple[str, int | None, tuple[str, ...], tuple[Sketch, ...]]
"""A note's folder of versions, or "" if it has none; that folder's stamp; and the versions' files and sketches."""


class EarlierWordings:
    """Those of one snapshot's live memories for a project. It is good only during the read."""

    def __init__(self, snapshot: Snapshot, project: str | None, versions: Versions) -> None:
        self._snapshot = snapshot
        self._versions = versions
        self._revised = revised_memories(snapshot, project)
        stamp = versions.stamp(snapshot.vault) or object()  # without one, nothing that was kept counts
        self._sketched, self._starts, self._sieve = kept_answer(
            [snapshot], ("earlier wordings", project), self._read, also=stamp
        )

    def perhaps_repeated_by(self, new: Signature) -> Iterator[tuple[Signature, Record]]:
        """Yield some wordings, each with its note, among which are all that a text repeats."""
        for number in self._sieve.perhaps_repeated_by(new):
            place = bisect_right(self._starts, number) - 1
            memory = self._revised[place]
            folder, _, names, _ = self._sketched[place]
            earlier = _signature_in(os.path.join(folder, names[number - self._starts[place]]))
            if earlier != memory.signature:
                yield Signature.read(earlier), record_at(self._snapshot, memory.doc)

    def _read(self) -> tuple[list[_Sketched], list[int], Sieve]:
        """Return each memory's sketches, the number of its first among all, and the sieve of all."""
        sketched = self._sketch_all()
        sketches = tuple(sketches for *_, sketches in sketched)
        return sketched, list(accumulate(map(len, sketches), initial=0)), _sieve_of(sketches)

    def _sketch_all(self) -> list[_Sketched]:
        """Return each memory's sketches. The cache has them by its mark."""
        if not self._revised:
            return []
        file = self._snapshot.folder / _FILE
        cached = _cached(file, status_mark_of(file))
        by_folder = {sketched[0]: sketched for sketched in cached.values()}
        made = {}
        found = []
        for memory in self._revised:
            sketched = cached.get(memory.mark)
            if not sketched or not _is_current(sketched):
                sketched = self._sketch(memory, by_folder)
                if memory.mark is not None and _is_current(sketched):
                    made[memory.mark] = sketched
            found.append(sketched)
        if made:
            marks = {memory.mark for memory in revised_memories(self._snapshot, None)}
            save_cached(file, (_FORMAT, {mark: cached[mark] for mark in marks & cached.keys()} | made))
        return found

    def _sketch(self, memory: RevisedMemory, by_folder: dict[str, _Sketched]) -> _Sketched:
        """A note whose file was only replaced, as by a restore, still has the versions that were sketched."""
        record = record_at(self._snapshot, memory.doc)
        past = self._versions.of(record.vault, record.note)
        if not past:
            return "", None, (), ()
        if (known := by_folder.get(str(past.folder))) and _is_current(known):
            return known
        stamp = settled_stamp_of(str(past.folder))
        files = []
        with suppress(FileNotFoundError):  # a writer has just moved them, and so the stamp will not hold
            files = [version.file for version in past.versions()]
        sketches = tuple(sketch_of(_signature_in(file)) for file in files)
        return str(past.folder), stamp, tuple(file.name for file in files), sketches


def _is_current(sketched: _Sketched) -> bool:
    folder, stamp, _, _ = sketched
    return not folder or (stamp is not None and stamp == status_mark_of(folder))


@lru_cache(maxsize=_MOST_VAULTS_KEPT)
def _cached(file: Path, _file_mark: int | None) -> dict[str | None, _Sketched]:
    saved_format, sketched = load_cached(file) or (None, {})
    if saved_format != _FORMAT:
        return {}
    return dict(sketched)


@lru_cache(maxsize=_MOST_VAULTS_KEPT)
def _sieve_of(sketches: tuple[tuple[Sketch, ...], ...]) -> Sieve:
    return Sieve([sketch for of_a_memory in sketches for sketch in of_a_memory])


def _signature_in(version: str | Path) -> str:
    """Return the signature of a version's text, which is empty if a writer has just moved or dropped its file."""
    try:
        with open(version, "rb") as stream:
            return _signature_of_note(stream.read())
    except FileNotFoundError:
        return ""


@lru_cache(maxsize=_MOST_SIGNATURES_KEPT)
def _signature_of_note(data: bytes) -> str:
    return signature_of(below_header(decode(data)).strip())
