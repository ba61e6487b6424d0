"""The SQL for reminders and the notifications that they become."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from notewell.reminder.addressing import Commitment
from notewell.shared.events.outbound import Notification
from notewell.shared.postgres import Connection, Database

_COMMITMENT = """
    m.id, m.org_id, m.scope, m.owner_id, m.assignee_id, m.author_id, m.workspace_id, m.narrowed_to, m.due_at,
    (SELECT id FROM directory WHERE (org_id, kind, id) = (m.org_id, 'project', m.project_id)
     AND data ->> 'mode' = 'project_only')
"""
_NEWLY_DUE = "recheck_at IS NULL ORDER BY fire_at"
_WOKEN = "recheck_at <= now() ORDER BY recheck_at"


async def take_due(connection: Connection, limit: int, *, woken: bool) -> dict[UUID, Commitment]:
    """By reminder id, locked until the transaction ends. One that the writer is changing is left for the next poll."""
    rows = await connection.fetch(
        f"""SELECT r.id, c.*
            FROM (SELECT id, memory_id FROM reminders WHERE fire_at <= now() AND {_WOKEN if woken else _NEWLY_DUE}
                  LIMIT $1 FOR UPDATE SKIP LOCKED) r,
                 LATERAL (SELECT {_COMMITMENT} FROM memories m WHERE m.id = r.memory_id FOR SHARE SKIP LOCKED) c""",
        limit,
    )
    return {row[0]: Commitment(*row[1:]) for row in rows}


async def hold(connection: Connection, holders: Mapping[Commitment, str]) -> None:
    """A switch turned during this transaction cannot see a new hold, so each is looked at a second time."""
    if holders:
        await connection.execute(
            """UPDATE reminders r SET held_in = h.org_id, held_by = h.holder,
                   recheck_at = CASE WHEN r.held_by = h.holder THEN 'infinity' ELSE now() + interval '5 seconds' END
               FROM unnest($1::uuid[], $2::text[], $3::text[]) AS h (memory_id, org_id, holder)
               WHERE r.memory_id = ANY($1) AND r.memory_id = h.memory_id""",
            [commitment.memory_id for commitment in holders],
            [commitment.org_id for commitment in holders],
            list(holders.values()),
        )


async def end(connection: Connection, memory_ids: Sequence[UUID]) -> None:
    await connection.execute("DELETE FROM reminders WHERE memory_id = ANY($1)", memory_ids)


async def add_notifications(connection: Connection, notifications: Sequence[Notification]) -> None:
    await connection.execute(
        """INSERT INTO notifications (id, org_id, user_id, memory_id, due_at, in_app)
           SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[], $4::uuid[], $5::timestamptz[], $6::bool[])
           ON CONFLICT DO NOTHING""",
        [n.id for n in notifications],
        [n.org_id for n in notifications],
        [n.recipient_id for n in notifications],
        [n.memory_id for n in notifications],
        [n.due_at for n in notifications],
        ["in_app" in n.channels for n in notifications],
    )


async def still_due(database: Database, notification: Notification) -> tuple[Commitment, str] | None:
    """The commitment and its words as they now stand, through any edits, unless it was closed, moved or removed."""
    row = await database.fetchrow(
        f"""WITH RECURSIVE line (id) AS (
                SELECT $1::uuid UNION SELECT e.replaced_by FROM memories e JOIN line ON e.id = line.id)
            SELECT m.text, {_COMMITMENT} FROM memories m
            WHERE m.id = ANY(ARRAY(SELECT id FROM line))
              AND m.status = 'kept' AND m.state = 'open' AND m.due_at = $2""",
        notification.memory_id,
        notification.due_at,
    )
    return (Commitment(*row[1:]), row[0]) if row else None
