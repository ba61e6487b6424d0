"""`notewell mcp`: serves the tools on standard input and output, and runs them on a Notewell over HTTP."""

import asyncio
from typing import Any

from notewell.cli.connection import Server
from notewell.client import AsyncNotewell, NotewellError, ToolResult
from notewell.client.mcp_server import serve_stdio


def bridge(server: Server, chat: dict[str, Any]) -> None:
    """It starts whether or not Notewell is up, since the MCP client may well be started first."""

    async def serve() -> None:
        async with AsyncNotewell(server.address, server.key()) as client:
            bound = client.chat(**chat)

            async def run_tool(name: str, arguments: dict[str, Any]) -> ToolResult:
                try:
                    return await bound.run_tool(name, arguments)
                except NotewellError as error:
                    return ToolResult(text=error.detail, error=error.code)

            await serve_stdio(run_tool)

    asyncio.run(serve())
