"""The half of a search that needs the embedder and the vector store, and may therefore be missing."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

import structlog

from notewell.recall.ordinary import QUERIES, Ordinary
from notewell.recall.relevance import UNTUNED_EXCESS
from notewell.shared.errors import Unavailable
from notewell.shared.logs import cause_of
from notewell.shared.recall_api import Mode
from notewell.shared.vectors.base import Neighbours, Search, Vector
from notewell.shared.vectors.index import Index

_REST_SECONDS = 1.0
# Bytes that take about a millisecond. A search that is alone embeds them on the event loop: a thread would add half.
_BRIEF = 100
log = structlog.get_logger()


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


class Meaning:
    """Answers None in place of a fault or a late answer, and the search goes on by words."""

    def __init__(self, index: Index, patience: float) -> None:
        self._index, self._patience = index, patience
        self._resting_until, self._searches = 0.0, 0
        self._ordinary: dict[UUID, Ordinary] = {}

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
        ordinary = self._ordinary.get(entry.id) or Ordinary.of((await self._index.embed(QUERIES))[0])
        at_once = self._searches <= 1 and len(text.encode()) <= _BRIEF
        vector, tokens = await self._index.embed_query(text, at_once=at_once)
        if builds.active.entry.id != entry.id:
            return None
        self._ordinary = {entry.id: ordinary}
        # The centre knows its build and passes that on, so the direction is never used on another model's vectors.
        return Embedded(*ordinary.aim(vector), tokens, entry.model.scale, 0 if entry.model.is_tuned else UNTUNED_EXCESS)

    async def warm_up(self) -> None:
        if not any(build.entry.model.is_a_providers for build in self._index.store.builds.in_use):
            with self._surviving():
                await self._embed(QUERIES[0])

    async def nearest(self, tenants: Sequence[UUID], vector: Vector, limit: int) -> Neighbours | None:
        with self._surviving():
            return (await self._index.store.nearest([Search(tenants, vector)], limit))[0]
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
