"""The half of a search that needs the embedder and the vector store, and may therefore be missing."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

import structlog

from notewell.recall.ordinary import QUERIES, Ordinary
from notewell.shared.errors import Unavailable
from notewell.shared.logs import cause_of
from notewell.shared.recall_api import Mode
from notewell.shared.vectors.base import Vector
from notewell.shared.vectors.index import Index

_REST_SECONDS = 1.0
log = structlog.get_logger()

Neighbours = list[tuple[UUID, float]]


@dataclass
class Embedded:
    vector: Vector
    # All that the search has spent.
    tokens: int


class Meaning:
    """Answers None in place of a fault or a late answer, and the search goes on by words."""

    def __init__(self, index: Index, patience: float) -> None:
        self._index, self._patience = index, patience
        self._resting_until = 0.0
        self._ordinary: dict[UUID, Ordinary] = {}

    @property
    def mode(self) -> Mode:
        """After a fault, reads skip the dependency for a moment, so that they do not each wait for it to time out."""
        return "keyword" if time.monotonic() < self._resting_until else "semantic"

    @contextmanager
    def embedding(self, text: str) -> Iterator[asyncio.Task[Embedded | None]]:
        """Embeds while the caller goes to Postgres."""
        task = asyncio.create_task(self.embed(text))
        try:
            yield task
        finally:
            task.cancel()

    async def embed(self, text: str) -> Embedded | None:
        if self.mode == "semantic":
            with self._surviving():
                async with asyncio.timeout(self._patience):
                    vectors, tokens = await self._index.embed([text])
                    return Embedded(vectors[0], tokens[0])
        return None

    async def nearest(self, tenants: Sequence[UUID], query: Embedded | None, limit: int) -> Neighbours | None:
        if query:
            with self._surviving():
                async with asyncio.timeout(self._patience):
                    return await self._index.store.nearest(tenants, query.vector, limit)
        return None

    async def closest(self, spaces: Sequence[UUID], query: Embedded | None, limit: int) -> dict[UUID, float] | None:
        """The nearest memories in order, with their closeness as `Ordinary` measures it."""
        if not query or not (ordinary := await self.ordinary()):
            return None
        direction, factor = ordinary.aim(query.vector)
        found = await self.nearest(spaces, Embedded(direction, 0), limit)
        return None if found is None else {memory_id: cosine * factor for memory_id, cosine in found}

    async def ordinary(self) -> Ordinary | None:
        if (model := self._index.store.builds.active.entry.id) not in self._ordinary:
            with self._surviving():
                async with asyncio.timeout(self._patience):
                    self._ordinary[model] = Ordinary.of((await self._index.embed(QUERIES))[0])
        return self._ordinary.get(model)

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except (Unavailable, TimeoutError) as error:
            self._resting_until = time.monotonic() + _REST_SECONDS
            log.warning("searching_by_words_alone", cause=cause_of(error))
