"""Where a local model's files lie, and whether this machine can run one."""

import os
from importlib.util import find_spec
from pathlib import Path

from vaultkeeper.errors import ModelUnavailable

NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
_RUNTIME = ("onnxruntime", "tokenizers", "numpy")


def model_folder(model: str, cache: Path) -> Path:
    """Return the folder of a model, which is an absolute folder itself or a Hugging Face name.

    Downloads lie beside the cache, since no read could bring one back. Version 0.2.0 kept them inside it.
    """
    if os.path.isabs(model):
        return Path(model)
    name = model.replace("/", "--")
    if files_in(cache / "models" / name):
        return cache / "models" / name
    return cache.with_name("models") / name


def files_in(folder: Path) -> list[Path]:
    """Return the model and its tokenizer, or nothing unless both are there."""
    for name in NETWORKS:
        if (folder / name).is_file() and (folder / TOKENIZER).is_file():
            return [folder / name, folder / TOKENIZER]
    return []


def has_runtime() -> bool:
    """Tell whether the libraries that run a model are installed, without loading them."""
    return all(map(find_spec, _RUNTIME))


def no_runtime() -> ModelUnavailable:
    """Return the error for a machine that lacks those libraries."""
    return ModelUnavailable(
        "The model's runtime, onnxruntime with tokenizers, is not installed or does not load on this platform.",
        "Install both beside Continuum if there are builds for it, or run `continuum embeddings enable ollama`.",
    )
