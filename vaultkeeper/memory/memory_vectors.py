"""Comparing memories with each other by the vectors that are stored for them. No model runs for it."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import compress, islice

from vaultkeeper.config import Provider, Settings
from vaultkeeper.errors import ModelUnavailable
from vaultkeeper.index.coverage import coverage_of
from vaultkeeper.index.embedding import embed_notes, waiting_notes
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.unsaved_vectors import ReaderStore, Unsaved
from vaultkeeper.index.vectors import Vector, VectorStore, VectorsUnreadable, dot
from vaultkeeper.providers.embedder import Embedder
from vaultkeeper.providers.embedders import embedder_for
from vaultkeeper.reporting import Silent
from vaultkeeper.store.live_memories import LiveMemory

_MOST_PASSAGES = 12
_MOST_LOOKED_UP = 30
_NO_TIME = -1


class MemoryVectors:
    """The vectors of some memories. One that has not been embedded, or cannot be read now, has none."""

    def __init__(self, store: VectorStore, memories: Sequence[LiveMemory]) -> None:
        self._store = store
        self._keys: dict[LiveMemory, str] = {}
        self._opening_signs: dict[LiveMemory, int] = {}
        self._passages: dict[LiveMemory, list[Vector]] = {}
        with suppress(VectorsUnreadable):
            for snapshot in dict.fromkeys(memory.snapshot for memory in memories):
                self._read_signs(snapshot, [memory for memory in memories if memory.snapshot is snapshot])

    def __contains__(self, memory: LiveMemory) -> bool:
        return memory in self._keys

    def nearest(self, memory: LiveMemory, count: int) -> list[LiveMemory]:
        """Return the memories that open most like one, going by the signs of their vectors. It is among them."""
        own = self._opening_signs.get(memory)
        if own is None:
            return []
        distances = list(map(int.bit_count, map(own.__xor__, self._opening_signs.values())))
        farthest = max(sorted(distances)[:count])
        near = compress(self._opening_signs, map(farthest.__ge__, distances))
        return list(islice(near, 2 * count))

    def likeness(self, newer: LiveMemory, older: LiveMemory) -> float | None:
        """Return how close the opening of one is to any passage of the other, from 0 for unrelated texts to 1."""
        said, passages = self._passages_of(newer), self._passages_of(older)
        if not said or not passages:
            return None
        floor = self._store.calibration.floor
        return (max(dot(said[0], passage) for passage in passages) - floor) / (1 - floor)

    def _read_signs(self, snapshot: Snapshot, memories: list[LiveMemory]) -> None:
        """A note's passages are stored from the last to the first."""
        coverage = coverage_of(snapshot, self._store)
        for memory in memories:
            if memory.doc in coverage.numbers:
                self._keys[memory] = coverage.keys[memory.doc]
                self._opening_signs[memory] = coverage.signs.last_signs(coverage.numbers[memory.doc])

    def _passages_of(self, memory: LiveMemory) -> list[Vector]:
        """Return the vectors of a memory's first passages, in order."""
        if memory not in self._keys:
            return []
        if memory not in self._passages:
            with suppress(VectorsUnreadable):
                stored = self._store.passages(memory.snapshot.vault, self._keys[memory])
                self._passages[memory] = [vector for _, vector in reversed(stored)][:_MOST_PASSAGES]
        return self._passages.get(memory, [])


@contextmanager
def stored_vectors(settings: Settings, snapshots: Sequence[Snapshot]) -> Iterator[VectorStore | None]:
    """Open the local model's vectors, if there are any, without loading it.

    An endpoint's are left alone, since only a request can tell which model answers there.
    """
    chosen = settings.embeddings
    if not chosen or chosen.provider is not Provider.LOCAL:
        yield None
        return
    embedder = embedder_for(chosen, settings.cache)
    opened = None
    with suppress(ModelUnavailable, sqlite3.DatabaseError):
        opened = VectorStore.open(settings.cache, embedder.identity())
    if not opened:
        yield None
        return
    with closing(ReaderStore.over(opened, Unsaved(opened.calibration))) as store:
        with suppress(VectorsUnreadable, sqlite3.DatabaseError):
            _find_unchanged_texts(embedder, store, snapshots)
        yield store


def _find_unchanged_texts(embedder: Embedder, store: VectorStore, snapshots: Sequence[Snapshot]) -> None:
    """Give their vectors back to the memories of which only a property has changed, as by `pin`."""
    waiting = [note for note in waiting_notes(embedder, store, snapshots, own_only=True) if note.is_knowledge]
    for note in waiting[:_MOST_LOOKED_UP]:
        embed_notes(embedder, store, [note], Silent(), stop_after=_NO_TIME)
