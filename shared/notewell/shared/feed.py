"""What happened in each space, in commit order, for server-sent events to replay."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from notewell.shared.postgres import Connection

FED = "fed"
_ORDER_LOCK = 0x66656564


@dataclass(frozen=True)
class Item:
    org_id: str
    space: UUID
    actor_id: str | None
    type: Literal["memory-changed", "notification"]
    memory_id: UUID | None
    body: str


async def add(connection: Connection, items: Sequence[Item]) -> None:
    """Call last in a transaction: the lock makes ids visible in order, so that a resumed stream misses none."""
    if not items:
        return
    await connection.execute(
        """WITH added AS (
               INSERT INTO feed (org_id, space, actor_id, type, memory_id, body)
               SELECT org_id, space, actor_id, type, memory_id, body::jsonb
               FROM (SELECT pg_advisory_xact_lock($1)) AS in_order,
                    unnest($2::text[], $3::uuid[], $4::text[], $5::text[], $6::uuid[], $7::text[])
                    AS item (org_id, space, actor_id, type, memory_id, body)
               RETURNING space)
           SELECT pg_notify($8, space::text) FROM added""",
        _ORDER_LOCK,
        [item.org_id for item in items],
        [item.space for item in items],
        [item.actor_id for item in items],
        [item.type for item in items],
        [item.memory_id for item in items],
        [item.body for item in items],
        FED,
    )
