"""Runs an encoder on onnxruntime, from a graph that is built once and cached."""

import sys
from collections.abc import Callable
from pathlib import Path
from uuid import uuid4

import onnxruntime

from notewell.shared.models.checkpoint import Floats

# Part of each cached graph's name: raise it when `graph.py` changes what it writes.
_GRAPH_VERSION = 3


class Encoder:
    """Safe to share between threads; a call uses only the thread that makes it.

    Each text runs alone. An int8 batch shares one scale, so its texts would change each other's results, and
    batching measured under 5% faster.
    """

    def __init__(self, cache_dir: Path, name: str, build: Callable[[], bytes]) -> None:
        file = cache_dir / f"{name}-v{_GRAPH_VERSION}.onnx"
        if not file.exists():
            print(f"Preparing {file.name} (first run only)", file=sys.stderr, flush=True)
            _write_whole(file, build())
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # The graph is already fused, and a memory plan for each text length would pile up.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(str(file), options, providers=["CPUExecutionProvider"])

    def run(self, words: Floats) -> Floats:
        """From a row for each token's word vector to a row for its result."""
        rows: Floats = self._session.run(None, {"words": words[None]})[0][0]
        return rows


def _write_whole(file: Path, content: bytes) -> None:
    """Services that start together may all build the graph; none may read half of it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(f".{uuid4().hex}.part")
    draft.write_bytes(content)
    draft.replace(file)
