"""Embedding models behind HTTP: Ollama, and any endpoint that speaks as OpenAI's does."""

import ipaddress
import json
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import httpx

from vaultkeeper.config import EmbeddingSettings
from vaultkeeper.errors import ModelUnavailable, TextRejected
from vaultkeeper.providers.embedder import QUERY_SECONDS, Embedder

_PATIENT_SECONDS = 120
_WAITS = (0.5, 2, 6)
_LONGEST_WAIT = 60
_REJECTIONS = (400, 413, 422)
_PASSING_FAILURES = (408, 429, 500, 502, 503, 504)


def is_loopback(url: str) -> bool:
    """Tell whether a URL surely names this machine."""
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


class _Endpoint(Embedder):
    def __init__(self, chosen: EmbeddingSettings, *, passes_on: bool = False) -> None:
        super().__init__(chosen.model, on_this_machine=is_loopback(chosen.url) and not passes_on)
        self._chosen = chosen
        self._url = chosen.url.rstrip("/")
        self._client: httpx.Client | None = None

    def _request(self, path: str, body: object, seconds: float | None) -> Any:
        """Send JSON, or with None fetch it, retrying a passing failure unless someone is waiting."""
        for wait in (*(() if seconds else _WAITS), None):
            status, answer, retry_after = self._send(path, body, seconds or _PATIENT_SECONDS)
            error = answer.get("error") if isinstance(answer, dict) else "that is not a JSON object"
            if status == 200 and not error:
                return answer
            if wait is None or status not in _PASSING_FAILURES:
                break
            time.sleep(min(int(retry_after), _LONGEST_WAIT) if retry_after.isdecimal() else wait)
        said = error.get("message") if isinstance(error, dict) else error
        failure = self._unavailable(f"answered {status}: {said}", self._remedy(status))
        raise TextRejected(failure.message, failure.remedy) if status in _REJECTIONS else failure

    def _remedy(self, status: int) -> str:
        variable = self._chosen.key_variable
        if status in (401, 403):
            if not variable:
                return "Name the environment variable that holds its key, with `embeddings enable --key-variable`."
            return f"Check the key in ${variable}." if self._chosen.key else f"${variable} is not set."
        if status in _PASSING_FAILURES:
            return "Try again later."
        return "Check the model's name, and the URL: an OpenAI-style one ends in /v1, and Ollama's own does not."

    def _send(self, path: str, body: object, seconds: float) -> tuple[int, object, str]:
        if not (self._chosen.key.isascii() and self._chosen.key.isprintable()):
            raise ModelUnavailable(f"${self._chosen.key_variable} holds characters that no key has.", "Set it again.")
        headers = {"Authorization": f"Bearer {self._chosen.key}"} if self._chosen.key else {}
        deadline, content = time.monotonic() + seconds, b""
        try:
            # A proxy would take text meant for this machine off it, and so might a redirect: neither is followed.
            direct = is_loopback(self._url)
            self._client = self._client or httpx.Client(
                trust_env=not direct, verify=not self._url.startswith("http://") or not direct
            )
            method = "GET" if body is None else "POST"
            with self._client.stream(method, self._url + path, json=body, headers=headers, timeout=seconds) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("timed out")
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise self._unavailable(
                f"cannot be reached ({type(error).__name__})", "Check that it is running."
            ) from None
        answer = None
        with suppress(ValueError):
            answer = json.loads(content)
        return response.status_code, answer, response.headers.get("retry-after", "")

    def _unavailable(self, what: str, remedy: str) -> ModelUnavailable:
        shown = what.replace(self._chosen.key, "[key]") if self._chosen.key else what
        return ModelUnavailable(f"{self._url} {shown[:300].rstrip('.')}.", remedy)


class OllamaEmbedder(_Endpoint):
    """Ollama's own API. Its cloud models run elsewhere, though the server is here."""

    def __init__(self, chosen: EmbeddingSettings) -> None:
        super().__init__(chosen, passes_on=chosen.model.endswith(("-cloud", ":cloud")))

    def identity(self) -> str:
        """Return the digest that Ollama gives the model, which changes when it is pulled anew."""
        models = self._request("/api/tags", None, QUERY_SECONDS).get("models") or []
        for listed in models:
            if isinstance(listed, dict) and listed.get("name") in (self.model, f"{self.model}:latest"):
                return f"ollama {self.model} {listed.get('digest')}"
        raise self._unavailable(f"has no model {self.model}", f"Run `ollama pull {self.model}`.")

    def _vectors(self, texts: Sequence[str], seconds: float | None) -> Sequence[Sequence[float]]:
        return self._request("/api/embed", {"model": self.model, "input": list(texts)}, seconds).get("embeddings") or []


class OpenAIEmbedder(_Endpoint):
    """`POST <url>/embeddings`."""

    def identity(self) -> str:
        """Return the URL and the model's name; nothing surer can be asked of such an endpoint."""
        return f"openai {self._url} {self.model}"

    def _vectors(self, texts: Sequence[str], seconds: float | None) -> Sequence[Sequence[float]]:
        answer = self._request("/embeddings", {"model": self.model, "input": list(texts)}, seconds)
        try:
            return [item["embedding"] for item in sorted(answer["data"], key=lambda item: item.get("index", 0))]
        except (KeyError, TypeError, AttributeError):
            return []
