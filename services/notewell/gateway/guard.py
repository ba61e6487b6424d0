"""What every request passes first: authentication, the size limit, and timing."""

import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from notewell.gateway.identity import Authenticator
from notewell.shared import metrics
from notewell.shared.errors import Code, Refused, Unavailable
from notewell.shared.postgres import PASSING_FAULTS
from notewell.shared.problems import problem_for

LARGEST_BODY = 32 * 1024 * 1024
# An upload is streamed to storage, so it can be far larger.
LARGEST_UPLOAD = 8 * 1024 * 1024 * 1024
# Everything under these paths needs credentials, so no route can be added there without them.
PROTECTED = ("/v1/", "/mcp")
# What `curl -d` sends when it is not told otherwise.
_MEANT_AS_JSON = (None, b"application/x-www-form-urlencoded")


def _too_large(limit: int) -> Refused:
    return Refused(Code.TOO_LARGE, f"The body is over the limit of {limit // 2**20} MiB.")


def _limited(receive: Receive, limit: int) -> Receive:
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise _too_large(limit)
        return message

    return receive_within_limit


class Guard:
    def __init__(self, app: ASGIApp, authenticator: Authenticator) -> None:
        self._app, self._authenticator = app, authenticator

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith(PROTECTED):
            return await self._app(scope, receive, send)
        started, headers = time.perf_counter(), dict(scope["headers"])
        is_upload = scope["path"] == "/v1/imports" and not headers.get(b"content-type", b"").startswith(
            b"application/json"
        )
        limit = LARGEST_UPLOAD if is_upload else LARGEST_BODY

        async def send_timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "name", "none")
                metrics.REQUESTS.labels(route, message["status"]).observe(time.perf_counter() - started)
            await send(message)

        try:
            scope["identity"] = await self._authenticator.identify(headers)
            if int(headers.get(b"content-length", 0)) > limit:
                raise _too_large(limit)
        except (Refused, Unavailable, *PASSING_FAULTS) as error:
            return await problem_for(error)(scope, receive, send_timed)
        if headers.get(b"content-type") in _MEANT_AS_JSON and not is_upload:
            scope["headers"] = list((headers | {b"content-type": b"application/json"}).items())
        await self._app(scope, _limited(receive, limit), send_timed)
