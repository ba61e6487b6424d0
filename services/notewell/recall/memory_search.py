"""Finds memories by meaning and by words together."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from uuid import UUID

from notewell.recall import store
from notewell.recall.meaning import Sense
from notewell.recall.probe import Probe
from notewell.recall.relevance import NEIGHBOURS, Candidate, Judge
from notewell.shared.audience import Reach
from notewell.shared.postgres import Pool
from notewell.shared.reading import memory_from
from notewell.shared.recall_api import MemoryHit, MemoryResults, MemorySearch

# A term that this many memories hold says little about any of them.
_COMMON = 48
_SPARE_ROWS = 4
# The vector store knows no filters, so a search looks deeper when Postgres turns its nominees down.
_DEEPER = (1, 8, 64)
_DEEPEST = 2048


@dataclass(frozen=True)
class Finder:
    pool: Pool
    sense: Sense
    reach: Reach
    search: MemorySearch
    bar: float

    async def find(self) -> MemoryResults:
        probe, limit = Probe.of(self.search.query), self.search.limit
        held = _terms_held(
            probe, await store.postings(self.pool, self.reach, self.search, probe.terms, max(_COMMON, limit))
        )
        for factor in _DEEPER:
            depth, wanted = min(_DEEPEST, max(NEIGHBOURS, limit) * factor), (limit + _SPARE_ROWS) * factor**2
            nearest = await self.sense.closest(self.reach.spaces, depth)
            closeness, furthest = nearest or {}, min((nearest or {}).values(), default=0.0)
            nominees = {i: Candidate(held.get(i, frozenset()), closeness.get(i, furthest)) for i in closeness | held}
            # A deeper look cannot yet know which rivals count, so it supposes that none do.
            shortlist = _judge(probe, nearest, () if factor == 1 else closeness).shortlist(nominees, self.bar)
            rows = await store.confirmed(self.pool, self.reach, self.search, shortlist[:wanted])
            has_more = len(shortlist) > wanted or (len(closeness) == depth and next(reversed(closeness)) in shortlist)
            if len(rows) >= limit or not has_more:
                break

        judge = _judge(probe, nearest, set(shortlist[:wanted]).difference(row["id"] for row in rows))
        read = {row["id"]: Candidate.of(probe, row["text"], nominees[row["id"]].closeness) for row in rows}
        if names := judge.names_in_doubt(read, self.bar):
            read |= await self._compared_with(probe.without(names), read, depth)
        by_id, now = {row["id"]: row for row in rows}, datetime.now(UTC)
        hits = [MemoryHit(memory=memory_from(by_id[i], now), score=s) for i, s in judge.chosen(read, self.bar)[:limit]]
        return MemoryResults(results=hits, mode="keyword" if nearest is None else "semantic")

    async def _compared_with(self, nameless: str, read: dict[UUID, Candidate], depth: int) -> dict[UUID, Candidate]:
        if not (nameless and (closeness := await self.sense.closest(self.reach.spaces, depth, instead=nameless))):
            return {}
        furthest = min(closeness.values())
        return {i: replace(c, owed_to_names=c.closeness - closeness.get(i, furthest)) for i, c in read.items()}


def _judge(probe: Probe, nearest: dict[UUID, float] | None, ruled_out: Container[UUID]) -> Judge:
    return Judge(probe, None if nearest is None else [close for i, close in nearest.items() if i not in ruled_out])


def _terms_held(probe: Probe, postings: Sequence[Sequence[UUID]]) -> dict[UUID, frozenset[str]]:
    """Which of the query's terms each memory is known to hold. A common term's list is cut short."""
    *by_term, with_every_term = postings
    held: defaultdict[UUID, set[str]] = defaultdict(set)
    for term, ids in zip(probe.terms, by_term, strict=True):
        for memory_id in ids:
            held[memory_id].add(term)
    return {i: frozenset(found) for i, found in held.items()} | dict.fromkeys(with_every_term, frozenset(probe.terms))
