"""Hands the upstream's answer to the client as it arrives."""

import json
from collections.abc import AsyncIterator, Callable

import httpx
from fastapi import Response
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from notewell.gateway.proxying.reply import Reply
from notewell.gateway.proxying.upstream import passed_on

_BROKE_OFF = {"error": {"message": "The upstream broke off its answer.", "type": "upstream_error", "code": None}}


class _Stream(StreamingResponse):
    def __init__(self, answer: httpx.Response, when_over: Callable[[Reply], None]) -> None:
        self._answer, self._when_over, self._reply = answer, when_over, Reply()
        super().__init__(self._chunks(), answer.status_code, {"X-Accel-Buffering": "no"})

    async def _chunks(self) -> AsyncIterator[bytes]:
        try:
            async for chunk in self._answer.aiter_bytes():
                self._reply.hear_chunk(chunk)
                yield chunk
        except httpx.RequestError:
            self._reply.has_failed = True
            # Simply ending the stream would pass half an answer off as a whole one.
            yield b"\n\ndata: %s\n\n" % json.dumps(_BROKE_OFF).encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            # Also when the person stops the reply: what they said stays in their chat, and the model stops too.
            self._when_over(self._reply)
            await self._answer.aclose()


async def relayed(answer: httpx.Response, when_over: Callable[[Reply], None]) -> Response:
    """`when_over` is given a successful answer's reply."""
    response: Response
    if answer.is_success and answer.headers.get("content-type", "").startswith("text/event-stream"):
        response = _Stream(answer, when_over)
    else:
        try:
            response = Response(await answer.aread(), answer.status_code)
        finally:
            await answer.aclose()
        if answer.is_success:
            reply = Reply()
            reply.hear(answer.content)
            when_over(reply)
    response.raw_headers += passed_on(answer)
    return response
