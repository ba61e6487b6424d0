"""Deletes what has outlived its use, so that nothing grows without bound."""

from datetime import timedelta

from notewell.shared.events.topics import TOPICS
from notewell.shared.postgres import Pool

_BATCH = 5000
_OUTBOUND = ", ".join(f"'{topic.name}'" for topic in TOPICS if topic.direction == "out")
# Table, its time column (with any further condition before it), and how long rows stay.
RETENTION = (
    # Far longer than any topic's retention, so that no replay can outlive its claim.
    ("inbox", "at", timedelta(days=400)),
    ("receipts", "at", timedelta(days=30)),
    ("feed", "at", timedelta(days=7)),
    ("approvals", "created_at", timedelta(days=1)),
    ("parcels", "at", timedelta(days=3)),
    ("dead_letters", "at", timedelta(days=7)),
    ("audit_log", "at", timedelta(days=730)),
    ("bus_log", "parked AND received_at", timedelta(days=3)),
    ("bus_log", f"topic IN ({_OUTBOUND}) AND received_at", timedelta(minutes=1)),
)


async def prune(pool: Pool) -> bool:
    more = False
    for table, column, kept_for in RETENTION:
        deleted = await pool.execute(
            f"""DELETE FROM {table} WHERE ctid = ANY(ARRAY(
                    SELECT ctid FROM {table} WHERE {column} < now() - $1::interval LIMIT {_BATCH}))""",
            kept_for,
        )
        more |= deleted == f"DELETE {_BATCH}"
    return more
