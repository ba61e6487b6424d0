"""Runs the models off the event loop."""

import asyncio
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
A = TypeVar("A")
T = TypeVar("T")
_SLICE = 8
_BACKGROUND_NICENESS = 5
_SPARING_SECONDS = 0.02


def _give_way() -> None:
    """Only on Linux does a thread have a priority of its own."""
    if sys.platform == "linux":
        os.nice(_BACKGROUND_NICENESS)


class SpareCore:
    """Keeps a core free while chats are reading. A low priority alone still makes a read wait out a time slice."""

    def __init__(self, threads: int) -> None:
        self._all_but_one, self._until = threading.Semaphore(max(1, threads - 1)), 0.0

    def ask_for(self) -> None:
        self._until = time.monotonic() + _SPARING_SECONDS

    def beside(self, work: Callable[[], T]) -> T:
        with self._all_but_one if time.monotonic() < self._until else nullcontext():
            return work()


class Inference:
    """Reads and background work each have their own, so a chat does not wait behind ingest."""

    def __init__(self, threads: int, *, in_background: bool = False, spare_core: SpareCore | None = None) -> None:
        self._executor = ThreadPoolExecutor(threads, "inference", _give_way if in_background else None)
        self.spare_core = spare_core or SpareCore(threads)

    async def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        work = partial(function, *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(self._executor, self.spare_core.beside, work)

    async def in_slices(self, function: Callable[[Sequence[A]], T], items: Sequence[A], size: int = _SLICE) -> list[T]:
        """So that a full batch uses every thread, and leaves gaps for the other stages."""
        return await asyncio.gather(*(self.run(function, items[at : at + size]) for at in range(0, len(items), size)))

    async def map(
        self, function: Callable[[Sequence[A]], Iterable[T]], items: Sequence[A], size: int = _SLICE
    ) -> list[T]:
        """The function takes a slice, and gives a result for each item in it."""
        done = await self.in_slices(lambda some: list(function(some)), items, size)
        return [result for results in done for result in results]

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)
