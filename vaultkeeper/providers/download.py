"""Downloading a model's files from Hugging Face. Nothing is retried, so a machine that is offline knows at once."""

import hashlib
import os
import threading
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlsplit

import httpx

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.config import DEFAULT_MODEL
from vaultkeeper.errors import ModelUnavailable
from vaultkeeper.providers.model_files import NETWORKS, POOLING, TOKENIZER, files_in
from vaultkeeper.reporting import Reporter
from vaultkeeper.system.files import replace, staged

_HUB = "https://huggingface.co"
_SILENT_SECONDS = 8


class Release(NamedTuple):
    """One revision of a model, with the SHA-256 of each file."""

    revision: str
    megabytes: int
    checksums: dict[str, str]


PINNED = {
    DEFAULT_MODEL: Release(
        "751bff37182d3f1213fa05d7196b954e230abad9",
        24,
        {
            TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
            "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        },
    )
}


def download(model: str, folder: Path, reporter: Reporter) -> None:
    """Put a model's files in `folder`, unless they are there. Raises ModelUnavailable and OSError."""
    if model in PINNED:
        _download_pinned(model, PINNED[model], folder, reporter)
    elif not files_in(folder):
        _download_newest(model, folder, reporter)


def _download_pinned(model: str, release: Release, folder: Path, reporter: Reporter) -> None:
    wanted = {name: checksum for name, checksum in release.checksums.items() if not _holds(folder / name, checksum)}
    if not wanted:
        return
    source = _Source(model, release.revision, reporter)
    reporter.warn(f"Downloading {model} ({release.megabytes} MB, once) from {source.host}, to match by meaning.")
    for name, checksum in wanted.items():
        data = source.fetch(name)
        if data is None or hashlib.sha256(data).hexdigest() != checksum:
            raise ModelUnavailable(
                f"Cannot download {model}: {source.host} did not send the {name} that was expected.",
                "Check the network and any proxy.",
            )
        _save(folder / name, data)


def _download_newest(model: str, folder: Path, reporter: Reporter) -> None:
    from huggingface_hub import get_token

    source = _Source(model, "main", reporter, token=get_token())
    reporter.warn(f"Downloading {model} from {source.host}.")

    def copy(name: str) -> bool:
        data = source.fetch(name)
        if data is not None:
            _save(folder / name, data)
        return data is not None

    if copy(TOKENIZER):
        copy(POOLING)
        if any(map(copy, NETWORKS)):
            return
    raise ModelUnavailable(
        f"Cannot download {model} with its {TOKENIZER} and an ONNX model.",
        Advice("Check the name and the network, or give ", Argument("model"), " a folder that holds those files."),
    )


def _holds(file: Path, checksum: str) -> bool:
    return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == checksum


def _save(file: Path, data: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with staged(data, file.with_name(f".{os.urandom(8).hex()}.part")) as temporary:
        replace(temporary, file)


class _Source:
    """A revision of a model on the hub. Hugging Face's usual variables name a mirror, a time-out, or no network."""

    def __init__(self, model: str, revision: str, reporter: Reporter, *, token: str | None = None) -> None:
        self._model = model
        self._reporter = reporter
        if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
            raise self._failure("$HF_HUB_OFFLINE is set")
        hub = (os.environ.get("HF_ENDPOINT") or _HUB).rstrip("/")
        try:
            self.host = urlsplit(hub).hostname or hub
            self._seconds = float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT") or _SILENT_SECONDS)
        except ValueError:
            raise self._failure("$HF_ENDPOINT or $HF_HUB_DOWNLOAD_TIMEOUT is malformed") from None
        self._url = f"{hub}/{quote(model)}/resolve/{revision}"
        self._headers = {}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"

    def fetch(self, name: str) -> bytes | None:
        """Return a file, or None if the model has no such file. Raises ModelUnavailable."""
        try:
            with (
                httpx.Client(headers=self._headers, timeout=self._seconds, follow_redirects=True) as client,
                closing(self._open(client, name)) as response,
            ):
                if response.status_code == httpx.codes.NOT_FOUND:
                    return None
                if not response.is_success:
                    raise self._failure(f"{self.host} answered {response.status_code}")
                return self._read(response)
        # The last three come of proxy and certificate variables that cannot be used, and of the time-out.
        except (httpx.HTTPError, httpx.InvalidURL, ImportError, ValueError, OSError) as error:
            raise self._failure(f"{self.host} cannot be reached ({type(error).__name__})") from error

    def _open(self, client: httpx.Client, name: str) -> httpx.Response:
        """Start a download within the time-out. httpx would grant it anew to each address, and puts none on DNS."""
        request = client.build_request("GET", f"{self._url}/{name}")
        opened: Future[httpx.Response] = Future()

        def send() -> None:
            try:
                opened.set_result(client.send(request, stream=True))
            except Exception as error:
                opened.set_exception(error)

        threading.Thread(target=send, daemon=True).start()
        return opened.result(self._seconds)

    def _read(self, response: httpx.Response) -> bytes:
        activity = "Kilobytes downloaded"
        total = int(response.headers.get("content-length", 0)) // 1000
        data = bytearray()
        try:
            for chunk in response.iter_bytes():
                data += chunk
                if (done := response.num_bytes_downloaded // 1000) < total:
                    self._reporter.progress(activity, done, total)
        finally:
            self._reporter.progress(activity, total, total)
        return bytes(data)

    def _failure(self, reason: str) -> ModelUnavailable:
        remedy = "Check its name and the network."
        if self._model in PINNED:
            remedy = "Check the network."
        return ModelUnavailable(f"Cannot download {self._model}: {reason}.", remedy)
