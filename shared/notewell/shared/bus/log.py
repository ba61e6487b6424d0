"""The embedded bus: an ordered log in Postgres, for one process on one machine."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from notewell.shared.background import repeating
from notewell.shared.bus.base import BATCH_SIZE, BatchHandler, Outgoing, Record
from notewell.shared.events.topics import CANDIDATES, CLEARED
from notewell.shared.postgres import Pool

# Losing one of these in a crash also loses the later removal of its source, which is then simply handled again.
_REDONE_AFTER_A_CRASH = {CANDIDATES.name, CLEARED.name}
_UNLESS_DURABLE = "SELECT set_config('synchronous_commit', CASE WHEN $1 THEN 'on' ELSE 'off' END, true)"


class LogBus:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._arrivals: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)

    async def publish(self, messages: Sequence[Outgoing]) -> None:
        topics = {message.topic for message in messages}
        await self._pool.execute(
            f"""INSERT INTO bus_log (topic, key, value, trace_id)
                SELECT m.* FROM ({_UNLESS_DURABLE}) AS mode,
                                unnest($2::text[], $3::text[], $4::bytea[], $5::text[]) m""",
            not topics <= _REDONE_AFTER_A_CRASH,
            [message.topic for message in messages],
            [message.key for message in messages],
            [message.value for message in messages],
            [message.trace_id for message in messages],
        )
        for topic in topics:
            self._arrivals[topic].set()

    @asynccontextmanager
    async def consuming(self, topic: str, group: str, handler: BatchHandler) -> AsyncIterator[None]:
        async def take_batch() -> bool:
            rows = await self._pool.fetch(
                """SELECT "offset", value, received_at, trace_id FROM bus_log
                   WHERE topic = $1 AND NOT parked ORDER BY "offset" LIMIT $2""",
                topic,
                BATCH_SIZE,
            )
            if rows:
                records = [Record(topic, 0, *row) for row in rows]
                dead = {record.offset for record in await handler(records)}
                await self._settle(topic, [record.offset for record in records if record.offset not in dead], dead)
            return len(rows) == BATCH_SIZE

        async with repeating(f"{group}:{topic}", take_batch, every=1, woken_by=self._arrivals[topic]):
            yield

    async def _settle(self, topic: str, handled: list[int], dead: set[int]) -> None:
        await self._pool.execute(
            f"""WITH parked AS (UPDATE bus_log SET parked = true WHERE topic = $2 AND "offset" = ANY($4))
                DELETE FROM bus_log USING ({_UNLESS_DURABLE}) AS mode WHERE topic = $2 AND "offset" = ANY($3)""",
            False,
            topic,
            handled,
            dead,
        )
