"""Deletes what has outlived its use, so that nothing grows without bound."""

from collections.abc import Iterable
from datetime import timedelta

from notewell.shared.postgres import Pool

_BATCH = 5000
# A table, its time column (after any further condition), and how long its rows stay.
Retention = tuple[str, str, timedelta]


async def prune(pool: Pool, retentions: Iterable[Retention]) -> bool:
    more = False
    for table, column, kept_for in retentions:
        deleted = await pool.execute(
            f"""DELETE FROM {table} WHERE ctid = ANY(ARRAY(
                    SELECT ctid FROM {table} WHERE {column} < now() - $1::interval LIMIT {_BATCH}))""",
            kept_for,
        )
        more |= deleted == f"DELETE {_BATCH}"
    return more
