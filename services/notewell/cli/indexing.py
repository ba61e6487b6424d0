"""Wires the vector index into a process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from notewell.shared.config import Config
from notewell.shared.errors import SetupError, Unavailable
from notewell.shared.postgres import Pool
from notewell.shared.runtime import Runtime
from notewell.shared.vectors.base import Collections
from notewell.shared.vectors.builds import Builds
from notewell.shared.vectors.config import VectorConfig
from notewell.shared.vectors.edge import EdgeCollection, remove_all_but
from notewell.shared.vectors.index import ActiveStore, Index
from notewell.writer.index_keeper import Keeper

_SHARDS = "vectors"
_FIRST_CONTACT_SECONDS = 5


@asynccontextmanager
async def _collections(config: Config, data: Path | None) -> AsyncIterator[Collections]:
    settings = VectorConfig.load()
    if data:
        yield partial(EdgeCollection, data / _SHARDS, settings.vector_purge_seconds)
    else:
        from notewell.shared.vectors.server import open_server

        async with open_server(config, settings) as collections:
            yield collections


@asynccontextmanager
async def open_builds(pool: Pool, config: Config, data: Path | None) -> AsyncIterator[Builds]:
    """On Qdrant Edge in the data folder, or with no folder on the configured server."""
    async with _collections(config, data) as collections:
        builds = Builds(pool, config, VectorConfig.load(), collections)
        try:
            yield builds
        finally:
            await builds.close()


async def start_index(runtime: Runtime, data: Path | None = None, *, as_writer: bool) -> Index:
    """A service starts without its vector store, but not with a wrong model or a wrong key."""
    builds = await runtime.stack.enter_async_context(open_builds(runtime.pool, runtime.config, data))
    await builds.open(runtime.inference)
    if data:
        remove_all_but(data / _SHARDS, list(builds.by_id))
    keeper = Keeper(builds, runtime.inference)
    try:
        async with asyncio.timeout(_FIRST_CONTACT_SECONDS):
            await (keeper.prepare(builds.active) if as_writer else builds.active.probe())
    except (Unavailable, TimeoutError) as error:
        if isinstance(error, SetupError):
            raise
    await runtime.repeat("index-builds", builds.follow, every=1)
    if as_writer:
        await runtime.repeat("index-keeper", keeper.step, every=1)
    return Index(ActiveStore(builds), runtime.inference)
