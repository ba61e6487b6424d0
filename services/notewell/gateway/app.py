"""Wires the gateway."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from notewell.gateway import mcp_endpoint
from notewell.gateway.asyncapi import asyncapi
from notewell.gateway.backlog import Backlog
from notewell.gateway.call import Gateway
from notewell.gateway.door import Door
from notewell.gateway.examples import EXAMPLES
from notewell.gateway.guard import PROTECTED, Guard
from notewell.gateway.identity import Authenticator
from notewell.gateway.importing import app as importing
from notewell.gateway.limits import LimitsConfig
from notewell.gateway.listener import Listener
from notewell.gateway.proxying import app as proxying
from notewell.gateway.routes import (
    browsing,
    changing,
    events,
    me,
    notifications,
    org,
    platform,
    proxy,
    recall,
    suggestions,
    tools,
    transfer,
    usage,
)
from notewell.gateway.tokens import Tokens
from notewell.gateway.web import app as web
from notewell.gateway.web import links
from notewell.shared.health import health_routes
from notewell.shared.problems import MEDIA_TYPE, NO_TELEMETRY, Problem, answer_with_problems
from notewell.shared.recall_api import Recall
from notewell.shared.runtime import Runtime

# The most used come first, since routes are tried in order.
ROUTES = (
    recall,
    platform,
    changing,
    proxy,
    tools,
    browsing,
    me,
    org,
    events,
    notifications,
    suggestions,
    transfer,
    usage,
    links,
)

_CALLER_HEADERS = {
    "Notewell-Org": "With the platform key, the organization that an assistant works in.",
    "Notewell-User": "With the platform key, the person whom an assistant works for.",
    "Idempotency-Key": "A change that is sent again with the same key has no second effect.",
}


def _with_caller_headers(parameters: list[dict[str, Any]]) -> list[dict[str, Any]]:
    shared = [{"$ref": f"#/components/parameters/{name}"} for name in _CALLER_HEADERS]
    return [parameter for parameter in parameters if parameter not in shared] + shared


class Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Says what the guard enforces: credentials on every protected route, and problem documents for errors."""
        document = super().openapi()
        components = document["components"]
        components["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
        for path, operations in document["paths"].items():
            for operation in operations.values() if path.startswith(PROTECTED) else ():
                operation["security"] = [{"bearer": []}]
                content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
                operation["responses"]["default"] = {"description": "A problem document", "content": content}
                operation["parameters"] = _with_caller_headers(operation.get("parameters", []))
        components["parameters"] = {
            name: {"name": name, "in": "header", "description": meaning, "schema": {"type": "string"}}
            for name, meaning in _CALLER_HEADERS.items()
        }
        for name, schema in components["schemas"].items():
            if examples := EXAMPLES.get(name.removesuffix("-Input")):
                schema["examples"] = examples
        return document


def api() -> FastAPI:
    """The routes alone, which is enough to describe them."""
    app = Api(
        title="Notewell",
        version=version("notewell"),
        telemetry=NO_TELEMETRY,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    for routes in ROUTES:
        app.include_router(routes.router, prefix="/v1", responses={"default": {"model": Problem}})
    answer_with_problems(app)
    return app


async def start(runtime: Runtime, recall: Recall) -> FastAPI:
    config = runtime.config
    backlog = Backlog(runtime.pool, LimitsConfig.load(), config.wait_seconds)
    listener, tokens = Listener(config.database_url.get_secret_value(), backlog.finished), Tokens(config)
    await runtime.repeat("backlog", backlog.reconcile, every=10)
    await runtime.repeat("listener", listener.listen, every=1)
    runtime.on_stopping.append(listener.wake_all)
    app = api()
    app.state.gateway = gateway = Gateway(runtime, Door(runtime, listener, backlog), recall, tokens)
    await importing.start(gateway)
    app.state.proxy = proxying.start(gateway)
    mcp_endpoint.mount(app)
    app.get("/asyncapi.json", include_in_schema=False)(asyncapi)
    web.mount(app)
    app.include_router(health_routes(runtime))
    app.add_middleware(Guard, Authenticator(config.platform_keys, tokens, runtime.pool))
    return app
