"""Keeps a slow or dead store from holding up turns and searches."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from notewell.shared.errors import Unavailable

_SLOW_SHARE, _SLOW_CALLS = 0.25, 3


class Breaker:
    """Opens at a fault, or at a few slow calls in a row. Only a background probe closes it, so nobody waits twice."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._slow_calls = 0

    @property
    def is_open(self) -> bool:
        return self._slow_calls >= _SLOW_CALLS

    @asynccontextmanager
    async def call(self, *, is_probe: bool = False) -> AsyncIterator[None]:
        if self.is_open and not is_probe:
            raise Unavailable("The vector store is resting after a fault")
        began = time.monotonic()
        try:
            async with asyncio.timeout(self._seconds):
                yield
        except (Unavailable, TimeoutError) as error:
            self._slow_calls = _SLOW_CALLS
            if isinstance(error, Unavailable):
                raise
            raise Unavailable("The vector store is too slow") from error
        was_slow = time.monotonic() - began > self._seconds * _SLOW_SHARE
        self._slow_calls = self._slow_calls + 1 if was_slow else 0
