"""The SQL of a person's notifications, and of deliveries that failed for good."""

from uuid import UUID

from asyncpg import Record

from notewell.shared.audience import reach
from notewell.shared.postgres import Database
from notewell.shared.reading import WITHIN_REACH, reach_arguments
from notewell.shared.situation import Situation

_EMAIL_FAILED = "EXISTS (SELECT FROM deliveries d WHERE (d.target, d.id, d.state) = ('email', n.id, 'failed'))"
# An edit makes a new memory, and from then on that is the one to show and to close.
_AS_IT_STANDS = """coalesce((
    WITH RECURSIVE line AS (
        SELECT id, replaced_by, state FROM memories WHERE id = n.memory_id
        UNION SELECT e.id, e.replaced_by, e.state FROM memories e JOIN line ON e.id = line.replaced_by)
    SELECT id FROM line WHERE replaced_by IS NULL AND state IS NOT NULL
), n.memory_id)"""
# An e-mail that could not be sent shows here instead, so that the reminder is not lost.
# The limit keeps the planner from following the edits anew for each memory within reach.
_SHOWN = f"""
    notifications n, LATERAL (SELECT * FROM memories WHERE id = {_AS_IT_STANDS} LIMIT 1) m
    WHERE n.org_id = $6 AND n.user_id = $3 AND {WITHIN_REACH}
    AND m.status IN ('kept', 'superseded') AND (n.in_app OR {_EMAIL_FAILED})
"""


def _shown_to(viewer: Situation) -> tuple[object, ...]:
    return *reach_arguments(reach(viewer)), viewer.caller.org_id


async def latest(database: Database, viewer: Situation, before: int, limit: int, *, unread: bool) -> list[Record]:
    return await database.fetch(
        f"""SELECT n.id, n.seq, n.due_at, n.at, n.read, m.id AS memory_id, m.text, m.state,
                   {_EMAIL_FAILED} AS email_failed
            FROM {_SHOWN} AND n.seq < $7 AND NOT (n.read AND $8) ORDER BY n.seq DESC LIMIT $9""",
        *(*_shown_to(viewer), before, unread, limit),
    )


async def count_unread(database: Database, viewer: Situation) -> int:
    return int(await database.fetchval(f"SELECT count(*) FROM {_SHOWN} AND NOT n.read", *_shown_to(viewer)))


async def mark_read(database: Database, viewer: Situation, notification_id: UUID | None = None) -> bool:
    """Without an id, all of them. Says whether there was any to mark."""
    which, ids = ("n.id = $7", [notification_id]) if notification_id else ("NOT n.read", [])
    status = await database.execute(
        f"UPDATE notifications SET read = true WHERE id IN (SELECT n.id FROM {_SHOWN} AND {which})",
        *(*_shown_to(viewer), *ids),
    )
    return status != "UPDATE 0"


async def failed_deliveries(database: Database) -> tuple[list[Record], int]:
    """The latest, and how many there are."""
    rows = await database.fetch("SELECT * FROM deliveries WHERE state = 'failed' ORDER BY at DESC LIMIT 500")
    return rows, await database.fetchval("SELECT count(*) FROM deliveries WHERE state = 'failed'")


async def retry_deliveries(database: Database, target: str | None, delivery_id: UUID | None) -> int:
    status = await database.execute(
        """UPDATE deliveries SET state = 'pending', attempts = 0, at = now()
           WHERE state = 'failed' AND target = coalesce($1, target) AND id = coalesce($2, id)""",
        *(target, delivery_id),
    )
    return int(status.removeprefix("UPDATE "))
