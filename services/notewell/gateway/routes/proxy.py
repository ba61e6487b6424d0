"""The OpenAI-compatible proxy."""

import json
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import httpx
from fastapi import APIRouter, Request, Response

from notewell.gateway import chat_headers
from notewell.gateway.call import Call, Calling
from notewell.gateway.proxying.app import Proxy
from notewell.gateway.proxying.conversation import new_turn, with_context
from notewell.gateway.proxying.relay import relayed
from notewell.gateway.proxying.reply import Reply
from notewell.shared.errors import Code, Refused
from notewell.shared.events.inbound import Message, Turn
from notewell.shared.ids import derived
from notewell.shared.problems import problem

router = APIRouter(tags=["assistant"])

_MESSAGES = {"type": "array", "items": {"type": "object"}}
_BODY = {"type": "object", "required": ["messages"], "properties": {"messages": _MESSAGES}}
_DESCRIBED = {
    "parameters": chat_headers.PARAMETERS,
    "requestBody": {"required": True, "content": {"application/json": {"schema": _BODY}}},
}
_ANSWER = {"description": "The upstream's answer", "content": {"application/json": {}, "text/event-stream": {}}}


def _proxy_for(call: Call, request: Request) -> Proxy:
    call.as_platform()
    proxy: Proxy | None = request.app.state.proxy
    if proxy is None:
        raise Refused(Code.NOT_FOUND, "The proxy is off. Start Notewell with NOTEWELL_PROXY_UPSTREAM_URL set.")
    return proxy


def _completion_in(body: bytes) -> dict[str, Any]:
    try:
        completion = json.loads(body)
    except (ValueError, RecursionError):
        raise Refused(Code.INVALID, "The body is not valid JSON, or is nested too deeply.") from None
    match completion:
        case {"messages": list(messages)} if all(isinstance(message, dict) for message in messages):
            return dict(completion)
    raise Refused(Code.INVALID, "messages: a chat completion needs a list of messages.")


async def _forwarded(
    proxy: Proxy, request: Request, path: str, body: bytes = b"", when_over: Callable[[Reply], None] = lambda _: None
) -> Response:
    try:
        return await relayed(await proxy.upstream.open(request.method, path, request.headers, body), when_over)
    except httpx.RequestError as error:
        status = HTTPStatus.GATEWAY_TIMEOUT if isinstance(error, httpx.TimeoutException) else HTTPStatus.BAD_GATEWAY
        return problem(Code.UNAVAILABLE, f"The proxy's upstream does not answer ({type(error).__name__}).", status)


@router.post("/chat/completions", response_class=Response, responses={200: _ANSWER}, openapi_extra=_DESCRIBED)
async def proxy_chat_completion(call: Calling, request: Request) -> Response:
    """Adds context, passes the upstream's answer through, and publishes the new turn once the reply has ended."""
    proxy, place = _proxy_for(call, request), chat_headers.place_of(call, request)
    completion = _completion_in(body := await request.body())
    caller, new, at = call.in_chat(place.chat), new_turn(completion["messages"]), datetime.now(UTC)
    repeatable = call.idempotency_key and derived("proxied", caller.user_id, place.chat.id, call.idempotency_key)
    turn_id = place.turn_id or str(repeatable or uuid4())

    context = await proxy.memory.context(caller, place.chat, new.said)
    if context and context.text:
        body = json.dumps(completion | {"messages": with_context(completion["messages"], context.text)}).encode()

    def publish(reply: Reply) -> None:
        if new.said and reply.ends_the_turn:
            messages = [*new.messages, Message(role="assistant", content=reply.text)]
            about = {"org_id": place.org_id, "user": place.user, "chat": place.chat, "replaces": place.replaces}
            turn = partial(Turn, id=turn_id, at=at, messages=messages, earlier=new.earlier, **about)
            proxy.memory.publish(turn, call.trace_id)

    response = await _forwarded(proxy, request, "/chat/completions", body, publish)
    response.headers["Notewell-Turn"] = quote(turn_id, safe="")
    response.headers["Notewell-Memory"] = "unavailable" if context is None else "added" if context.text else "none"
    response.headers["Notewell-Steps"] = json.dumps([step.label for step in context.steps] if context else [])
    return response


@router.get("/models", response_class=Response, responses={200: _ANSWER})
async def proxy_models(call: Calling, request: Request) -> Response:
    """The upstream's models, which chat interfaces ask for first."""
    return await _forwarded(_proxy_for(call, request), request, "/models")
