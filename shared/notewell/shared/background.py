"""Loops that outlive faults."""

import asyncio
import random
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import structlog

from notewell.shared.logs import cause_of

_LONGEST_PAUSE = 5.0
log = structlog.get_logger()


def backoff(failures: int) -> float:
    return min(_LONGEST_PAUSE, 0.05 * 2.0 ** min(failures, 10)) * random.uniform(0.5, 1)


@asynccontextmanager
async def repeating(
    name: str, step: Callable[[], Awaitable[bool | None]], *, every: float, woken_by: asyncio.Event | None = None
) -> AsyncIterator[None]:
    """Runs the step while the context is open: again at once if it returns true, else when woken or after a pause."""
    wake = woken_by or asyncio.Event()

    async def loop() -> None:
        failures = 0
        while True:
            wake.clear()
            try:
                more, failures = await step(), 0
            except Exception as error:  # noqa: BLE001 - the loop must survive, and its work stays queued
                failures += 1
                log.warning("step_failed", loop=name, cause=cause_of(error))
                await asyncio.sleep(backoff(failures))
                continue
            if not more:
                with suppress(TimeoutError):
                    async with asyncio.timeout(every):
                        await wake.wait()

    task = asyncio.create_task(loop(), name=name)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
