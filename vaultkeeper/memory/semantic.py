"""The semantic side of one question: the query's vector, and vectors for the few notes saved since the last."""

import math
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from vaultkeeper.config import EmbeddingSettings
from vaultkeeper.errors import ModelUnavailable
from vaultkeeper.index.embedding import Waiting, embed_notes, waiting_notes
from vaultkeeper.index.reconcile import Answer
from vaultkeeper.index.snapshot import IndexedNote, Snapshot
from vaultkeeper.index.vectors import Vector, VectorStore, note_keys
from vaultkeeper.memory.vector_stores import open_store
from vaultkeeper.providers.embedder import QUERY_SECONDS
from vaultkeeper.providers.embedders import embedder_for
from vaultkeeper.reporting import Reporter, counted
from vaultkeeper.search.meaning import Meaning
from vaultkeeper.search.query import Query
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.store import Store
from vaultkeeper.vault.secrets import redacted
from vaultkeeper.vault.text import storable

_MOST_EMBEDDED_IN_PASSING = 12
_SECONDS_IN_PASSING = 0.3
_REQUEST_SECONDS_IN_PASSING = 0.8


@dataclass(frozen=True)
class Semantic:
    """A model's store, and the vector of the query's text if there is a text."""

    store: VectorStore
    vector: Vector | None

    def meaning(
        self, snapshots: list[Snapshot], query: Query, source: IndexedNote | None, *, alone: bool
    ) -> Meaning | None:
        """Return the scorer for the query, or for the note `source`; None where the model has nothing to add."""
        vector = self.vector
        if source:
            vector = self._middle_of(snapshots, source)
        understood = not query.ids and (query.english or not self.store.calibration.english_only)
        if vector and (understood or alone):
            return Meaning(self.store, snapshots, vector, alone=alone)
        return None

    def _middle_of(self, snapshots: list[Snapshot], source: IndexedNote) -> Vector:
        home = next(snapshot for snapshot in snapshots if snapshot.vault == source.vault)
        passages = self.store.passages(source.vault, note_keys(home).get(source.doc, ""))
        total = [sum(values) for values in zip(*(vector for _, vector in passages), strict=True)]
        length = math.hypot(*total) or 1
        return [value / length for value in total]


def search_with_meaning(
    context: Context,
    chosen: EmbeddingSettings,
    text: str | None,
    search: Callable[[Store, Semantic], Answer],
    extent: Extent,
) -> Answer:
    """Search with the model's help. Raises ModelUnavailable and CannotWrite.

    A few new notes are embedded in passing, so that one just remembered is found by meaning; a backlog is not.
    """
    embedder = embedder_for(chosen, context.settings.cache)
    texts = []
    if text is not None:
        texts.append(embedder.as_query(redacted(storable(text))))
    with open_store(context.settings, embedder, texts, seconds=QUERY_SECONDS) as (vector_store, vectors):
        semantic = Semantic(vector_store, next(iter(vectors), None))

        def attempt(store: Store, *, may_embed: bool) -> tuple[list[Waiting], list[Answer]]:
            waiting = waiting_notes(embedder, vector_store, store.snapshots)
            if may_embed and (few := _few_of(waiting)):
                return few, []
            if waiting:
                context.reporter.warn(_waiting_warning(context, len(waiting)))
            return [], [search(store, semantic)]

        # A folder that is only being looked at is not sent off the machine unasked.
        may_embed = embedder.on_this_machine or not context.folder_only
        to_embed, answers = context.read(partial(attempt, may_embed=may_embed), extent)
        if not to_embed:
            return answers[0]
        with suppress(ModelUnavailable, sqlite3.OperationalError):  # the second attempt warns of what is left
            embed_notes(
                embedder,
                vector_store,
                to_embed,
                Reporter(),
                stop_after=_SECONDS_IN_PASSING,
                seconds=_REQUEST_SECONDS_IN_PASSING,
            )
        _, answers = context.read(partial(attempt, may_embed=False), extent)
        return answers[0]


def _few_of(waiting: list[Waiting]) -> list[Waiting]:
    """Return the notes to embed in passing: all if they are few, else some of Continuum's own."""
    if len(waiting) <= _MOST_EMBEDDED_IN_PASSING:
        return waiting
    return [note for note in waiting if note.own][:_MOST_EMBEDDED_IN_PASSING]


def _waiting_warning(context: Context, count: int) -> str:
    command = "continuum embeddings refresh"
    if context.folder_only:
        command += " --vault DIR"
    return f"{counted(count, 'note')} can be found only by keyword until embedded: run `{command}`."
