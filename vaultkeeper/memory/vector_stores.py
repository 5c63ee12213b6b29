"""Opening the vector store of the model that answers."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.errors import CannotWrite
from vaultkeeper.index.calibration import PROBE, calibrate, is_same_model
from vaultkeeper.index.sidecar import is_damage
from vaultkeeper.index.unsaved_vectors import ReaderStore, Unsaved
from vaultkeeper.index.vectors import Vector, VectorStore, VectorsUnreadable, discard_store
from vaultkeeper.providers.embedder import QUERY_SECONDS, Embedder
from vaultkeeper.system.files import writing_to

_UNSAVED: dict[tuple[Path, str], Unsaved] = {}
"""By cache folder and model identity."""


@contextmanager
def open_store(settings: Settings, embedder: Embedder, *, seconds: float | None = None) -> Iterator[VectorStore]:
    """Open the store of the model that answers right now.

    A store that is damaged, or that another model filled, is started afresh. Raises ModelUnavailable and CannotWrite.
    """
    identity = embedder.identity()
    [probe] = embedder.embed([PROBE], seconds=seconds)
    with _opened(settings, embedder, identity, probe, seconds) as store:
        yield store


@contextmanager
def open_to_read(settings: Settings, embedder: Embedder, probe: Vector | None) -> Iterator[VectorStore]:
    """Open the store so that what cannot be written to it is kept in memory. Raises as `open_store` does.

    `probe` is the model's vector of PROBE, unless its identity is exact.
    """
    identity = embedder.identity()
    with _opened(settings, embedder, identity, probe, QUERY_SECONDS) as store:
        unsaved = _UNSAVED.get((settings.cache, identity))
        if not unsaved or unsaved.calibration != store.calibration:
            unsaved = _UNSAVED[settings.cache, identity] = Unsaved(store.calibration)
        yield ReaderStore.over(store, unsaved)


@contextmanager
def open_in_memory(settings: Settings, embedder: Embedder, probe: Vector | None) -> Iterator[VectorStore]:
    """Stand in for a store that can be neither read nor made. Raises ModelUnavailable."""
    place = (settings.cache, f"{embedder.identity()} without a store")
    unsaved = _UNSAVED.get(place)
    if not unsaved or (probe and not is_same_model(unsaved.calibration, probe)):
        unsaved = _UNSAVED[place] = Unsaved(calibrate(embedder, QUERY_SECONDS))
    with closing(VectorStore.empty(unsaved.calibration)) as store:
        yield ReaderStore.over(store, unsaved)


@contextmanager
def _opened(
    settings: Settings, embedder: Embedder, identity: str, probe: Vector | None, seconds: float | None
) -> Iterator[VectorStore]:
    try:
        store = VectorStore.open(settings.cache, identity)
        if store and probe and not is_same_model(store.calibration, probe):
            store.close()
            store = None
        if not store:
            calibration = calibrate(embedder, seconds)
            with writing_to(settings.cache):
                store = VectorStore.create(settings.cache, identity, calibration)
        with closing(store):
            yield store
    except sqlite3.DatabaseError as error:
        raise _failure(settings, identity, error) from error
    except VectorsUnreadable as error:
        raise _failure(settings, identity, error.reason) from error


def _failure(settings: Settings, identity: str, error: sqlite3.DatabaseError) -> CannotWrite:
    """Discard the store if it is damaged, and return the error to raise."""
    if is_damage(error):
        with writing_to(settings.cache):
            discard_store(settings.cache, identity)
    return CannotWrite(f"The cache of vectors cannot be used ({error}).", "Run `continuum embeddings refresh`.")
