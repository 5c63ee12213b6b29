"""An ONNX sentence model, run in this process."""

import hashlib
import json
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from vaultkeeper.errors import ModelUnavailable
from vaultkeeper.providers.embedder import Embedder
from vaultkeeper.providers.model_files import POOLING, TOKENIZER, files_in, has_runtime, no_runtime
from vaultkeeper.reporting import Reporter

_MOST_TOKENS = 256


class _Loaded(NamedTuple):
    stamp: object
    identity: str
    session: Any
    tokenizer: Any
    first_token: bool


class LocalEmbedder(Embedder):
    """`model` is an absolute folder, or a Hugging Face name whose files `prepare` downloads into `folder`."""

    def __init__(self, model: str, folder: Path) -> None:
        super().__init__(model, on_this_machine=True)
        self._folder = folder
        self._loaded: _Loaded | None = None
        self._lock = threading.Lock()

    def prepare(self, reporter: Reporter) -> None:
        """Download the model unless it is here. Only this ever uses the network."""
        from vaultkeeper.providers.download import download

        if not has_runtime():
            raise no_runtime()
        if not os.path.isabs(self.model):
            download(self.model, self._folder, reporter)

    def identity(self) -> str:
        """Return the hash of the model's files."""
        return self._load().identity

    def _vectors(self, texts: Sequence[str], seconds: float | None) -> Sequence[Sequence[float]]:
        loaded = self._load()
        import numpy

        vectors = []
        # One at a time: there is no padding to compute, and an int8 model's result depends on its batch.
        for text in texts:
            ids = numpy.array([loaded.tokenizer.encode(text).ids], dtype=numpy.int64)
            given = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
            try:
                output = loaded.session.run(
                    None, {need.name: given[need.name] for need in loaded.session.get_inputs()}
                )[0][0]
            except Exception as error:  # ONNX Runtime's errors share no other base
                raise ModelUnavailable(f"{self.model} is not a sentence model that can run here: {error}") from error
            vectors.append(_pooled(output, first_token=loaded.first_token).tolist())
        return vectors

    def _load(self) -> _Loaded:
        if not (files := files_in(self._folder)):
            raise ModelUnavailable(
                f"{self._folder} does not hold {TOKENIZER} and an ONNX model.",
                "Check the folder. `continuum embeddings refresh` downloads a Hugging Face model again.",
            )
        stamp = [(status.st_size, status.st_ctime_ns) for status in map(os.stat, files)]
        with self._lock:
            if not self._loaded or self._loaded.stamp != stamp:
                self._loaded = _read_model(files[0], files[1], stamp)
            return self._loaded


def _pooled(output: Any, *, first_token: bool) -> Any:
    """Return one vector for a text, from a model that may give one for each token."""
    if output.ndim == 1:
        return output
    if first_token:
        return output[0]
    return output.mean(axis=0)


def _read_model(model: Path, vocabulary: Path, stamp: object) -> _Loaded:
    try:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation
    except ImportError as error:
        raise no_runtime() from error
    try:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(str(vocabulary))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
        pooling = vocabulary.parent / POOLING
        first_token = pooling.is_file() and bool(json.loads(pooling.read_bytes()).get("pooling_mode_cls_token"))
        identity = hashlib.sha256(model.read_bytes() + vocabulary.read_bytes()).hexdigest()
        return _Loaded(stamp, f"local {identity} {first_token}", session, tokenizer.compile(), first_token)
    except Exception as error:
        raise ModelUnavailable(
            f"The model in {vocabulary.parent} cannot be loaded: {str(error)[:200]}",
            "Replace its files; if it was downloaded, delete that folder and run `continuum embeddings refresh`.",
        ) from error
