"""Wires the page."""

import secrets
from typing import TYPE_CHECKING

from fastapi import FastAPI, Response
from starlette.middleware.gzip import GZipMiddleware

from notewell.gateway.call import Gateway
from notewell.gateway.web import links
from notewell.gateway.web.config import PageConfig
from notewell.gateway.web.document import Document, Files
from notewell.shared.provider import ProviderConfig

if TYPE_CHECKING:
    from notewell.shared.models.tagger import Tagger


def mount(app: FastAPI) -> None:
    document = Document(PageConfig.load())

    async def page() -> Response:
        return document.response(has_sample=hasattr(app.state, "sample"))

    app.add_api_route("/", page, methods=["GET", "HEAD"], include_in_schema=False)
    app.include_router(links.redeeming)
    app.mount("/static", GZipMiddleware(Files(), compresslevel=6))


def mount_sample(app: FastAPI, gateway: Gateway, tagger: "Tagger") -> str:
    """The sample organization, for `notewell serve` only. Gives the path of a sign-in link."""
    # Imported here, since it brings in the models, which a gateway on its own does without.
    from notewell.gateway.web.sample import assistant, organization, routes

    app.state.sample = sample = routes.Sample(
        code=secrets.token_urlsafe(18),
        gateway=gateway,
        organization=organization.Organization(gateway),
        assistant=assistant.Assistant(gateway.runtime, tagger, ProviderConfig.load()),
    )
    app.include_router(routes.router)
    return f"/#sample={sample.code}"
