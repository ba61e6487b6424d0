"""`notewell run SERVICE`: one service on Kafka, Postgres and Qdrant."""

import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import asyncpg
import uvloop
from aiokafka.errors import KafkaError
from fastapi import FastAPI

from notewell.cli import process
from notewell.cli.indexing import start_index
from notewell.extractor import app as extractor
from notewell.gateway import app as gateway
from notewell.gateway import remote_recall
from notewell.privacy_filter import app as privacy_filter
from notewell.recall import app as recall
from notewell.recall.routes import routes_for
from notewell.reminder import app as reminder
from notewell.shared import postgres
from notewell.shared.bus.kafka import KafkaBus, open_kafka
from notewell.shared.config import Config
from notewell.shared.errors import SetupError
from notewell.shared.health import health_routes
from notewell.shared.problems import NO_TELEMETRY, answer_with_problems
from notewell.shared.runtime import Runtime
from notewell.writer import app as writer

_SHORTEST_KEY, _FEWEST_DISTINCT_CHARACTERS = 32, 10
_NEEDED_BY_ALL = ("database_url", "kafka_brokers")
_NEEDED = {
    "gateway": ("platform_key", "recall_url"),
    "recall": ("platform_key", "qdrant_url"),
    "writer": ("qdrant_url",),
}


def check(config: Config, service: str) -> None:
    needed = (*_NEEDED_BY_ALL, *_NEEDED.get(service, ()))
    if missing := [f"NOTEWELL_{name.upper()}" for name in needed if not getattr(config, name)]:
        raise SetupError(
            f"{service} needs {', '.join(missing)}. To try Notewell with no servers, use `notewell serve`."
        )
    weak = [k for k in config.platform_keys if len(k) < _SHORTEST_KEY or len(set(k)) < _FEWEST_DISTINCT_CHARACTERS]
    if "platform_key" in needed and (weak or not config.platform_keys):
        raise SetupError("NOTEWELL_PLATFORM_KEY must be 32 or more random characters: try `openssl rand -hex 32`.")


@asynccontextmanager
async def kafka(config: Config) -> AsyncIterator[KafkaBus]:
    async with AsyncExitStack() as stack:
        try:
            bus = await stack.enter_async_context(open_kafka(config))
        except KafkaError as error:
            raise SetupError(f"Cannot connect to Kafka at {config.kafka_brokers}: {type(error).__name__}.") from None
        yield bus


@asynccontextmanager
async def connected(config: Config) -> AsyncIterator[tuple[Runtime, list[str]]]:
    """A runtime on the configured servers, and the migrations that starting it applied."""
    async with AsyncExitStack() as stack:
        try:
            url = config.database_url.get_secret_value()
            pool = await stack.enter_async_context(postgres.open_pool(url, config.database_connections))
        except (asyncpg.PostgresError, ValueError, *postgres.PASSING_FAULTS) as error:
            raise SetupError(f"Cannot connect to Postgres at NOTEWELL_DATABASE_URL: {type(error).__name__}.") from None
        applied = await postgres.migrate(pool)
        bus = await stack.enter_async_context(kafka(config))
        yield await stack.enter_async_context(process.running(config, pool, bus)), applied


async def _start(runtime: Runtime, service: str) -> FastAPI:
    config = runtime.config
    if service == "gateway":
        return await gateway.start(runtime, await remote_recall.connect(runtime))
    app = FastAPI(openapi_url=None, telemetry=NO_TELEMETRY)
    answer_with_problems(app)
    match service:
        case "extractor":
            await extractor.start(runtime, process.load_tagger(config))
        case "privacy-filter":
            await privacy_filter.start(runtime, process.load_tagger(config))
        case "writer":
            await writer.start(runtime, await start_index(runtime, as_writer=True), process.load_tagger(config))
        case "recall":
            reads = await recall.start(runtime, await start_index(runtime, as_writer=False))
            app.include_router(routes_for(reads, config.platform_keys))
        case "reminder":
            await reminder.start(runtime)
    if service in ("writer", "reminder"):
        await runtime.relay_outbox()
    app.include_router(health_routes(runtime))
    return app


def run(service: str, host: str, port: int) -> None:
    config = process.configured()
    check(config, service)

    async def until_signalled(listening: socket.socket) -> None:
        async with connected(config) as (runtime, _):
            await process.serve_until_signalled(runtime, await _start(runtime, service), listening)

    with process.bound(host, port) as listening:
        uvloop.run(until_signalled(listening))


def migrate() -> list[str]:
    config = process.configured()
    check(config, "migrate")

    async def applied() -> list[str]:
        async with connected(config) as (_, names):
            return names

    return uvloop.run(applied())
