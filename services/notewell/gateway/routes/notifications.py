"""A person's notifications, and the deliveries that failed for good."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from notewell.gateway import notification_store as store
from notewell.gateway.call import Call, Calling
from notewell.gateway.routes.browsing import known_id
from notewell.shared.errors import Code, Refused
from notewell.shared.events.outbound import Notification
from notewell.shared.fields import Id
from notewell.shared.memory import CommitmentState

router = APIRouter()
_LAST = 2**53 - 1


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


@router.get("/notifications", tags=["person"])
async def list_notifications(
    call: Calling,
    unread: bool = False,
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
    cursor: Annotated[int, Query(ge=0, le=_LAST)] = _LAST,
) -> Notices:
    """The latest first. With `unread`, only those not marked read."""
    viewer = await call.person()
    rows = await store.latest(call.pool, viewer, cursor, limit + 1, unread=unread)
    return Notices(
        notifications=[Notice.model_validate(dict(row)) for row in rows[:limit]],
        unread=await store.count_unread(call.pool, viewer),
        next_cursor=rows[limit - 1]["seq"] if len(rows) > limit else None,
    )


@router.post("/notifications/read", status_code=204, tags=["person"])
async def mark_all_notifications_read(call: Calling) -> None:
    await store.mark_read(call.pool, await call.person())


@router.post("/notifications/{notification_id}/read", status_code=204, tags=["person"])
async def mark_notification_read(call: Calling, notification_id: str) -> None:
    if not await store.mark_read(call.pool, await call.person(), known_id(notification_id)):
        raise Refused(Code.NOT_FOUND, "No such notification.")


@router.get("/deliveries/failed", tags=["platform"])
async def list_failed_deliveries(call: Calling) -> FailedDeliveries:
    """The latest 500 e-mails and webhook calls that were given up on. For the operator, with the platform key."""
    _as_operator(call)
    rows, total = await store.failed_deliveries(call.pool)
    return FailedDeliveries(deliveries=[FailedDelivery.model_validate(dict(row)) for row in rows], total=total)


@router.post("/deliveries/retry", tags=["platform"])
async def retry_failed_deliveries(call: Calling, which: Retry) -> Retried:
    """Sends failed deliveries again, under the same ids."""
    _as_operator(call)
    return Retried(retried=await store.retry_deliveries(call.pool, which.target, which.id))


def _as_operator(call: Call) -> None:
    call.as_platform()
    if call.identity.caller is not None:
        raise Refused(Code.NOT_FOUND, "This call spans organizations: leave out Notewell-Org and Notewell-User.")
