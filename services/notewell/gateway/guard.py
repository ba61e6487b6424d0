"""What every request passes first: authentication, the limits, and timing."""

import time
from contextlib import ExitStack

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from notewell.gateway.identity import Authenticator, Identity
from notewell.gateway.limits import Capacity, LimitsConfig, Rate
from notewell.shared import metrics
from notewell.shared.errors import Code, Refused, Unavailable
from notewell.shared.postgres import PASSING_FAULTS
from notewell.shared.problems import problem_for

LARGEST_BODY = 32 * 2**20
# An upload is streamed to storage, so it can be far larger.
LARGEST_UPLOAD = 8 * 2**30
# Parsed, a body of nothing but empty objects takes thirty times its size.
MOST_JSON_ITEMS = 1_000_000
# Everything under these paths needs credentials, so no route can be added there without them.
PROTECTED = ("/v1/", "/mcp")
_UPLOADS = "/v1/imports"
# Bodies up to this size are not counted against the memory for bodies, so large ones cannot crowd them out.
_SMALL_BODY = 2**16
# What `curl -d` sends when it is not told otherwise.
_MEANT_AS_JSON = (None, b"application/x-www-form-urlencoded")


def _too_large(limit: int) -> Refused:
    return Refused(Code.TOO_LARGE, f"The body is over the limit of {limit // 2**20} MiB.")


class Guard:
    def __init__(self, app: ASGIApp, authenticator: Authenticator) -> None:
        self._app, self._authenticator, limits = app, authenticator, LimitsConfig.load()
        self._rate = Rate(limits.org_requests_per_second, "requests")
        self._open = Capacity(limits.org_open_requests, "This organization has too many requests open.")
        self._bodies = Capacity(limits.body_megabytes_in_memory * 2**20, "Too many large bodies are being read.")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith(PROTECTED):
            return await self._app(scope, receive, send)
        started, headers, is_upload = time.perf_counter(), dict(scope["headers"]), scope["path"] == _UPLOADS
        with ExitStack() as until_answered:

            async def send_timed(message: Message) -> None:
                if message["type"] == "http.response.start":
                    # A stream that stays open is not work in hand.
                    until_answered.close()
                    route = getattr(scope.get("route"), "name", "none")
                    metrics.REQUESTS.labels(route, message["status"]).observe(time.perf_counter() - started)
                await send(message)

            try:
                scope["identity"] = identity = await self._authenticator.identify(headers)
                self._admit(identity, until_answered)
                if int(headers.get(b"content-length", 0)) > (limit := LARGEST_UPLOAD if is_upload else LARGEST_BODY):
                    raise _too_large(limit)
            except (Refused, Unavailable, *PASSING_FAULTS) as error:
                return await problem_for(error)(scope, receive, send_timed)
            if headers.get(b"content-type") in _MEANT_AS_JSON and not is_upload:
                scope["headers"] = list((headers | {b"content-type": b"application/json"}).items())
            await self._app(scope, self._limited(receive, is_upload, until_answered), send_timed)

    def _admit(self, identity: Identity, held: ExitStack) -> None:
        """Turns name their organization in the body, and are limited once it is read."""
        if identity.caller:
            self._rate.take(identity.caller.org_id, time.monotonic())
            held.enter_context(self._open.one(identity.caller.org_id))

    def _limited(self, receive: Receive, is_upload: bool, held: ExitStack) -> Receive:
        size = items = 0

        async def receive_within_limits() -> Message:
            nonlocal size, items
            message = await receive()
            size += len(chunk := message.get("body", b""))
            if size > (limit := LARGEST_UPLOAD if is_upload else LARGEST_BODY):
                raise _too_large(limit)
            if size > _SMALL_BODY and not is_upload:
                self._bodies.take("", len(chunk))
                held.callback(self._bodies.give_back, "", len(chunk))
                if (items := items + chunk.count(b",") + chunk.count(b"[")) > MOST_JSON_ITEMS:
                    raise Refused(Code.TOO_LARGE, f"The body has over {MOST_JSON_ITEMS:,} commas and brackets.")
            return message

        return receive_within_limits
