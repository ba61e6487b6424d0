"""Recall's SQL over the past-chat archive."""

from collections.abc import Sequence
from uuid import UUID

from asyncpg import Record

from notewell.shared.audience import Shelves
from notewell.shared.postgres import Database
from notewell.shared.recall_api import ChatRead

_ON_SHELVES = "shelf = ANY($1::uuid[]) AND ($2::text IS NULL OR user_id = $2)"


async def index_rows(database: Database, shelves: Shelves, after: int, most: int) -> list[Record]:
    """The newest first, each as `Columns.of` takes it."""
    return await database.fetch(
        f"""SELECT seq, uuid_send(id), chat_id, turn_id, speaker, date_part('epoch', said_at)::bigint,
                   right(rtrim(text), 1) IN ('?', '？', '؟'), terms
            FROM passages WHERE {_ON_SHELVES} AND seq > $3 ORDER BY seq DESC LIMIT $4""",
        shelves.shelves,
        shelves.only_user_id,
        after,
        most,
    )


async def passages(database: Database, shelves: Shelves, ids: Sequence[UUID]) -> list[Record]:
    return await database.fetch(
        f"""SELECT id, chat_id, chat_title, turn_id, text, said_at
            FROM unnest($3::uuid[]) AS wanted, LATERAL (SELECT * FROM passages WHERE id = wanted OFFSET 0) found
            WHERE {_ON_SHELVES}""",
        shelves.shelves,
        shelves.only_user_id,
        ids,
    )


async def around(database: Database, shelves: Shelves, org_id: str, read: ChatRead, most: int) -> list[Record]:
    """The passages of the turns around one, in order. If there are too many, the nearest."""
    return await database.fetch(
        f"""WITH chat AS (
                SELECT id, seq, turn_id, said_at, min(seq) OVER (PARTITION BY turn_id) AS turn_seq
                FROM passages WHERE {_ON_SHELVES} AND org_id = $3 AND chat_id = $4
            ), numbered AS (
                SELECT id, turn_id, dense_rank() OVER (ORDER BY said_at, turn_seq) AS turn FROM chat
            ), centre AS (
                SELECT max(turn) AS middle FROM numbered WHERE turn_id = $5 OR $5 IS NULL
            ), near AS (
                SELECT turn, passages.* FROM numbered JOIN passages USING (id), centre
                WHERE abs(turn - middle) <= $6 ORDER BY abs(turn - middle), seq LIMIT $7)
            SELECT chat_title, turn_id, role, speaker, text, said_at FROM near ORDER BY turn, seq""",
        shelves.shelves,
        shelves.only_user_id,
        org_id,
        read.chat_id,
        read.turn_id,
        read.around,
        most,
    )
