"""Makes requests as one caller: encodes them, retries them safely, and reads their errors."""

import json
import random
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Any, Generic, TypeVar
from urllib.parse import quote
from uuid import uuid4

import httpx
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from notewell.client.errors import NotewellError, NotewellUnavailable
from notewell.client.wires import Awaiting, Blocking
from notewell.shared.errors import Code

Wire = TypeVar("Wire", bound=Blocking | Awaiting)
T = TypeVar("T")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 5.0
_CONNECT_SECONDS = 5.0
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def given(**fields: Any) -> dict[str, Any]:
    """What was left out gets the server's default."""
    return {name: value for name, value in fields.items() if value is not None}


def segment(name: object) -> str:
    """Dots are escaped too, or an id of `..` would name another route."""
    return quote(str(name), safe="").replace(".", "%2E")


def parsed(answer: type[T], value: object) -> T:
    return _adapter(answer).validate_python(value)  # type: ignore[no-any-return]


def pause_after(failures: int) -> float:
    return min(_LONGEST_PAUSE, _FIRST_PAUSE * 2.0 ** min(failures, 10)) * random.uniform(0.5, 1)


def _error_in(response: httpx.Response, url: str) -> NotewellError:
    status = response.status_code
    try:
        problem = response.json()
        code, detail = Code(problem["code"]), str(problem["detail"])
    except (ValueError, KeyError, TypeError):
        # A load balancer with nothing behind it, or a wrong address.
        return NotewellUnavailable(Code.UNAVAILABLE, f"{url} answered {status}, and not as Notewell does.", status)
    passing = response.is_server_error or code is Code.RATE_LIMITED
    return (NotewellUnavailable if passing else NotewellError)(code, detail, status)


@dataclass(frozen=True)
class Session(Generic[Wire]):
    wire: Wire
    url: str
    credentials: Callable[[], Awaitable[str]] = field(repr=False)
    timeout: float
    retries: int
    headers: Mapping[str, str] = field(default_factory=dict)

    async def call(self, method: str, path: str, body: object = None, **options: Any) -> Any:
        """The answer's JSON. Options are `params`, `headers`, `files` and `seconds`."""
        response = await self._answer(method, path, body, whole=True, **options)
        try:
            return None if response.status_code == httpx.codes.NO_CONTENT else response.json()
        except ValueError:
            raise _error_in(response, self.url) from None

    async def chunks(self, path: str, **options: Any) -> AsyncGenerator[bytes, None]:
        response = await self._answer("GET", path, None, whole=False, **options)
        try:
            async with aclosing(self.wire.chunks(response)) as chunks:
                async for chunk in chunks:
                    yield chunk
        except httpx.RequestError as error:
            raise NotewellUnavailable(Code.UNAVAILABLE, f"The answer from {self.url} was cut short.") from error
        finally:
            await self.wire.release(response)

    async def _answer(
        self,
        method: str,
        path: str,
        body: object,
        *,
        whole: bool,
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        files: Any = None,
        seconds: float | None = None,
    ) -> httpx.Response:
        """Every try carries the same idempotency key and the same ids, so one whose answer was lost acts once."""
        sent = {"Authorization": f"Bearer {await self.credentials()}", "Idempotency-Key": uuid4().hex}
        sent |= {**self.headers, **(headers or {})} | ({} if body is None else {"Content-Type": "application/json"})
        try:
            encoded = httpx.Headers(sent, encoding="utf-8")
        except UnicodeEncodeError:
            raise NotewellError(Code.INVALID, "A key or an id is not valid Unicode.") from None
        content = None if body is None else json.dumps(body, default=to_jsonable_python)
        deadline = time.monotonic() + (seconds or self.timeout)
        for failures in count():
            left = max(deadline - time.monotonic(), 0.001)
            request = self.wire.http.build_request(
                method,
                self.url + path,
                content=content,
                files=files,
                params=to_jsonable_python(params),
                headers=encoded,
                timeout=httpx.Timeout(left, connect=min(left, _CONNECT_SECONDS)),
            )
            pause = pause_after(failures)
            try:
                response = await self._exchange(request, whole)
                if response.is_success:
                    return response
                if (asked := response.headers.get("retry-after", "")).isdecimal():
                    pause = max(pause, int(asked))
                raise _error_in(response, self.url)
            except NotewellUnavailable:
                if failures >= self.retries or pause > (deadline - time.monotonic()) / 2:
                    raise
            await self.wire.sleep(pause)
        raise AssertionError("unreachable")

    async def _exchange(self, request: httpx.Request, whole: bool) -> httpx.Response:
        try:
            response = await self.wire.open(request)
            if whole or not response.is_success:
                try:
                    await self.wire.read(response)
                finally:
                    await self.wire.release(response)
        except httpx.LocalProtocolError:
            # Its message would quote the header, which may be the key.
            detail = "A key or an id has a line break in it or a space at one end, so it cannot be sent in a header."
            raise NotewellError(Code.INVALID, detail) from None
        except httpx.RequestError as error:
            detail = f"Notewell does not answer at {self.url} ({type(error).__name__})."
            raise NotewellUnavailable(Code.UNAVAILABLE, detail) from error
        return response
