"""What a bus is, to the services."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol, Self

from notewell.shared.events.topics import E, Topic

BATCH_SIZE = 128


@dataclass(frozen=True, slots=True)
class Outgoing:
    topic: str
    key: str
    value: bytes
    event_id: str
    trace_id: str | None = None
    # Set on a record that is published again: fences see its first arrival, and it rejoins its own partition.
    received_at: datetime | None = None
    partition: int | None = None

    @classmethod
    def of(cls, topic: Topic[E], key: str, event: E, event_id: object, trace_id: str | None = None) -> Self:
        return cls(topic.name, key, event.model_dump_json().encode(), str(event_id), trace_id)


@dataclass(frozen=True, slots=True)
class Record:
    topic: str
    partition: int
    offset: int
    value: bytes
    received_at: datetime
    trace_id: str | None


# Returns once every record is handled or dead-lettered, and names the dead ones.
BatchHandler = Callable[[Sequence[Record]], Awaitable[Collection[Record]]]


class Bus(Protocol):
    async def publish(self, messages: Sequence[Outgoing]) -> None:
        """Returns once the messages are durable, in order for each key. Raises `Unavailable` otherwise."""

    def consuming(self, topic: str, group: str, handler: BatchHandler) -> AbstractAsyncContextManager[None]:
        """Feeds the handler, one batch at a time, while the context is open. Delivery is at least once."""
