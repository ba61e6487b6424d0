"""Runs an encoder on onnxruntime, from a graph that is built once and cached."""

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import onnxruntime

from notewell.shared.models.checkpoint import Checkpoint, Floats

# Part of each cached graph's name: raise it when `graph.py` changes what it writes.
_GRAPH_VERSION = 4
# Bounds the memory of one run.
_TOKENS_IN_A_RUN = 1024


class Input(NamedTuple):
    ids: list[int]
    # For each token, the learned vector that is added to its word vector.
    roles: list[int]


class Encoder:
    """Safe to share between threads; a call uses only the thread that makes it.

    The graph loops over the texts, which keeps the weights in the processor's cache and the GIL released. They are not
    stacked, since an int8 batch shares one scale and its texts would change each other's results.
    """

    def __init__(self, base: Checkpoint, roles: Floats, cache_dir: Path, name: str, build: Callable[[], bytes]) -> None:
        self._base, self._roles = base, roles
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

    def run(self, inputs: Iterable[Input]) -> Iterator[Floats]:
        """For each input, a row for each token."""
        for group in _grouped(inputs):
            ids, roles = (list(chain.from_iterable(column)) for column in zip(*group, strict=True))
            words = self._base.word_vectors(ids) + self._roles[roles]
            edges = pairwise(accumulate((len(one.ids) for one in group), initial=0))
            yield from self._session.run(None, {"texts": [words[start:end] for start, end in edges]})[0]


def _grouped(inputs: Iterable[Input]) -> Iterator[list[Input]]:
    group, tokens = [], 0
    for one in inputs:
        group.append(one)
        if (tokens := tokens + len(one.ids)) >= _TOKENS_IN_A_RUN:
            yield group
            group, tokens = [], 0
    if group:
        yield group


def _write_whole(file: Path, content: bytes) -> None:
    """Services that start together may all build the graph; none may read half of it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(f".{uuid4().hex}.part")
    draft.write_bytes(content)
    draft.replace(file)
