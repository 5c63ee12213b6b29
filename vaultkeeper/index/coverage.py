"""Which of a snapshot's notes have vectors. A process works it out again only when the index or the store changes."""

import weakref
from dataclasses import dataclass
from functools import lru_cache

from vaultkeeper.index.signs import SignTable
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.vectors import VectorStore, note_keys

_MOST_VAULTS_KEPT = 16


@dataclass(frozen=True)
class Coverage:
    """`keys` has every note's key, by document. Those that are `waiting` have not been embedded as they are now.

    `docs` lists those with a vector in the order of their keys, which is also their order in `signs`.
    `numbers` gives each one's place in that list.
    """

    keys: dict[int, str]
    waiting: frozenset[int]
    own_waiting: frozenset[int]
    docs: list[int]
    numbers: dict[int, int]
    signs: SignTable


@dataclass
class _Kept:
    """A vault's latest coverage, after the versions of the index and the store that it holds for."""

    latest: tuple[object, Coverage] | None = None


def coverage_of(snapshot: Snapshot, store: VectorStore) -> Coverage:
    """Compare a snapshot with a store."""
    versions = (_version_of(snapshot), store.version())
    kept = _kept_for(snapshot.vault.cache_name)
    latest = kept.latest  # another thread may replace it
    if not latest or latest[0] != versions:
        latest = (versions, _compare(snapshot, store))
        kept.latest = latest
    return latest[1]


@lru_cache(maxsize=_MOST_VAULTS_KEPT)
def _kept_for(cache_name: str) -> _Kept:
    return _Kept()


def _version_of(snapshot: Snapshot) -> object:
    if snapshot.saved and not snapshot.is_narrowed:
        return snapshot.state.version
    return weakref.ref(snapshot), snapshot.is_narrowed  # its notes are not those that its version stands for


def _compare(snapshot: Snapshot, store: VectorStore) -> Coverage:
    keys = note_keys(snapshot)
    stored = store.signs(snapshot.vault)
    waiting = frozenset(doc for doc, key in keys.items() if key not in stored)
    docs = sorted((doc for doc, key in keys.items() if stored.get(key)), key=keys.__getitem__)
    numbers = {doc: number for number, doc in enumerate(docs)}
    signs = SignTable([stored[keys[doc]] for doc in docs], width=(len(store.calibration.probe) + 7) // 8)
    return Coverage(keys, waiting, _own_among(snapshot, waiting), docs, numbers, signs)


def _own_among(snapshot: Snapshot, docs: frozenset[int]) -> frozenset[int]:
    own = snapshot.vault.own
    if own is None or not docs:
        return frozenset()
    statement = "SELECT doc FROM notes WHERE path >= ? AND path < ?"
    return docs.intersection(snapshot.column(statement, (own, f"{own}\U0010ffff")))
