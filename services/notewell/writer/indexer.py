"""Brings the vector index in line with Postgres for the points in the backlog."""

from notewell.shared import metrics
from notewell.shared.postgres import Pool, transaction
from notewell.shared.text.passages import gist
from notewell.shared.vectors.base import Point
from notewell.shared.vectors.index import Index

_BATCH = 256
_INDEXER_LOCK = 0x696E6478


async def drain(pool: Pool, index: Index) -> bool:
    """One replica at a time, so that a late upsert cannot undo another's delete."""
    metrics.INDEX_BACKLOG.set(behind := await pool.fetchval("SELECT count(*) FROM index_backlog"))
    if not behind:
        return False
    async with transaction(pool) as connection:
        if not await connection.fetchval("SELECT pg_try_advisory_xact_lock($1)", _INDEXER_LOCK):
            return False
        taken = await connection.fetch(
            """DELETE FROM index_backlog WHERE seq = ANY(ARRAY(SELECT seq FROM index_backlog ORDER BY seq LIMIT $1))
               RETURNING id""",
            _BATCH,
        )
        ids = {row[0] for row in taken}
        rows = await connection.fetch(
            """SELECT id, space, text, 'user' FROM memories WHERE id = ANY($1)
               UNION ALL SELECT id, shelf, text, role FROM passages WHERE id = ANY($1) AND shelf IS NOT NULL""",
            ids,
        )
        if gone := ids - {row[0] for row in rows}:
            await index.store.delete(list(gone))
        if rows:
            vectors, _ = await index.embed([gist(row[3], row[2]) for row in rows])
            await index.store.upsert([Point(row[0], row[1], v) for row, v in zip(rows, vectors, strict=True)])
    return True
