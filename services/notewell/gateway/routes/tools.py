"""Agent tools over HTTP."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from notewell.client.tools import ToolResult, openai_tools
from notewell.gateway import tool_calls
from notewell.gateway.call import Calling
from notewell.shared.events.inbound import Chat
from notewell.shared.fields import Name, Text

router = APIRouter(tags=["assistant"])


class Tools(BaseModel):
    tools: list[dict[str, Any]] = Field(description="The `tools` argument of an OpenAI chat completion.")


class ToolCall(BaseModel):
    name: Name = Field(description="From the model.")
    arguments: Text | dict[str, Any] = Field(description="From the model: an object, or its JSON as a string.")
    chat: Chat = Field(description="From the platform, never from the model.")


@router.get("/tools")
async def list_tools() -> Tools:
    return Tools(tools=openai_tools())


@router.post("/tools/call")
async def call_tool(call: Calling, asked: ToolCall) -> ToolResult:
    """A model's mistake or a refusal is answered with 200, and with `error` set."""
    return await tool_calls.run(call, asked.chat, asked.name, asked.arguments)
