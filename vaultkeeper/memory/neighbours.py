"""Which live memories are on the same matter, so that the newer has perhaps replaced the older.

Nothing is saved about a pair until someone settles it, so notes that were typed by hand or synced count like any other.
Only a memory that is about to be told is looked at, and it is compared exactly with only its few nearest.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from vaultkeeper.config import Settings
from vaultkeeper.index.kept_answers import kept_answer
from vaultkeeper.index.signatures import Signature
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.memory.closeness import Comparison, Crowd
from vaultkeeper.memory.ownership import teammate_described, was_said_elsewhere
from vaultkeeper.store.live_memories import LiveMemories, LiveMemory
from vaultkeeper.store.live_wordings import Spot
from vaultkeeper.store.store import Store
from vaultkeeper.vault.dates import stated_time
from vaultkeeper.vault.note import Scope
from vaultkeeper.vault.projects import belongs

if TYPE_CHECKING:
    from vaultkeeper.index.vectors import VectorStore
    from vaultkeeper.memory.memory_vectors import MemoryVectors

HOLDS_WITH = "holds_with"
"""The property that links a confirmed memory to the newer ones in spite of which it holds."""
CORRECTS = "corrects"
"""The property that links a memory to a note from which it has taken over one fact of several."""

_NEAREST = 12
_ASKED_ABOUT_ONE_BY_ONE = 200
"""Who asks about more is going through them all, for which it is quicker to read everything at once."""
_LONGEST_LINE = 12
_MOST_HOLDERS_OF_A_RARE_WORD = 100
_MOST_PAIRS_KEPT = 2048
_Pair = tuple[LiveMemory, LiveMemory]
"""Two memories, the newer first."""
_Verdicts = dict[Spot, list[Spot]]
"""For some memories, those that have perhaps replaced each."""


class Neighbour(NamedTuple):
    """A memory on the same matter as a new one. One that `is_very_close` is marked when it is told."""

    memory: LiveMemory
    is_very_close: bool


class Neighbours:
    """The live memories for a project. They are compared by meaning where both have vectors, and else by words."""

    def __init__(self, settings: Settings, store: Store, project: str | None, vectors: "VectorStore | None") -> None:
        self._settings = settings
        self._store = store
        self._project = project
        self._vector_store = vectors
        self._live = LiveMemories(settings, store, project)
        self._near: dict[LiveMemory, list[LiveMemory]] = {}
        self._comparisons: dict[_Pair, Comparison] = {}
        self._crowds: dict[LiveMemory, Crowd] = {}
        self._weights: dict[LiveMemory, float] = {}

    def prepare(self) -> None:
        """Read now what any comparison needs of all the memories. A process keeps that."""
        self._live.wordings.uses_of("")
        self._unembedded_with("")

    def at(self, snapshot: Snapshot, doc: int) -> LiveMemory | None:
        """Return the one that is a document of a snapshot."""
        if snapshot not in self._store.snapshots:
            return None
        return next(iter(self._live.at([(self._store.snapshots.index(snapshot), doc)])), None)

    def with_id(self, note_id: str, path: str) -> LiveMemory | None:
        """Return the one with an id. The path tells it from a copy."""
        return next((memory for memory in self._live.with_id(note_id) if memory.path == path), None)

    def close_to(self, new: LiveMemory) -> Iterator[Neighbour]:
        """Yield the memories that one just written may be meant to replace, the closest first."""
        found = self._close([(new, other) for other in self._candidates(new)])
        for each in sorted(found, key=lambda each: (-self._rank(each), each.old.id)):
            if each.is_close_in(self._crowd_around(new)):
                yield Neighbour(each.old, self._is_marked(each))

    def expect(self, memories: Sequence[LiveMemory]) -> None:
        """Compare some memories with their later neighbours all at once, which is quicker than as each is asked for."""
        unjudged = [memory for memory in memories if memory.spot not in self._newer]
        self._compared([pair for memory in unjudged for pair in self._with_later(memory)])

    def newer_than(self, old: LiveMemory) -> list[LiveMemory]:
        """Return the memories that have perhaps replaced one, the closest first."""
        if old.spot not in self._newer:
            found = self._close(self._with_later(old))
            marked = sorted(filter(self._is_marked, found), key=lambda each: (-self._rank(each), each.new.id))
            verdict = [each.new.spot for each in marked]
            if self._vectors and self._vectors.has_failed:  # this holds for no later question
                self._newer = dict(self._newer)
            self._newer[old.spot] = verdict
        return self._live.at(self._newer[old.spot])

    def perhaps_replacing(self, old: LiveMemory) -> LiveMemory | None:
        """Return the closest of those."""
        return next(iter(self.newer_than(old)), None)

    def newest_first(self, memory: LiveMemory) -> list[LiveMemory]:
        """Return a memory, after the one that has perhaps replaced it, after the one that has perhaps replaced that."""
        line = [memory]
        while len(line) < _LONGEST_LINE and (newer := self.perhaps_replacing(line[0])):
            line.insert(0, newer)
        return line

    def marks(self, memory: LiveMemory) -> dict[str, str]:
        """Return the id of the one that has perhaps replaced a memory, by that memory's id; or nothing."""
        if newer := self.perhaps_replacing(memory):
            return {memory.id: newer.id}
        return {}

    def _with_later(self, old: LiveMemory) -> list[_Pair]:
        later = [other for other in self._near_to(old) if self._casts_doubt(other, old)]
        return [(other, old) for other in later if self._could_conflict(old, other)]

    def _candidates(self, memory: LiveMemory) -> list[LiveMemory]:
        return [other for other in self._near_to(memory) if self._could_conflict(memory, other)]

    def _near_to(self, memory: LiveMemory) -> list[LiveMemory]:
        if memory not in self._near:
            if len(self._near) == _ASKED_ABOUT_ONE_BY_ONE:
                self._prepare_all()
            if self._vectors and memory in self._vectors:
                near = self._live.at(self._vectors.nearest(memory, _NEAREST))
                if self._vectors.unembedded:
                    near += self._sharing_rare_words(memory, self._unembedded_with)
            else:
                near = self._sharing_rare_words(memory, self._live.wordings.holders)
            self._near[memory] = list(dict.fromkeys(near))
        return self._near[memory]

    def _prepare_all(self) -> None:
        self._live.at(self._live.wordings.spots())
        if self._vectors:
            self._vectors.prepare_all()

    def _could_conflict(self, one: LiveMemory, other: LiveMemory) -> bool:
        """What two people prefer, or what holds in two projects, may well differ."""
        if one.id == other.id or _links(one, CORRECTS, other) or _links(other, CORRECTS, one):
            return False
        if one.scope == other.scope == Scope.PROJECT and not belongs(one.project, other.project):
            return False
        return self._teammate_in(one) == self._teammate_in(other)

    def _teammate_in(self, memory: LiveMemory) -> str | None:
        return teammate_described(self._settings, memory.category, memory.scope, memory.properties)

    def _casts_doubt(self, new: LiveMemory, old: LiveMemory) -> bool:
        if not new.is_newer_than(old) or both_hold(old, new):
            return False
        return self._is_from_elsewhere(old) or not self._is_from_elsewhere(new)

    def _is_from_elsewhere(self, memory: LiveMemory) -> bool:
        return was_said_elsewhere(memory.scope, memory.project, self._project)

    def _is_marked(self, pair: Comparison) -> bool:
        """Tell whether the older of a close pair is. Two that say the like of different things both hold."""
        stands_out = pair.is_very_close() and pair.is_very_close_in(self._crowd_around(pair.old))
        if not stands_out and not self._is_meant(pair):
            return False
        if not pair.is_close_in(self._crowd_around(pair.new)):
            return False
        return not _are_parallel(pair.new.signature or "", pair.old.signature or "")

    def _rank(self, pair: Comparison) -> float:
        if pair.closeness < 1 and self._is_meant(pair):
            return 1
        return pair.closeness

    def _is_meant(self, pair: Comparison) -> bool:
        """A memory that tells of a change has replaced something, which is taken to be the closest before it."""
        return pair.new.tells_of_change and self._closest_before(pair.new) is pair.old

    def _closest_before(self, new: LiveMemory) -> LiveMemory | None:
        """A memory that has superseded another has said which it meant."""
        if "supersedes" in new.properties or CORRECTS in new.properties:
            return None
        earlier = self._close([(new, other) for other in self._candidates(new) if new.is_newer_than(other)])
        if not earlier:
            return None
        return min(earlier, key=lambda each: (-each.closeness, each.old.id)).old

    def _crowd_around(self, memory: LiveMemory) -> Crowd:
        if memory not in self._crowds:
            pairs = [_newer_first(memory, other) for other in self._candidates(memory)]
            self._crowds[memory] = Crowd.of(self._compared(pairs), self._live.wordings.count)
        return self._crowds[memory]

    def _close(self, pairs: list[_Pair]) -> list[Comparison]:
        return [each for each in self._compared(pairs) if each.is_close()]

    def _compared(self, pairs: list[_Pair]) -> list[Comparison]:
        unknown = [pair for pair in pairs if pair not in self._comparisons]
        likenesses: list[float | None] = [None] * len(unknown)
        if unknown and self._vectors:
            likenesses = self._vectors.likenesses(unknown)
        for (new, old), likeness in zip(unknown, likenesses, strict=True):
            self._comparisons[new, old] = Comparison.of(new, old, self._overlap(new, old), likeness)
        return [self._comparisons[pair] for pair in pairs]

    def _overlap(self, one: LiveMemory, other: LiveMemory) -> float:
        """Return the cosine of two memories' words, in which a rare word counts for more."""
        shared = self._weight(one.words & other.words)
        return shared / (math.sqrt(self._weight_of(one) * self._weight_of(other)) or 1)

    def _weight_of(self, memory: LiveMemory) -> float:
        if memory not in self._weights:
            self._weights[memory] = self._weight(memory.words)
        return self._weights[memory]

    def _weight(self, words: frozenset[str]) -> float:
        return math.fsum(map(self._live.wordings.weight_of, words))

    def _sharing_rare_words(self, memory: LiveMemory, holders_of: Callable[[str], Sequence[Spot]]) -> list[LiveMemory]:
        shared: defaultdict[Spot, float] = defaultdict(float)
        for word in sorted(memory.words):
            holders = holders_of(word)
            if 0 < len(holders) <= _MOST_HOLDERS_OF_A_RARE_WORD:
                weight = self._live.wordings.weight_of(word)
                for spot in holders:
                    shared[spot] += weight
        least = min(heapq.nlargest(_NEAREST, shared.values()), default=0)
        best = self._live.at([spot for spot, weight in shared.items() if weight >= least])
        return heapq.nlargest(_NEAREST, best, key=lambda other: (shared[other.spot], other.id))

    def _unembedded_with(self, word: str) -> Sequence[Spot]:
        return self._unembedded_by_word.get(word, ())

    @cached_property
    def _newer(self) -> _Verdicts:
        """A process keeps them from one question to the next, for as long as nothing that they rest on changes."""
        memories = self._live.version()
        if not memories:
            return {}
        vectors = None
        if self._vector_store:
            from vaultkeeper.index.vectors import VectorsUnreadable

            try:
                vectors = self._vector_store.version()
            except VectorsUnreadable:
                return {}
        # `memories` stands for the indexes, and unlike their versions it does so for a narrowed reader too.
        readers = tuple((snapshot.vault, snapshot.is_narrowed) for snapshot in self._store.snapshots)
        question = ("perhaps replaced", readers, self._project, vectors is None)
        return kept_answer([], question, dict, also=(memories, self._settings.user, vectors))

    @cached_property
    def _unembedded_by_word(self) -> dict[str, list[Spot]]:
        if not self._vectors:
            return {}
        return self._live.wordings.by_word(sorted(self._vectors.unembedded))

    @cached_property
    def _vectors(self) -> "MemoryVectors | None":
        if not self._vector_store:
            return None
        from vaultkeeper.memory.memory_vectors import MemoryVectors

        return MemoryVectors(self._vector_store, self._store.snapshots, self._live.wordings)


