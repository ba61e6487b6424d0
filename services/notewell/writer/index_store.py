"""The SQL of indexing: what Postgres says the vector index should hold, and the backlog."""

import asyncio
from collections.abc import Collection
from typing import NamedTuple
from uuid import UUID

from notewell.shared.postgres import Connection, Database

_INDEXER_LOCK = 0x696E6478
_LONGEST_WRITE_SECONDS = 60


class Item(NamedTuple):
    id: UUID
    tenant: UUID
    org_id: str
    role: str
    text: str


async def take_turn(connection: Connection) -> bool:
    """One indexer at a time, until its transaction ends, so that a late upsert cannot undo another's delete."""
    return bool(await connection.fetchval("SELECT pg_try_advisory_xact_lock($1)", _INDEXER_LOCK))


async def backlog_size(database: Database) -> int:
    return int(await database.fetchval("SELECT count(*) FROM index_backlog"))


async def take_backlog(connection: Connection, limit: int) -> set[UUID]:
    taken = await connection.fetch(
        """DELETE FROM index_backlog WHERE seq = ANY(ARRAY(SELECT seq FROM index_backlog ORDER BY seq LIMIT $1))
           RETURNING id""",
        limit,
    )
    return {row[0] for row in taken}


async def queue(database: Database, ids: Collection[UUID]) -> None:
    if ids:
        await database.execute("INSERT INTO index_backlog (id) SELECT unnest($1::uuid[])", ids)


async def items(database: Database, ids: Collection[UUID]) -> list[Item]:
    rows = await database.fetch(
        """SELECT id, space, org_id, 'user', text FROM memories WHERE id = ANY($1)
           UNION ALL SELECT id, shelf, org_id, role, text FROM passages WHERE id = ANY($1) AND shelf IS NOT NULL""",
        ids,
    )
    return [Item(*row) for row in rows]


async def absent(database: Database, ids: Collection[UUID]) -> set[UUID]:
    rows = await database.fetch(
        """SELECT id FROM memories WHERE id = ANY($1)
           UNION ALL SELECT id FROM passages WHERE id = ANY($1) AND shelf IS NOT NULL""",
        ids,
    )
    return set(ids) - {row[0] for row in rows}


async def page(database: Database, start: UUID, limit: int) -> list[tuple[UUID, UUID]]:
    rows = await database.fetch(
        """(SELECT id, space FROM memories WHERE id >= $1 ORDER BY id LIMIT $2)
           UNION ALL (SELECT id, shelf FROM passages WHERE id >= $1 AND shelf IS NOT NULL ORDER BY id LIMIT $2)
           ORDER BY id LIMIT $2""",
        *(start, limit),
    )
    return [(row[0], row[1]) for row in rows]


async def count(database: Database) -> int:
    return int(await database.fetchval("SELECT (SELECT count(*) FROM memories) + (SELECT count(shelf) FROM passages)"))


async def wait_for_writes(database: Database) -> None:
    """Returns once the transactions that are now writing memories or passages have ended. It blocks none of them."""
    waiting_for = None
    async with asyncio.timeout(_LONGEST_WRITE_SECONDS):
        while waiting_for := await database.fetchval(
            """SELECT array_agg(virtualtransaction) FROM pg_locks
               WHERE relation IN ('memories'::regclass, 'passages'::regclass) AND mode = 'RowExclusiveLock'
                 AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
                 AND ($1::text[] IS NULL OR virtualtransaction = ANY($1))""",
            waiting_for,
        ):
            await asyncio.sleep(0.05)
