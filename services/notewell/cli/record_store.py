"""The SQL of the operator's commands."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from notewell.shared.bus.base import Outgoing
from notewell.shared.events.topics import TOPICS
from notewell.shared.postgres import Database

_TO_HANDLE = [topic.name for topic in TOPICS if topic.direction != "out"]


class Letter(NamedTuple):
    id: int
    at: datetime
    service: str
    topic: str
    partition: int
    offset: int
    cause: str


async def memory_count(database: Database) -> int:
    return int(await database.fetchval("SELECT count(*) FROM memories"))


async def has_tables(database: Database) -> bool:
    return bool(await database.fetchval("SELECT count(*) FROM pg_tables WHERE schemaname = current_schema()"))


async def dead_letters(database: Database, ids: Sequence[int] | None = None) -> list[Letter]:
    rows = await database.fetch(
        """SELECT id, at, service, topic, partition, "offset", cause FROM dead_letters
           WHERE $1::bigint[] IS NULL OR id = ANY($1) ORDER BY id""",
        ids,
    )
    return [Letter(*row) for row in rows]


async def close_letter(database: Database, letter: Letter) -> None:
    await database.execute("DELETE FROM dead_letters WHERE id = $1", letter.id)


async def unpark(database: Database, letter: Letter) -> bool:
    """The record keeps its place and its time."""
    status = await database.execute(
        'UPDATE bus_log SET parked = false WHERE topic = $1 AND "offset" = $2', letter.topic, letter.offset
    )
    return status == "UPDATE 1"


async def take_from_embedded_bus(database: Database, limit: int) -> list[Outgoing]:
    """Unhandled records, with their first time of arrival. A parked one loses its letter, which points into the log."""
    rows = await database.fetch(
        """WITH taken AS (
               DELETE FROM bus_log WHERE (topic, "offset") IN (
                   SELECT topic, "offset" FROM bus_log WHERE topic = ANY($1) ORDER BY topic, "offset" LIMIT $2)
               RETURNING *),
           closed AS (DELETE FROM dead_letters WHERE (topic, "offset") IN (SELECT topic, "offset" FROM taken))
           SELECT * FROM taken ORDER BY topic, "offset" """,
        *(_TO_HANDLE, limit),
    )
    return [
        Outgoing(r["topic"], r["key"], r["value"], f"moved-{r['offset']}", r["trace_id"], received_at=r["received_at"])
        for r in rows
    ]
