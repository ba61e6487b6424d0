"""Reaches the recall service when it runs as its own process."""

from http import HTTPStatus
from typing import Any, TypeVar, cast, get_type_hints

import aiohttp
from pydantic import BaseModel

from notewell.shared.caller import Caller
from notewell.shared.errors import Refused, Unavailable
from notewell.shared.problems import Problem
from notewell.shared.recall_api import Recall
from notewell.shared.runtime import Runtime

# Beyond recall's own deadline, so that its answer has time to arrive.
_MARGIN_SECONDS = 1
R = TypeVar("R", bound=BaseModel)


class _Remote:
    """Has each method of `Recall`, as a call to the route of the same name."""

    def __init__(self, session: aiohttp.ClientSession, url: str) -> None:
        self._session, self._url = session, url.rstrip("/")

    def __getattr__(self, name: str) -> Any:
        answer: type[BaseModel] = get_type_hints(getattr(Recall, name))["return"]

        async def method(caller: Caller, request: BaseModel) -> BaseModel:
            return await self._call(name, caller, request, answer)

        setattr(self, name, method)
        return method

    async def _call(self, name: str, caller: Caller, request: BaseModel, answer: type[R]) -> R:
        body = f'{{"caller":{caller.model_dump_json()},"request":{request.model_dump_json()}}}'
        try:
            async with self._session.post(f"{self._url}/recall/{name}", data=body.encode()) as response:
                content = await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unavailable("the recall service") from error
        if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise Unavailable("the recall service")
        if not response.ok:
            problem = Problem.model_validate_json(content)
            raise Refused(problem.code, problem.detail)
        return answer.model_validate_json(content)


async def connect(runtime: Runtime) -> Recall:
    config = runtime.config
    headers = {"Authorization": f"Bearer {config.platform_keys[0]}", "Content-Type": "application/json"}
    deadline = aiohttp.ClientTimeout(config.read_seconds + _MARGIN_SECONDS)
    # Not httpx, whose own work for each call takes about as long as a search.
    session = aiohttp.ClientSession(headers=headers, timeout=deadline)
    return cast(Recall, _Remote(await runtime.stack.enter_async_context(session), config.recall_url))
