"""A route for the calls that a chat waits on. FastAPI's general handling would be a tenth of a search."""

from collections.abc import Callable, Coroutine
from typing import Any, get_type_hints

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from notewell.gateway.call import call_for


class QuickRoute(APIRoute):
    """For an endpoint that takes a `call` and a body named `request`, and gives a model."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        general = super().get_route_handler()
        model: type[BaseModel] = get_type_hints(self.endpoint)["request"]

        async def handle(request: Request) -> Response:
            try:
                body = model.model_validate_json(await request.body())
            except ValidationError:
                # So that a bad body is answered as on every other route.
                return await general(request)
            return Response(to_json(await self.endpoint(await call_for(request), body)), media_type="application/json")

        return handle
