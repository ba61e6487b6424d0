"""One process's view of the catalog: each build with its model loaded and its collection open."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

import numpy as np
import structlog

from notewell.shared.config import Config
from notewell.shared.errors import SetupError, Unavailable
from notewell.shared.inference import Inference
from notewell.shared.models.embedder import DEFAULT_EMBEDDER
from notewell.shared.postgres import Pool
from notewell.shared.vectors import catalog
from notewell.shared.vectors.base import FIRST_ID, Collection, Collections, Search, Vector
from notewell.shared.vectors.breaker import Breaker
from notewell.shared.vectors.config import VectorConfig
from notewell.shared.vectors.embedders import PROVIDER, Embedder, Model, OnThisMachine, measure

log = structlog.get_logger()


@dataclass
class Build:
    entry: catalog.Entry
    collection: Collection
    breaker: Breaker
    # The reason instead, where this process cannot use the model.
    embedder: Embedder | SetupError

    async def embed(self, texts: Sequence[str], inference: Inference) -> tuple[Vector, list[int]]:
        return self._checked(*await self._usable.embed(texts, inference))

    async def embed_query(self, text: str, inference: Inference, *, at_once: bool) -> tuple[Vector, list[int]]:
        return self._checked(*await self._usable.embed_query(text, inference, at_once=at_once))

    @property
    def _usable(self) -> Embedder:
        if isinstance(self.embedder, SetupError):
            raise Unavailable(str(self.embedder))
        return self.embedder

    def _checked(self, vectors: Vector, tokens: list[int]) -> tuple[Vector, list[int]]:
        if vectors.shape[1] != self.entry.model.dimensions:
            log.error("embedding_model_changed", model=self.entry.model.name, remedy="notewell reindex")
            raise Unavailable("The model no longer gives vectors of the index's size")
        return vectors, tokens

    async def probe(self) -> None:
        async with self.breaker.call(is_probe=True):
            await self.collection.nearest([Search([FIRST_ID], np.ones(self.entry.model.dimensions, np.float32))], 1)


class Builds:
    def __init__(self, pool: Pool, config: Config, settings: VectorConfig, collections: Collections) -> None:
        self.pool, self._config, self._settings, self._collections = pool, config, settings, collections
        self.by_id: dict[UUID, Build] = {}
        self._embedders: dict[str, Embedder] = {}
        self._refreshing = asyncio.Lock()

    @property
    def active(self) -> Build:
        for build in self.in_use:
            if build.entry.state == "active":
                return build
        raise Unavailable("No vector index is active")

    @property
    def in_use(self) -> list[Build]:
        return [build for build in self.by_id.values() if build.entry.state != "retired"]

    async def open(self, inference: Inference) -> None:
        """Starts the first index, or makes sure that this process's settings fit the one that is there."""
        named = self._config.embedding_model
        if all(entry.state != "active" for entry in await catalog.entries(self.pool)):
            await catalog.add_first(self.pool, await self.measured(named or DEFAULT_EMBEDDER, inference))
        if named:
            models = {e.state: e.model for e in await catalog.entries(self.pool) if e.state != "retired"}
            if (await self._load(named)).fingerprint not in {model.fingerprint for model in models.values()}:
                raise SetupError(
                    f"The vector index was built with {models['active'].name}, "
                    f"but NOTEWELL_EMBEDDING_MODEL is {named}. "
                    "Run `notewell reindex` with this setting to change the model, or unset it to keep the index's."
                )
        await self.refresh()
        if isinstance(fault := self.active.embedder, SetupError):
            raise fault

    async def measured(self, name: str, inference: Inference) -> Model:
        try:
            return await measure(await self._load(name), inference)
        except Unavailable as error:
            raise SetupError(f"Cannot embed with {name}: {error}.") from None

    async def _load(self, name: str) -> Embedder:
        if name not in self._embedders:
            if not name.startswith(PROVIDER):
                self._embedders[name] = await asyncio.to_thread(OnThisMachine, name, self._config.cache_dir)
            elif self._settings.provider_embeddings or name == self._config.embedding_model:
                from notewell.shared.vectors.provider_embedder import ProviderEmbedder

                self._embedders[name] = ProviderEmbedder(name, self._settings.provider_embedding_seconds)
            else:
                raise SetupError(
                    f"{name} would send text to a model provider. "
                    "To allow that, set NOTEWELL_PROVIDER_EMBEDDINGS=true for every Notewell process."
                )
        return self._embedders[name]

    async def _embedder_for(self, entry: catalog.Entry) -> Embedder | SetupError:
        model = entry.model
        if entry.state == "retired":
            return SetupError("This build of the index is retired.")
        try:
            loaded = (embedder for embedder in self._embedders.values() if embedder.fingerprint == model.fingerprint)
            embedder = next(loaded, None) or await self._load(model.name)
            if embedder.fingerprint != model.fingerprint:
                raise SetupError(f"{model.name} is not the model that built the vector index. Run `notewell reindex`.")
        except SetupError as error:
            log.error("embedding_model_unusable", cause=str(error))
            await catalog.give_up_build(self.pool, f"A running service cannot use the model: {error}", only=entry.id)
            return error
        return embedder

    async def refresh(self) -> None:
        async with self._refreshing:
            current = {}
            for entry in await catalog.entries(self.pool):
                build = self.by_id.get(entry.id) or Build(
                    entry,
                    self._collections(entry.id, entry.model.dimensions),
                    Breaker(self._settings.qdrant_seconds),
                    await self._embedder_for(entry),
                )
                current[entry.id] = (build, entry)
            # All at once, so that no caller sees two active builds or none.
            for build, entry in current.values():
                build.entry = entry
            gone = [build for index_id, build in self.by_id.items() if index_id not in current]
            self.by_id = {index_id: build for index_id, (build, _) in current.items()}
            for build in gone:
                build.collection.close()
            if gone:
                await self._unload_all_but({build.entry.model.fingerprint for build in self.by_id.values()})

    async def follow(self) -> None:
        """Notices a reindex, and a store that is back."""
        await self.refresh()
        if self.active.breaker.is_open:
            with suppress(Unavailable):
                await self.active.probe()

    async def _unload_all_but(self, fingerprints: set[str]) -> None:
        for name in [name for name, embedder in self._embedders.items() if embedder.fingerprint not in fingerprints]:
            await self._embedders.pop(name).close()

    async def close(self) -> None:
        for build in self.by_id.values():
            build.collection.close()
        await self._unload_all_but(set())
