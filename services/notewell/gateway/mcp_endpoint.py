"""The agent tools over MCP."""

from fastapi import FastAPI

from notewell.gateway.call import Gateway


async def mount(app: FastAPI, gateway: Gateway) -> None: ...
