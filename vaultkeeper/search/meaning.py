"""Scoring notes by how close their passages' vectors are to a query's."""

import heapq
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from vaultkeeper.index.coverage import coverage_of
from vaultkeeper.index.languages import ENGLISH, UNKNOWN
from vaultkeeper.index.signs import Distances, cosines
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.vectors import PassageList, Vector, VectorStore, signs_of
from vaultkeeper.search.evidence import LEAST_LIKENESS

_NEAREST_BY_SIGNS = 60
_PASSAGES_COMPARED = 6
_MARGIN = 1.5
"""Signs differ by chance, in about half the root of their number. A passage that is farther than its note's nearest by
this many roots is almost never the closer one."""


class Likeness(NamedTuple):
    """A note's closest passage: 0 for unrelated text and 1 for the same, and the line that it starts on."""

    value: float
    line: int


class _Near(NamedTuple):
    """A document of the snapshot `number`, and in how many signs its nearest passage differs from the query."""

    distance: int
    key: str
    number: int
    doc: int


class Meaning:
    """One query's vector against the stored ones.

    Passages are first compared by the signs of their components, which are a thirtieth of the data, and only the
    nearest are then compared exactly. Neither is done twice. The vector is asked for only when it is needed,
    since the model may still be at work; so `closest` and `likeness` raise ModelUnavailable.
    """

    def __init__(
        self, store: VectorStore, snapshots: list[Snapshot], vector: Callable[[], Vector], *, alone: bool
    ) -> None:
        self._store = store
        self._vector = vector
        self.alone = alone
        """Whether keywords are to have no say."""
        self._snapshots = snapshots
        self._coverages = [coverage_of(snapshot, store) for snapshot in snapshots]
        self._known: list[dict[int, Likeness | None]] = [{} for _ in snapshots]

    def closest(self, allowed: Sequence[Collection[int] | None], count: int) -> list[dict[int, float]]:
        """Return, for each snapshot, the likeness of those of its documents that are among the `count` closest."""
        by_signs = heapq.merge(*(self._by_signs(number, among) for number, among in enumerate(allowed)))
        nearest = list(islice(by_signs, max(_NEAREST_BY_SIGNS, 2 * count)))
        self.prepare((near.number, near.doc) for near in nearest)
        exact = []
        for _, key, number, doc in nearest:
            likeness = self._known[number][doc]
            if likeness and likeness.value >= LEAST_LIKENESS:
                exact.append((likeness.value, key, number, doc))
        found: list[dict[int, float]] = [{} for _ in self._snapshots]
        for value, _, number, doc in heapq.nlargest(count, exact):
            found[number][doc] = value
        return found

    def likeness(self, number: int, doc: int) -> Likeness | None:
        """Return how close a document of the snapshot `number` is, or None if it has not been embedded."""
        self._compare(number, [doc])
        return self._known[number][doc]

    def prepare(self, documents: Iterable[tuple[int, int]]) -> None:
        """Compare some documents at once, each after its snapshot's number. That is quicker than one by one."""
        by_snapshot: list[list[int]] = [[] for _ in self._snapshots]
        for number, doc in documents:
            by_snapshot[number].append(doc)
        for number, docs in enumerate(by_snapshot):
            self._compare(number, docs)

    def unseen(self) -> int:
        """Count the notes that have no vector."""
        return sum(len(coverage.keys) - len(coverage.docs) for coverage in self._coverages)

    @cached_property
    def _distances(self) -> list[Distances]:
        signs = signs_of(self._vector())
        return [coverage.signs.distances(signs) for coverage in self._coverages]

    def _by_signs(self, number: int, among: Collection[int] | None) -> Iterator[_Near]:
        """Yield the allowed notes of a snapshot that can be compared, roughly nearest first."""
        coverage = self._coverages[number]
        distances = self._distances[number]
        for place in distances.notes:
            doc = coverage.docs[place]
            if (among is None or doc in among) and self._can_read(number, doc):
                yield _Near(distances.of_notes[place], coverage.keys[doc], number, doc)

    def _compare(self, number: int, docs: list[int]) -> None:
        """Find the likeness of those of a snapshot's documents whose likeness is not yet known."""
        known = self._known[number]
        new = [doc for doc in docs if doc not in known]
        if not new:
            return
        passages = self._nearest_passages(number, new)
        values = self._closeness({text_hash for listed in passages.values() for _, text_hash in listed})
        for doc in new:
            found = [Likeness(values[each], line) for line, each in passages.get(doc, ()) if each in values]
            known[doc] = max(found, default=None)

    def _nearest_passages(self, number: int, docs: list[int]) -> dict[int, PassageList]:
        """Return the passages that are worth comparing exactly, for each of the documents that has any."""
        coverage = self._coverages[number]
        keys = {doc: coverage.keys[doc] for doc in docs if doc in coverage.numbers}
        lists = self._store.passage_lists(self._snapshots[number].vault, list(keys.values()))
        distances = self._distances[number]
        margin = _MARGIN * math.sqrt(len(self._vector()))
        nearest: dict[int, PassageList] = {}
        for doc, key in keys.items():
            listed = lists.get(key, ())  # another process may just have pruned or replaced it
            place = coverage.numbers[doc]
            of_passages = distances.of_passages[coverage.signs.passages_of(place)]
            farthest = distances.of_notes[place] + margin
            near = sorted([(far, at) for at, far in enumerate(of_passages[: len(listed)]) if far <= farthest])
            nearest[doc] = [listed[at] for _, at in near[:_PASSAGES_COMPARED]]
        return nearest

    def _closeness(self, text_hashes: set[str]) -> dict[str, float]:
        """Return how close each of the stored passages is."""
        vectors = self._store.vectors(text_hashes)
        floor = self._store.calibration.floor
        found = cosines(self._vector(), list(vectors.values()))
        return {text_hash: (cosine - floor) / (1 - floor) for text_hash, cosine in zip(vectors, found, strict=True)}

    def _can_read(self, number: int, doc: int) -> bool:
        if not self._store.calibration.english_only:
            return True
        return self._snapshots[number].state.languages[doc] in (UNKNOWN, ENGLISH)
