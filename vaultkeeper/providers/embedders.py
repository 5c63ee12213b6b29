"""From the settings to an embedder."""

from functools import lru_cache
from pathlib import Path

from vaultkeeper.config import EmbeddingSettings, Provider
from vaultkeeper.providers.embedder import Embedder


@lru_cache(maxsize=2)
def embedder_for(chosen: EmbeddingSettings, cache: Path) -> Embedder:
    """Return the embedder, which a long-lived process keeps loaded. Nothing is loaded or contacted yet."""
    if chosen.provider is Provider.LOCAL:
        from vaultkeeper.providers.local import LocalEmbedder

        return LocalEmbedder(chosen.model, cache / "models")
    from vaultkeeper.providers.endpoints import OllamaEmbedder, OpenAIEmbedder

    return OllamaEmbedder(chosen) if chosen.provider is Provider.OLLAMA else OpenAIEmbedder(chosen)
