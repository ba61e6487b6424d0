"""The vector index as the services use it: whichever build is active, with its model and its store."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

import numpy as np

from notewell.shared import directory, usage
from notewell.shared.caller import Caller, Via
from notewell.shared.errors import Unavailable
from notewell.shared.inference import Inference
from notewell.shared.postgres import Database
from notewell.shared.vectors.base import Neighbours, Point, Search, Vector
from notewell.shared.vectors.builds import Build, Builds


class _Stamped(np.ndarray[Any, np.dtype[np.float32]]):
    """Vectors that know their build. The active one can change between embedding a text and using its vector."""

    index_id: UUID | None

    def __array_finalize__(self, source: object) -> None:
        self.index_id = getattr(source, "index_id", None)


@dataclass
class ActiveStore:
    """Answers or raises `Unavailable` within a deadline, and at once while the store is known to be down."""

    builds: Builds
    # Points are written before their rows commit. The indexer takes these ids and checks that the rows did.
    unconfirmed: set[UUID] = field(default_factory=set)

    def _build_of(self, vectors: Iterable[Vector]) -> Build:
        index_id, *others = {getattr(vector, "index_id", None) or self.builds.active.entry.id for vector in vectors}
        if not others and (build := self.builds.by_id.get(index_id)):
            return build
        raise Unavailable("The vector index was replaced")

    async def upsert(self, points: Sequence[Point]) -> None:
        build = self.builds.active
        if points and self._build_of(point.vector for point in points) is not build:
            raise Unavailable("The vector index was replaced")
        async with build.breaker.call():
            self.unconfirmed.update(point.id for point in points)
            await build.collection.upsert(points)

    async def nearest(self, searches: Sequence[Search], limit: int) -> list[Neighbours]:
        build = self._build_of(search.vector for search in searches)
        if not build.entry.complete:
            raise Unavailable("The vector index is being filled")
        async with build.breaker.call():
            answers = await build.collection.nearest(searches, limit)
        rescaled = build.entry.model.rescaled
        return [[(point_id, rescaled(cosine)) for point_id, cosine in found] for found in answers]


@dataclass(frozen=True)
class Index:
    store: ActiveStore
    inference: Inference

    async def embed(self, texts: Sequence[str]) -> tuple[Vector, list[int]]:
        """Unit vectors, and the tokens that each text cost. Raises `Unavailable` when the model is down."""
        build = self.store.builds.active
        vectors, tokens = await build.embed(texts, self.inference)
        stamped = vectors.view(_Stamped)
        stamped.index_id = build.entry.id
        return stamped, tokens

    async def embed_query(self, text: str, *, at_once: bool) -> tuple[Vector, int]:
        vectors, [tokens] = await self.store.builds.active.embed_query(text, self.inference, at_once=at_once)
        return vectors[0], tokens

    async def may_embed_for(self, org_id: str, database: Database | None = None) -> bool:
        """Ask before `embed`. Inside a transaction, pass its connection."""
        builds = self.store.builds
        return await within_budget(database or builds.pool, builds.active, org_id)


async def within_budget(database: Database, build: Build, org_id: str) -> bool:
    """A model on this machine costs nothing, and is answered for without a query."""
    if not build.entry.model.is_a_providers:
        return True
    [situation] = await directory.situations(database, [(Caller(via=Via.ASSISTANT, org_id=org_id), None)])
    return not await usage.budget_is_spent(database, situation, with_embeddings=True)
