"""Events that are published if, and only if, the transaction that caused them commits."""

from collections.abc import Sequence

from notewell.shared.bus.base import Bus, Outgoing
from notewell.shared.postgres import Database, Pool, transaction

_RELAY_LOCK = 0x6F757462
_BATCH = 1000


async def add(database: Database, messages: Sequence[Outgoing]) -> None:
    if messages:
        await database.execute(
            """INSERT INTO outbox (topic, key, value, event_id, trace_id)
               SELECT * FROM unnest($1::text[], $2::text[], $3::bytea[], $4::text[], $5::text[])""",
            [message.topic for message in messages],
            [message.key for message in messages],
            [message.value for message in messages],
            [message.event_id for message in messages],
            [message.trace_id for message in messages],
        )


async def relay(pool: Pool, bus: Bus) -> bool:
    """Publishes one batch and says whether there may be more. Replicas take turns, which keeps the order."""
    async with transaction(pool) as connection:
        await connection.execute(f"SET LOCAL synchronous_commit = off; SELECT pg_advisory_xact_lock({_RELAY_LOCK})")
        rows = await connection.fetch(
            """WITH sent AS (DELETE FROM outbox WHERE id = ANY(ARRAY(SELECT id FROM outbox ORDER BY id LIMIT $1))
                             RETURNING *)
               SELECT topic, key, value, event_id, trace_id FROM sent ORDER BY id""",
            _BATCH,
        )
        if rows:
            await bus.publish([Outgoing(*row) for row in rows])
    return len(rows) == _BATCH
