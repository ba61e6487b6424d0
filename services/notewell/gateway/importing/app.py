"""Wires the importer."""

from notewell.gateway.call import Gateway


async def start(gateway: Gateway) -> None: ...
