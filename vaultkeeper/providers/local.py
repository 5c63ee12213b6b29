"""An ONNX sentence model, run in this process."""

import json
import os
import threading
from collections.abc import Sequence
from pathlib import Path

from vaultkeeper.errors import ModelUnavailable
from vaultkeeper.providers.embedder import Embedder
from vaultkeeper.providers.fingerprints import fingerprint_of
from vaultkeeper.providers.model_files import POOLING, TOKENIZER, files_in, has_runtime, no_runtime
from vaultkeeper.providers.onnx_model import OnnxModel
from vaultkeeper.reporting import Reporter
from vaultkeeper.vault.file_stamps import status_mark_of


class LocalEmbedder(Embedder):
    """`model` is an absolute folder, or a Hugging Face name whose files `prepare` downloads into `folder`."""

    runs_in_this_process = True
    has_exact_identity = True

    def __init__(self, model: str, folder: Path, cache: Path) -> None:
        super().__init__(model, on_this_machine=True)
        self._folder = folder
        self._cache = cache
        self._loaded: OnnxModel | None = None
        self._loaded_marks: list[int | None] = []
        self._lock = threading.Lock()

    def prepare(self, reporter: Reporter) -> None:
        """Download the model unless it is here. Only this ever uses the network."""
        from vaultkeeper.providers.download import download

        if not has_runtime():
            raise no_runtime()
        if not os.path.isabs(self.model):
            download(self.model, self._folder, reporter)

    def identity(self) -> str:
        """Return the hash of the model's files, and how it pools. This does not load the model."""
        files = self._files()
        try:
            return f"local {fingerprint_of(files, self._cache)} {self._takes_first_token()}"
        except (OSError, ValueError, AttributeError) as error:
            raise self._unloadable(error) from error

    def _vectors(self, texts: Sequence[str], seconds: float | None) -> Sequence[Sequence[float]]:
        loaded = self._load()
        try:
            return loaded.vectors(texts)
        except Exception as error:
            raise ModelUnavailable(f"{self.model} is not a sentence model that can run here: {error}") from error

    def _files(self) -> list[Path]:
        files = files_in(self._folder)
        if not files:
            raise ModelUnavailable(
                f"{self._folder} does not hold {TOKENIZER} and an ONNX model.",
                "Check the folder. `continuum embeddings refresh` downloads a Hugging Face model again.",
            )
        return files

    def _takes_first_token(self) -> bool:
        pooling = self._folder / POOLING
        return pooling.is_file() and bool(json.loads(pooling.read_bytes()).get("pooling_mode_cls_token"))

    def _load(self) -> OnnxModel:
        """Return the model, which is loaded again if its files have changed."""
        network, tokenizer = self._files()
        marks = [status_mark_of(file) for file in (network, tokenizer, self._folder / POOLING)]
        with self._lock:
            if not self._loaded or self._loaded_marks != marks:
                try:
                    self._loaded = OnnxModel(network, tokenizer, self._cache, first_token=self._takes_first_token())
                except ImportError as error:
                    raise no_runtime() from error
                except Exception as error:
                    raise self._unloadable(error) from error
                self._loaded_marks = marks
            return self._loaded

    def _unloadable(self, error: Exception) -> ModelUnavailable:
        return ModelUnavailable(
            f"The model in {self._folder} cannot be loaded: {str(error)[:200]}",
            "Replace its files; if it was downloaded, delete that folder and run `continuum embeddings refresh`.",
        )
