"""The agent tools over MCP's streamable HTTP. It keeps no sessions, so any replica can take any request."""

import asyncio
from functools import partial
from importlib import import_module
from typing import Any

from fastapi import FastAPI, Request
from starlette.types import Receive, Scope, Send

from notewell.client.tools import UNAVAILABLE, ToolResult
from notewell.gateway import tool_calls
from notewell.gateway.call import call_for
from notewell.gateway.chat_headers import place_of
from notewell.shared.errors import Refused, Unavailable
from notewell.shared.postgres import PASSING_FAULTS


async def _run(request: Request, name: str, arguments: dict[str, Any]) -> ToolResult:
    """Wrong headers are told in the result too, since MCP clients hide the body of an HTTP error."""
    call = await call_for(request)
    try:
        return await tool_calls.run(call, place_of(call, request).chat, name, arguments)
    except Refused as refused:
        return ToolResult(text=refused.detail, error=refused.code)
    except (Unavailable, *PASSING_FAULTS):
        return UNAVAILABLE


class _Endpoint:
    def __init__(self) -> None:
        self._loaded = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._loaded:
            # Half a second, which neither startup nor other requests should wait for.
            await asyncio.to_thread(import_module, "notewell.client.mcp_server")
            self._loaded = True
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        from notewell.client.mcp_server import mcp_server

        # A server of its own for each request, so that one caller's binding cannot serve another.
        server = mcp_server(partial(_run, Request(scope)))
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)


def mount(app: FastAPI) -> None:
    app.add_route("/mcp", _Endpoint(), name="mcp", include_in_schema=False)  # type: ignore[arg-type]
