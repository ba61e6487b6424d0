"""A person's notifications, and the deliveries that failed for good."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from notewell.gateway.call import Call, Calling
from notewell.gateway.routes.browsing import known_id
from notewell.shared.audience import reach
from notewell.shared.errors import Code, Refused
from notewell.shared.events.outbound import Notification
from notewell.shared.fields import Id
from notewell.shared.memory import CommitmentState
from notewell.shared.reading import WITHIN_REACH, reach_arguments

router = APIRouter()
_LAST = 2**53 - 1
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


class Notice(BaseModel):
    id: UUID
    title: str = Notification.model_fields["title"].default
    memory_id: UUID
    text: str
    state: CommitmentState = Field(description="The commitment's state now.")
    due_at: datetime
    at: datetime = Field(description="When the reminder fired.")
    read: bool
    email_failed: bool


class Notices(BaseModel):
    notifications: list[Notice]
    unread: int
    next_cursor: int | None


class FailedDelivery(BaseModel):
    id: UUID = Field(description="The event's id.")
    target: str = Field(description="`email`, or the topic whose webhook it was for.")
    org_id: str | None
    user_id: str | None
    attempts: int
    cause: str
    at: datetime


class FailedDeliveries(BaseModel):
    deliveries: list[FailedDelivery]
    total: int


class Retry(BaseModel, extra="forbid"):
    """Whatever is left out matches all."""

    target: Id | None = None
    id: UUID | None = None


class Retried(BaseModel):
    retried: int


async def _shown_arguments(call: Call) -> tuple[object, ...]:
    situation = await call.person()
    return *reach_arguments(reach(situation)), situation.caller.org_id


@router.get("/notifications", tags=["person"])
async def list_notifications(
    call: Calling,
    unread: bool = False,
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
    cursor: Annotated[int, Query(ge=0, le=_LAST)] = _LAST,
) -> Notices:
    """The latest first. With `unread`, only those not marked read."""
    shown = await _shown_arguments(call)
    rows = await call.pool.fetch(
        f"""SELECT n.id, n.seq, n.due_at, n.at, n.read, m.id AS memory_id, m.text, m.state,
                   {_EMAIL_FAILED} AS email_failed
            FROM {_SHOWN} AND n.seq < $7 AND NOT (n.read AND $8) ORDER BY n.seq DESC LIMIT $9""",
        *(*shown, cursor, unread, limit + 1),
    )
    return Notices(
        notifications=[Notice.model_validate(dict(row)) for row in rows[:limit]],
        unread=await call.pool.fetchval(f"SELECT count(*) FROM {_SHOWN} AND NOT n.read", *shown),
        next_cursor=rows[limit - 1]["seq"] if len(rows) > limit else None,
    )


@router.post("/notifications/read", status_code=204, tags=["person"])
async def mark_all_notifications_read(call: Calling) -> None:
    shown = await _shown_arguments(call)
    await call.pool.execute(
        f"UPDATE notifications SET read = true WHERE id IN (SELECT n.id FROM {_SHOWN} AND NOT n.read)", *shown
    )


@router.post("/notifications/{notification_id}/read", status_code=204, tags=["person"])
async def mark_notification_read(call: Calling, notification_id: str) -> None:
    shown = await _shown_arguments(call)
    if not await call.pool.fetchval(
        f"UPDATE notifications SET read = true WHERE id IN (SELECT n.id FROM {_SHOWN} AND n.id = $7) RETURNING true",
        *(*shown, known_id(notification_id)),
    ):
        raise Refused(Code.NOT_FOUND, "No such notification.")


@router.get("/deliveries/failed", tags=["platform"])
async def list_failed_deliveries(call: Calling) -> FailedDeliveries:
    """The latest 500 e-mails and webhook calls that were given up on. For the operator, with the platform key."""
    _as_operator(call)
    rows = await call.pool.fetch("SELECT * FROM deliveries WHERE state = 'failed' ORDER BY at DESC LIMIT 500")
    total = await call.pool.fetchval("SELECT count(*) FROM deliveries WHERE state = 'failed'")
    return FailedDeliveries(deliveries=[FailedDelivery.model_validate(dict(row)) for row in rows], total=total)


@router.post("/deliveries/retry", tags=["platform"])
async def retry_failed_deliveries(call: Calling, which: Retry) -> Retried:
    """Sends failed deliveries again, under the same ids."""
    _as_operator(call)
    retried = await call.pool.fetchval(
        """WITH retried AS (
               UPDATE deliveries SET state = 'pending', attempts = 0, at = now()
               WHERE state = 'failed' AND target = coalesce($1, target) AND id = coalesce($2, id) RETURNING 1)
           SELECT count(*) FROM retried""",
        which.target,
        which.id,
    )
    return Retried(retried=retried)


def _as_operator(call: Call) -> None:
    call.as_platform()
    if call.identity.caller is not None:
        raise Refused(Code.NOT_FOUND, "This call spans organizations: leave out Notewell-Org and Notewell-User.")
