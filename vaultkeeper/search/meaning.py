"""Scoring notes by how close their passages' vectors are to a query's."""

import heapq
from collections.abc import Collection, Sequence
from typing import NamedTuple

from vaultkeeper.index.languages import ENGLISH, UNKNOWN
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.vectors import Vector, VectorStore, dot, note_keys, signs_of

_NEAREST_BY_SIGNS = 100
_PASSAGES_COMPARED = 6
_LEAST_LIKENESS = 0.14


class Likeness(NamedTuple):
    """A note's closest passage: 0 for unrelated text and 1 for the same, and the line that it starts on."""

    value: float
    line: int


class Meaning:
    """One query's vector against the stored ones.

    Passages are first compared by the signs of their components, one machine word at a time, and only the
    nearest are then compared exactly. That needs no numpy and reads a thirtieth of the data.
    """

    def __init__(self, store: VectorStore, snapshots: list[Snapshot], vector: Vector, *, alone: bool) -> None:
        self._store, self._vector = store, vector
        self._floor = store.calibration.floor
        self.alone = alone
        """Whether keywords are to have no say."""
        self._signs = signs_of(vector)
        self._snapshots = snapshots
        self._keys = [note_keys(snapshot) for snapshot in snapshots]
        self._stored = [store.signs(snapshot.vault) for snapshot in snapshots]
        self._known: dict[tuple[int, int], Likeness | None] = {}

    def closest(self, allowed: Sequence[Collection[int] | None], count: int) -> list[dict[int, float]]:
        """Return, for each snapshot, the likeness of those of its documents that are among the `count` closest."""
        nearest = heapq.nsmallest(max(_NEAREST_BY_SIGNS, 2 * count), self._by_signs(allowed))
        exact = []
        for _, key, number, doc in nearest:
            likeness = self.likeness(number, doc)
            if likeness and likeness.value >= _LEAST_LIKENESS:
                exact.append((likeness.value, key, number, doc))
        found: list[dict[int, float]] = [{} for _ in self._keys]
        for value, _, number, doc in heapq.nlargest(count, exact):
            found[number][doc] = value
        return found

    def likeness(self, number: int, doc: int) -> Likeness | None:
        """Return how close a document of the snapshot `number` is, or None if it has not been embedded."""
        if (number, doc) not in self._known:
            key = self._keys[number].get(doc, "")
            distances = self._distances(self._stored[number].get(key, b""))
            nearest = sorted(range(len(distances)), key=distances.__getitem__)[:_PASSAGES_COMPARED]
            passages = self._store.passages(self._snapshots[number].vault, key, nearest)
            found = [Likeness(self._closeness(vector), line) for line, vector in passages]
            self._known[number, doc] = max(found, default=None)
        return self._known[number, doc]

    def unseen(self) -> int:
        """Count the notes that have no vector."""
        return sum(
            not stored.get(key) for keys, stored in zip(self._keys, self._stored, strict=True) for key in keys.values()
        )

    def _by_signs(self, allowed: Sequence[Collection[int] | None]) -> list[tuple[int, str, int, int]]:
        """Return the rough distance, key, snapshot's number and document of each note that can be compared."""
        rough = []
        for number, (keys, stored, among) in enumerate(zip(self._keys, self._stored, allowed, strict=True)):
            for doc, key in keys.items():
                if stored.get(key) and (among is None or doc in among) and self._can_read(number, doc):
                    rough.append((min(self._distances(stored[key])), key, number, doc))
        return rough

    def _closeness(self, vector: Vector) -> float:
        return (dot(self._vector, vector) - self._floor) / (1 - self._floor)

    def _can_read(self, number: int, doc: int) -> bool:
        if not self._store.calibration.english_only:
            return True
        return self._snapshots[number].state.languages[doc] in (UNKNOWN, ENGLISH)

    def _distances(self, signs: bytes) -> list[int]:
        size, mine = len(self._signs), int.from_bytes(self._signs)
        return [(int.from_bytes(signs[at : at + size]) ^ mine).bit_count() for at in range(0, len(signs), size)]
