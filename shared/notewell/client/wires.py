"""The only part of the SDK that differs between blocking and async use."""

import asyncio
import time
from collections.abc import AsyncGenerator
from typing import Any

import httpx


class Blocking:
    """Its coroutines never suspend, so code that awaits nothing else runs to its end without an event loop."""

    def __init__(self, **options: Any) -> None:
        self.http = httpx.Client(**options)

    async def open(self, request: httpx.Request) -> httpx.Response:
        return self.http.send(request, stream=True)

    async def read(self, response: httpx.Response) -> bytes:
        return response.read()

    async def chunks(self, response: httpx.Response) -> AsyncGenerator[bytes, None]:
        for chunk in response.iter_bytes():
            yield chunk

    async def release(self, response: httpx.Response) -> None:
        response.close()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class Awaiting:
    def __init__(self, **options: Any) -> None:
        self.http = httpx.AsyncClient(**options)

    async def open(self, request: httpx.Request) -> httpx.Response:
        return await self.http.send(request, stream=True)

    async def read(self, response: httpx.Response) -> bytes:
        return await response.aread()

    async def chunks(self, response: httpx.Response) -> AsyncGenerator[bytes, None]:
        async for chunk in response.aiter_bytes():
            yield chunk

    async def release(self, response: httpx.Response) -> None:
        await response.aclose()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
