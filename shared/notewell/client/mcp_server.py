"""The agent tools as an MCP server, for any transport."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel.server import Server
from mcp.server.stdio import stdio_server

from notewell.client.tools import TOOLS, ToolResult

RunTool = Callable[[str, dict[str, Any]], Awaitable[ToolResult]]

_VERSION = version("notewell")
_INSTRUCTIONS = (
    "Long-term memory for the person you are working with. Search it when their role, preferences or earlier work "
    "could change your answer, and save what will still matter in later chats."
)
_LISTED = [
    types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.parameters,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "reads", destructive_hint=tool.effect == "removes", open_world_hint=False
        ),
    )
    for tool in TOOLS
]


def mcp_server(run_tool: RunTool) -> Server[Any]:
    """`run_tool` is already bound to a person and a chat."""

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=_LISTED)

    async def call_tool(_context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        result = await run_tool(params.name, params.arguments or {})
        return types.CallToolResult(
            content=[types.TextContent(text=result.text)],
            structured_content=result.model_dump(mode="json", exclude_none=True),
            is_error=result.error is not None,
        )

    return Server(
        "notewell", version=_VERSION, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


async def serve_stdio(run_tool: RunTool) -> None:
    """Returns when the client closes its end."""
    server = mcp_server(run_tool)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
