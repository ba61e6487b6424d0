"""Wires the page."""

from fastapi import FastAPI

from notewell.gateway.call import Gateway


def mount(app: FastAPI) -> None: ...


def mount_sample(app: FastAPI, gateway: Gateway) -> str:
    """The sample organization, for `notewell serve` only. Gives the path of a sign-in link."""
    return "/"
