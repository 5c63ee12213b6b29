"""Embedding models behind HTTP: Ollama, and any endpoint that speaks as OpenAI's does."""

from collections.abc import Sequence
from typing import Any

from vaultkeeper.config import EmbeddingSettings
from vaultkeeper.providers.embedder import QUERY_SECONDS, Embedder
from vaultkeeper.providers.http import Endpoint, is_local

_PATIENT_SECONDS = 120


class _OverHttp(Embedder):
    def __init__(self, chosen: EmbeddingSettings) -> None:
        super().__init__(chosen.model, on_this_machine=is_local(chosen.url, chosen.model))
        self._endpoint = Endpoint(chosen.url, chosen.key_variable, chosen.key, "embeddings enable")

    def _request(self, path: str, body: object, seconds: float | None) -> Any:
        """Retry a passing failure unless someone is waiting."""
        return self._endpoint.request(path, body, seconds or _PATIENT_SECONDS, retry=not seconds)


class OllamaEmbedder(_OverHttp):
    """Ollama's own API."""

    def identity(self) -> str:
        """Return the digest that Ollama gives the model, which changes when it is pulled anew."""
        models = self._request("/api/tags", None, QUERY_SECONDS).get("models") or []
        for listed in models:
            if isinstance(listed, dict) and listed.get("name") in (self.model, f"{self.model}:latest"):
                return f"ollama {self.model} {listed.get('digest')}"
        raise self._endpoint.unavailable(f"has no model {self.model}", f"Run `ollama pull {self.model}`.")

    def _vectors(self, texts: Sequence[str], seconds: float | None) -> Sequence[Sequence[float]]:
        return self._request("/api/embed", {"model": self.model, "input": list(texts)}, seconds).get("embeddings") or []


class OpenAIEmbedder(_OverHttp):
    """`POST <url>/embeddings`."""

    def identity(self) -> str:
        """Return the URL and the model's name; nothing surer can be asked of such an endpoint."""
        return f"openai {self._endpoint.url} {self.model}"

    def _vectors(self, texts: Sequence[str], seconds: float | None) -> Sequence[Sequence[float]]:
        answer = self._request("/embeddings", {"model": self.model, "input": list(texts)}, seconds)
        try:
            return [item["embedding"] for item in sorted(answer["data"], key=lambda item: item.get("index", 0))]
        except (KeyError, TypeError, AttributeError):
            return []
