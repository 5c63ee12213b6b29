"""Opening a network in ONNX Runtime. Optimising its graph is most of that work, so the result is kept in the cache."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from vaultkeeper.system.files import make_private_folders
from vaultkeeper.vault.file_stamps import status_mark_of
from vaultkeeper.vault.text import content_hash


def open_session(network: Path, cache: Path) -> Any:
    """Return a session, whether or not the cache is sound and can be written. Raises ImportError, and the runtime's."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    folder = cache / "graphs" / content_hash(bytes(network))[:16]
    graph = folder / f"{onnxruntime.__version__} {status_mark_of(network)}.onnx"
    with suppress(Exception):  # it is missing or damaged; the runtime's errors share no other base
        return _session(graph, optimise=False)
    with suppress(Exception):
        make_private_folders(cache.parent, cache, folder.parent, folder)
        return _session_saved_as(network, graph)
    return _session(network, optimise=True)


def _session_saved_as(network: Path, graph: Path) -> Any:
    """Optimise a network, and keep the result in place of any earlier one."""
    for outdated in graph.parent.iterdir():
        outdated.unlink()
    partial = graph.with_name(f"partial {os.getpid()}.onnx")
    with partial.open("wb") as stream:  # which fails at once in a sandbox
        session = _session(network, optimise=True, save_as=partial)
        os.fsync(stream.fileno())
    partial.replace(graph)
    return session


def _session(file: Path, *, optimise: bool, save_as: Path | None = None) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1  # a pool of its own would keep the priority of whichever thread loaded it
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    if optimise:  # as far as suits any processor
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    if save_as:
        options.optimized_model_filepath = str(save_as)
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
