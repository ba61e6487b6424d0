"""Serves `Recall` to the gateway, which has established who is calling and proves itself with the platform key."""

import hmac
from collections.abc import Awaitable, Callable
from typing import get_type_hints

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, create_model

from notewell.shared.caller import Caller
from notewell.shared.errors import Code, Refused
from notewell.shared.recall_api import Recall


def _endpoint(recall: Recall, name: str, keys: list[bytes]) -> Callable[[Request], Awaitable[Response]]:
    asking = create_model("Asking", caller=Caller, request=get_type_hints(getattr(Recall, name))["request"])
    method: Callable[..., Awaitable[BaseModel]] = getattr(recall, name)

    async def endpoint(request: Request) -> Response:
        presented = request.headers.get("authorization", "").encode("latin-1")
        if not any(hmac.compare_digest(presented, key) for key in keys):
            raise Refused(Code.UNAUTHENTICATED, "The gateway and the recall service have different platform keys.")
        answer = await method(*dict(asking.model_validate_json(await request.body())).values())
        return Response(answer.model_dump_json(), media_type="application/json")

    return endpoint


def routes_for(recall: Recall, platform_keys: list[str]) -> APIRouter:
    router, keys = APIRouter(), [f"Bearer {key}".encode() for key in platform_keys]
    for name in (name for name in vars(Recall) if not name.startswith("_")):
        router.add_route(f"/recall/{name}", _endpoint(recall, name, keys), ["POST"])
    return router
