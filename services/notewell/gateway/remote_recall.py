"""Reaches the recall service when it runs as its own process."""

from typing import Any, TypeVar, cast, get_type_hints

import httpx
from pydantic import BaseModel

from notewell.shared.caller import Caller
from notewell.shared.errors import Refused, Unavailable
from notewell.shared.problems import Problem
from notewell.shared.recall_api import Recall
from notewell.shared.runtime import Runtime

_DEADLINE_SECONDS = 5
R = TypeVar("R", bound=BaseModel)


class _Remote:
    """Has each method of `Recall`, as a call to the route of the same name."""

    def __init__(self, client: httpx.AsyncClient) -> None:
        self._client = client

    def __getattr__(self, name: str) -> Any:
        answer: type[BaseModel] = get_type_hints(getattr(Recall, name))["return"]

        async def method(caller: Caller, request: BaseModel) -> BaseModel:
            return await self._call(name, caller, request, answer)

        setattr(self, name, method)
        return method

    async def _call(self, name: str, caller: Caller, request: BaseModel, answer: type[R]) -> R:
        body = f'{{"caller":{caller.model_dump_json()},"request":{request.model_dump_json()}}}'
        try:
            response = await self._client.post(f"/recall/{name}", content=body)
        except httpx.TransportError as error:
            raise Unavailable("the recall service") from error
        if response.is_server_error:
            raise Unavailable("the recall service")
        if response.is_error:
            problem = Problem.model_validate_json(response.content)
            raise Refused(problem.code, problem.detail)
        return answer.model_validate_json(response.content)


async def connect(runtime: Runtime) -> Recall:
    config = runtime.config
    headers = {"Authorization": f"Bearer {config.platform_keys[0]}", "Content-Type": "application/json"}
    client = httpx.AsyncClient(base_url=config.recall_url, headers=headers, timeout=_DEADLINE_SECONDS, trust_env=False)
    return cast(Recall, _Remote(await runtime.stack.enter_async_context(client)))