@contextmanager
def neighbours_in(settings: Settings, store: Store, vectors: "VectorStore | None" = None) -> Iterator[Neighbours]:
    """Compare this project's memories by `vectors`, or else by those that are stored. No model is loaded or asked."""
    if vectors or not settings.embeddings:
        yield Neighbours(settings, store, store.place.project, vectors)
        return
    from vaultkeeper.memory.memory_vectors import stored_vectors

    with stored_vectors(settings, store.snapshots) as stored:
        yield Neighbours(settings, store, store.place.project, stored)


def both_hold(old: LiveMemory, new: LiveMemory) -> bool:
    """Tell whether the older was confirmed in spite of the newer, which has not been updated since."""
    if not _links(old, HOLDS_WITH, new):
        return False
    confirmed = stated_time(old.properties, "confirmed")
    is_updated = bool(confirmed) and int(new.revised or 0) > confirmed
    return not is_updated


@lru_cache(maxsize=_MOST_PAIRS_KEPT)
def _are_parallel(new_signature: str, old_signature: str) -> bool:
    from vaultkeeper.memory.wording import Difference

    return Difference.between(Signature.read(new_signature), Signature.read(old_signature)).is_parallel()


def _links(memory: LiveMemory, key: str, other: LiveMemory) -> bool:
    return key in memory.properties and any(other.id in link for link in memory.properties[key])


def _newer_first(one: LiveMemory, other: LiveMemory) -> _Pair:
    if other.is_newer_than(one):
        return other, one
    return one, other
