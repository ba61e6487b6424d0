"""The half of a search that needs the embedder and the vector store, and may therefore be missing."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

import structlog

from notewell.recall.ordinary import QUERIES, Ordinary
from notewell.recall.query_model import QueryModel
from notewell.recall.relevance import UNTUNED_EXCESS
from notewell.shared.errors import Unavailable
from notewell.shared.logs import cause_of
from notewell.shared.recall_api import Mode
from notewell.shared.vectors.base import Vector
from notewell.shared.vectors.embedders import Model
from notewell.shared.vectors.index import Index

_REST_SECONDS = 1.0
# Bytes that take about a millisecond. A search that is alone embeds them on the event loop: a thread would add half.
_BRIEF = 100
log = structlog.get_logger()

Neighbours = list[tuple[UUID, float]]


@dataclass(frozen=True)
class Embedded:
    direction: Vector
    # Turns a cosine with the direction into closeness.
    factor: float
    tokens: int
    # The store rescales cosines to the default model's range. Closeness is measured from the model's own.
    scale: float
    excess: float

    def closeness(self, cosine: float) -> float:
        return (1 - (1 - cosine) / self.scale) * self.factor - self.excess


@dataclass(frozen=True)
class _Reader:
    """How queries are read for one build of the index."""

    ordinary: Ordinary
    model: QueryModel | None


class Meaning:
    """Answers None in place of a fault or a late answer, and the search goes on by words."""

    def __init__(self, index: Index, patience: float, cache_dir: Path | None = None) -> None:
        """Without a folder to prepare the query model in, the index's own model reads queries."""
        self._index, self._patience, self._cache_dir = index, patience, cache_dir
        self._resting_until, self._searches = 0.0, 0
        self._readers: dict[UUID, _Reader] = {}
        self._loading: asyncio.Task[QueryModel] | None = None

    @property
    def mode(self) -> Mode:
        """After a fault, reads skip the dependency for a moment, so that they do not each wait for it to time out."""
        return "keyword" if time.monotonic() < self._resting_until else "semantic"

    @contextmanager
    def sensing(self, text: str, org_id: str) -> Iterator["Sense"]:
        self._searches += 1
        try:
            yield Sense(self, text, org_id)
        finally:
            self._searches -= 1

    async def embed(self, text: str, org_id: str) -> Embedded | None:
        if self.mode == "semantic":
            with self._surviving():
                async with asyncio.timeout(self._patience):
                    return await self._embed(text) if await self._index.may_embed_for(org_id) else None
        return None

    async def _embed(self, text: str) -> Embedded | None:
        builds = self._index.store.builds
        entry = builds.active.entry
        reader = self._readers.get(entry.id) or await self._reader_for(entry.model)
        if reader.model and self._searches <= 1 and len(text.encode()) <= _BRIEF:
            vector, tokens = reader.model.embed(text)
        elif reader.model:
            vector, tokens = await self._index.inference.run(reader.model.embed, text)
        else:
            [vector], [tokens] = await self._index.embed([text])
        if builds.active.entry.id != entry.id:
            return None
        self._readers = {entry.id: reader}
        # The centre knows its build and passes that on, so the direction is never used on another model's vectors.
        return Embedded(*reader.ordinary.aim(vector), tokens, entry.model.scale, 0 if reader.model else UNTUNED_EXCESS)

    async def _reader_for(self, model: Model) -> _Reader:
        ordinary = Ordinary.of((await self._index.embed(QUERIES))[0])
        if not (self._cache_dir and QueryModel.fits(model.fingerprint)):
            return _Reader(ordinary, None)
        # After a reindex, loading may outlast the search that began it.
        self._loading = self._loading or asyncio.create_task(
            asyncio.to_thread(QueryModel.load, self._cache_dir, model.name)
        )
        return _Reader(ordinary, await asyncio.shield(self._loading))

    async def warm_up(self) -> None:
        if not any(build.entry.model.is_a_providers for build in self._index.store.builds.in_use):
            with self._surviving():
                await self._embed(QUERIES[0])

    async def nearest(self, tenants: Sequence[UUID], vector: Vector, limit: int) -> Neighbours | None:
        with self._surviving():
            return await self._index.store.nearest(tenants, vector, limit)
        return None

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except (Unavailable, TimeoutError) as error:
            self._resting_until = time.monotonic() + _REST_SECONDS
            log.warning("searching_by_words_alone", cause=cause_of(error))


class Sense:
    """The meaning of one search's query, and what it has cost. Nothing is embedded until a result is wanted."""

    def __init__(self, meaning: Meaning, text: str, org_id: str) -> None:
        self._meaning, self._text, self._org_id = meaning, text, org_id
        self._embedded: dict[str, Embedded | None] = {}

    @property
    def tokens_used(self) -> int:
        return sum(embedded.tokens for embedded in self._embedded.values() if embedded)

    async def _embed(self, text: str) -> Embedded | None:
        if text not in self._embedded:
            self._embedded[text] = await self._meaning.embed(text, self._org_id)
        return self._embedded[text]

    async def nearest(self, shelves: Sequence[UUID], limit: int) -> Neighbours | None:
        query = await self._embed(self._text)
        return await self._meaning.nearest(shelves, query.direction, limit) if query else None

    async def closest(self, spaces: Sequence[UUID], limit: int, instead: str = "") -> dict[UUID, float] | None:
        """The memories nearest to the query, or to another wording, in order and with their `Ordinary` closeness."""
        if not (query := await self._embed(instead or self._text)):
            return None
        found = await self._meaning.nearest(spaces, query.direction, limit)
        return None if found is None else {i: query.closeness(cosine) for i, cosine in found}
