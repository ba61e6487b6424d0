"""What every service is given, and the things it runs until shutdown."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from notewell.shared import outbox
from notewell.shared.background import repeating
from notewell.shared.bus.base import Bus
from notewell.shared.bus.consumer import Consumer, Handler
from notewell.shared.bus.dead_letters import bury
from notewell.shared.config import Config
from notewell.shared.events.topics import E, Topic
from notewell.shared.inference import Inference
from notewell.shared.postgres import PASSING_FAULTS, Pool


@dataclass
class Runtime:
    config: Config
    pool: Pool
    bus: Bus
    inference: Inference
    stack: AsyncExitStack
    consumers: list[Consumer[Any]] = field(default_factory=list)
    # Set after a commit that added to the outbox, so that the relay need not wait for its next poll.
    outbox_filled: asyncio.Event = field(default_factory=asyncio.Event)
    stopping: asyncio.Event = field(default_factory=asyncio.Event)
    on_stopping: list[Callable[[], None]] = field(default_factory=list)

    def stop(self) -> None:
        """Tells open streams to end, so that shutdown need not wait for them."""
        self.stopping.set()
        for callback in self.on_stopping:
            callback()

    async def consume(self, service: str, topic: Topic[E], handler: Handler[E]) -> None:
        consumer = Consumer(service, topic, handler, partial(bury, self.pool, self.bus, service))
        self.consumers.append(consumer)
        await self.stack.enter_async_context(self.bus.consuming(topic.name, service, consumer))

    async def repeat(
        self,
        name: str,
        step: Callable[[], Awaitable[bool | None]],
        *,
        every: float,
        woken_by: asyncio.Event | None = None,
    ) -> None:
        await self.stack.enter_async_context(repeating(name, step, every=every, woken_by=woken_by))

    async def relay_outbox(self) -> None:
        await self.repeat("outbox", partial(outbox.relay, self.pool, self.bus), every=1, woken_by=self.outbox_filled)

    async def faults(self) -> list[str]:
        """Why this process is not ready; empty when it is."""
        faults = [f"{consumer.name} is stuck" for consumer in self.consumers if consumer.is_stuck]
        try:
            async with asyncio.timeout(2):
                await self.pool.execute("SELECT")
        except PASSING_FAULTS:
            faults.append("Postgres does not answer")
        return faults
