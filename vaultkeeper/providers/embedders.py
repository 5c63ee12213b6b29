"""From the settings to an embedder."""

from functools import lru_cache
from pathlib import Path

from vaultkeeper.config import EmbeddingSettings, Provider
from vaultkeeper.providers.embedder import Embedder
from vaultkeeper.providers.model_files import model_folder


def embedder_for(chosen: EmbeddingSettings, cache: Path) -> Embedder:
    """Return the embedder, which a long-lived process keeps loaded. Nothing is loaded or contacted yet."""
    if chosen.provider is Provider.LOCAL:
        return _local(chosen.model, model_folder(chosen.model, cache), cache)
    return _endpoint(chosen)


@lru_cache(maxsize=1)
def _local(model: str, folder: Path, cache: Path) -> Embedder:
    from vaultkeeper.providers.local import LocalEmbedder

    return LocalEmbedder(model, folder, cache)


@lru_cache(maxsize=2)
def _endpoint(chosen: EmbeddingSettings) -> Embedder:
    from vaultkeeper.providers.endpoints import OllamaEmbedder, OpenAIEmbedder

    return OllamaEmbedder(chosen) if chosen.provider is Provider.OLLAMA else OpenAIEmbedder(chosen)
