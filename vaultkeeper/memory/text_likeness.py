"""Comparing texts that have no stored vectors: one that is not yet written, and those that were retracted."""

from collections.abc import Sequence
from pathlib import Path

from vaultkeeper.config import EmbeddingSettings, Settings
from vaultkeeper.errors import CannotWrite, ModelUnavailable
from vaultkeeper.index.calibration import PROBE
from vaultkeeper.index.languages import ENGLISH, latin_language, script_language
from vaultkeeper.index.vectors import dot
from vaultkeeper.index.words import is_unspaced, words
from vaultkeeper.memory.vector_stores import open_to_read
from vaultkeeper.providers.embedder import QUERY_SECONDS, Embedder
from vaultkeeper.providers.embedders import embedder_for
from vaultkeeper.system.head_start import HeadStart
from vaultkeeper.vault.end_labels import without_end_label
from vaultkeeper.vault.secrets import redacted

_MOST_CHARACTERS = 600


def likenesses(settings: Settings, text: str, others: Sequence[str]) -> list[float]:
    """Return how close a text is to each of the others, from 0 for unrelated texts to 1.

    All are 0 unless a model on this machine works and can read them: a personal text must not leave it.
    """
    unknown = [0.0] * len(others)
    if not settings.embeddings:
        return unknown
    embedder = embedder_for(settings.embeddings, settings.cache)
    if not embedder.on_this_machine:
        return unknown
    passages = [_as_passage(embedder, each) for each in (text, *others)]
    try:
        probe, said, *vectors = embedder.embed([PROBE, *passages], seconds=QUERY_SECONDS)
        with open_to_read(settings, embedder, probe) as store:
            calibration = store.calibration
    except (ModelUnavailable, CannotWrite):
        return unknown
    if calibration.english_only and not _is_english(text):
        return unknown
    return [(dot(said, vector) - calibration.floor) / (1 - calibration.floor) for vector in vectors]


def start_embedding(local_model: EmbeddingSettings, cache: Path, text: str) -> None:
    """Embed a text on another thread. The model keeps the vector, and any failure is left for its next use."""
    embedder = embedder_for(local_model, cache)
    passage = _as_passage(embedder, text)
    HeadStart(lambda: embedder.embed([passage]))


def _as_passage(embedder: Embedder, text: str) -> str:
    return embedder.as_passage(redacted(without_end_label(text))[:_MOST_CHARACTERS])


def _is_english(text: str) -> bool:
    found = set(words(text))
    if any(script_language(word) or is_unspaced(word) for word in found):
        return False
    return (latin_language(found) or ENGLISH) == ENGLISH
