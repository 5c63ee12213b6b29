"""Opening the vector store of the model that answers."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from vaultkeeper.config import Settings
from vaultkeeper.errors import CannotWrite
from vaultkeeper.index.calibration import PROBE, calibrate, is_same_model
from vaultkeeper.index.sidecar import is_damage
from vaultkeeper.index.vectors import Vector, VectorStore, discard_store
from vaultkeeper.providers.embedder import Embedder
from vaultkeeper.system.files import writing_to


@contextmanager
def open_store(
    settings: Settings, embedder: Embedder, texts: Sequence[str] = (), *, seconds: float | None = None
) -> Iterator[tuple[VectorStore, list[Vector]]]:
    """Open the store of the model that answers right now, and embed `texts` with it.

    A store that is damaged, or that another model filled, is started afresh. Raises ModelUnavailable and CannotWrite.
    """
    identity = embedder.identity()
    probe, *vectors = embedder.embed([PROBE, *texts], seconds=seconds)
    try:
        store = VectorStore.open(settings.cache, identity)
        if store and not is_same_model(store.calibration, probe):
            store.close()
            store = None
        if not store:
            calibration = calibrate(embedder, seconds)
            with writing_to(settings.cache):
                store = VectorStore.create(settings.cache, identity, calibration)
        with closing(store):
            yield store, list(vectors)
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            with writing_to(settings.cache):
                discard_store(settings.cache, identity)
        raise CannotWrite(
            f"The cache of vectors cannot be used ({error}).", "Run `continuum embeddings refresh`."
        ) from error
