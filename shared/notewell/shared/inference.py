"""Runs the models off the event loop."""

import asyncio
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
A = TypeVar("A")
T = TypeVar("T")
SLICE = 8
_BACKGROUND_NICENESS = 5


def _give_way() -> None:
    """Only on Linux does a thread have a priority of its own."""
    if sys.platform == "linux":
        os.nice(_BACKGROUND_NICENESS)


class Inference:
    """Reads and background work each have their own, so a chat does not wait behind ingest."""

    def __init__(self, threads: int, *, in_background: bool = False) -> None:
        self._executor = ThreadPoolExecutor(threads, "inference", _give_way if in_background else None)

    async def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._executor, partial(function, *args, **kwargs))

    async def map(self, function: Callable[[A], T], items: Sequence[A]) -> list[T]:
        """In small slices, so that a full batch uses every thread and leaves gaps for the other stages."""
        slices = [items[start : start + SLICE] for start in range(0, len(items), SLICE)]
        done = await asyncio.gather(*(self.run(lambda some: [*map(function, some)], some) for some in slices))
        return [result for results in done for result in results]

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)
