"""Server-sent events: what changed in the memory that a person may see, and their notifications."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Header
from fastapi.responses import StreamingResponse

from notewell.gateway import store
from notewell.gateway.call import Call, Calling
from notewell.shared import directory
from notewell.shared.audience import reach
from notewell.shared.situation import Situation
from notewell.shared.steps import label

router = APIRouter(tags=["person"])
_KEEP_ALIVE_SECONDS = 15
_BATCH = 200


def _frame(row: Any, viewer_id: str | None) -> bytes:
    body = row["body"]
    if row["type"] == "memory-changed":
        body["label"] = label(body["type"], row["title"])
        if row["actor_id"] != viewer_id:
            # A colleague may have said it in a private chat.
            body["chat_id"] = body["turn_id"] = None
    return b"id: %d\nevent: %s\ndata: %s\n\n" % (row["id"], row["type"].encode(), orjson.dumps(body))


async def _stream(call: Call, situation: Situation, position: int) -> AsyncIterator[bytes]:
    """Access is looked up again at each wake, and the stream ends with its token, so that leaving ends it at once."""
    runtime, caller = call.gateway.runtime, situation.caller
    yield b"retry: 1000\nid: %d\n\n" % position
    while not runtime.stopping.is_set() and (caller.expires_at is None or caller.expires_at.timestamp() > time.time()):
        with call.gateway.door.listener.waiting_for(reach(situation).spaces) as waiter:
            if (situation := await directory.situation(call.pool, caller)).is_revoked:
                return
            if rows := await store.feed_after(call.pool, reach(situation), position, _BATCH):
                position = rows[-1]["id"]
                yield b"".join(_frame(row, caller.user_id) for row in rows)
            if len(rows) < _BATCH:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_KEEP_ALIVE_SECONDS):
                        await waiter.woken.wait()
                if not waiter.woken.is_set():
                    yield b": keep-alive\n\n"


@router.get("/events", response_class=StreamingResponse, responses={200: {"content": {"text/event-stream": {}}}})
async def stream_events(
    call: Calling, last_event_id: Annotated[int | None, Header(ge=0, lt=2**53)] = None
) -> StreamingResponse:
    """`memory-changed` and `notification` events from now on, or from after `Last-Event-ID`."""
    situation = await call.person()
    if last_event_id is None:
        last_event_id = await store.end_of_feed(call.pool)
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(_stream(call, situation, last_event_id), media_type="text/event-stream", headers=headers)
