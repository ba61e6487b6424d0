"""Runs the models off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Inference:
    """Threads for background work. A read never queues here, so a chat does not wait behind ingest."""

    def __init__(self, threads: int) -> None:
        self._executor = ThreadPoolExecutor(threads, "inference")

    async def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._executor, partial(function, *args, **kwargs))

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)
