"""Takes records to a handler: each validated alone, passing faults retried, the rest dead-lettered."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Generic, TypeVar

import structlog
from pydantic import ValidationError

from notewell.shared import metrics
from notewell.shared.background import backoff
from notewell.shared.bus.base import Record
from notewell.shared.errors import Unavailable
from notewell.shared.events.topics import E, Topic
from notewell.shared.fields import explain
from notewell.shared.logs import cause_of
from notewell.shared.postgres import PASSING_FAULTS
from notewell.shared.tracing import new_trace_id

_ATTEMPTS = 3
_STUCK_SECONDS = 60
T = TypeVar("T")
log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Delivery(Generic[E]):
    event: E
    received_at: datetime
    trace_id: str


Handler = Callable[[Sequence[Delivery[E]]], Awaitable[None]]
Bury = Callable[[Record, str], Awaitable[None]]


def is_passing(error: Exception) -> bool:
    # asyncpg reports a value that it cannot encode as an interface error that is also a ValueError.
    return isinstance(error, (Unavailable, *PASSING_FAULTS)) and not isinstance(error, ValueError)


class Consumer(Generic[E]):
    def __init__(self, service: str, topic: Topic[E], handler: Handler[E], bury: Bury) -> None:
        self.name = f"{service}:{topic.name}"
        self._model, self._handler, self._bury = topic.model, handler, bury
        self._labels = (service, topic.name)
        self._busy_since: float | None = None
        self._oldest: float | None = None
        metrics.LAG.labels(*self._labels).set_function(lambda: time.time() - self._oldest if self._oldest else 0)
        metrics.DEAD.labels(*self._labels)

    @property
    def is_stuck(self) -> bool:
        return self._busy_since is not None and time.monotonic() - self._busy_since > _STUCK_SECONDS

    async def __call__(self, records: Sequence[Record]) -> list[Record]:
        self._busy_since, self._oldest = time.monotonic(), min(r.received_at for r in records).timestamp()
        try:
            parsed = [(record, self._parse(record)) for record in records]
            dead = [(record, cause) for record, cause in parsed if isinstance(cause, str)]
            dead += await self._handle([(record, d) for record, d in parsed if isinstance(d, Delivery)])
            for record, cause in dead:
                # However long it takes: the batch may not be acknowledged before its dead letters are durable.
                await self._persist(partial(self._bury, record, cause), attempts=None)
                metrics.DEAD.labels(*self._labels).inc()
                log.error("dead_letter", consumer=self.name, offset=record.offset, cause=cause, trace=record.trace_id)
        finally:
            self._busy_since = self._oldest = None
        metrics.HANDLED.labels(*self._labels).inc(len(records))
        return [record for record, _ in dead]

    def _parse(self, record: Record) -> Delivery[E] | str:
        try:
            event = self._model.model_validate(json.loads(record.value))
        except ValidationError as error:
            return explain(error.errors())
        except (ValueError, RecursionError):
            return "the value is not valid JSON"
        return Delivery(event, record.received_at, record.trace_id or new_trace_id())

    async def _handle(self, batch: list[tuple[Record, Delivery[E]]]) -> list[tuple[Record, str]]:
        """Halves a failing batch until the record at fault stands alone. Order is kept."""
        if not batch:
            return []
        deliveries = [delivery for _, delivery in batch]
        cause = await self._persist(partial(self._handler, deliveries), attempts=_ATTEMPTS if len(batch) == 1 else 1)
        if cause is None:
            return []
        if len(batch) == 1:
            return [(batch[0][0], cause)]
        half = len(batch) // 2
        return await self._handle(batch[:half]) + await self._handle(batch[half:])

    async def _persist(self, action: Callable[[], Awaitable[None]], attempts: int | None) -> str | None:
        """Waits out passing faults. Gives the cause once other faults have used up the attempts."""
        failures = lasting = 0
        while True:
            try:
                await action()
            except Exception as error:  # noqa: BLE001 - sorted into retry or dead letter below
                failures, lasting = failures + 1, lasting + (not is_passing(error))
                if lasting == attempts:
                    return cause_of(error)
                metrics.RETRIES.labels(*self._labels).inc()
                log.warning("retrying", consumer=self.name, cause=cause_of(error))
                await asyncio.sleep(backoff(failures))
            else:
                return None
