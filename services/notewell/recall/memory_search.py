"""Finds memories by meaning and by exact words, or by words alone while there are no vectors."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from uuid import UUID

from asyncpg import Record

from notewell.recall import store
from notewell.recall.meaning import Sense
from notewell.recall.probe import Probe
from notewell.recall.relevance import NEIGHBOURS, Candidate, Judge
from notewell.shared.audience import Reach
from notewell.shared.postgres import Pool
from notewell.shared.reading import memory_from
from notewell.shared.recall_api import MemoryHit, MemoryResults, MemorySearch, Mode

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
        for factor in _DEEPER:
            depth, wanted = min(_DEEPEST, max(NEIGHBOURS, limit) * factor), (limit + _SPARE_ROWS) * factor**2
            if (found := await self.sense.closest(self.reach.spaces, depth)) is None:
                return await self._by_words(probe)
            nearest = found
            # A deeper look cannot yet know which rivals count, so it supposes that none do.
            floor = Judge(probe, [*nearest.values()] if factor == 1 else []).least_closeness(self.bar)
            shortlist = [memory_id for memory_id, closeness in nearest.items() if closeness > floor]
            asked = shortlist[:wanted]
            rows = await store.confirmed(self.pool, self.reach, self.search, asked, probe.exact_terms)
            if len(rows) >= limit or (len(shortlist) <= wanted and len(shortlist) < depth):
                break
        ruled_out, furthest = set(asked).difference(row["id"] for row in rows), min(nearest.values(), default=0.0)
        judge = Judge(probe, [closeness for memory_id, closeness in nearest.items() if memory_id not in ruled_out])
        read = [Candidate.of(probe, row["text"], nearest.get(row["id"], furthest)) for row in rows]
        if names := judge.names_in_doubt(read, self.bar):
            read = await self._compared_with(probe.without(names), rows, read, depth)
        return self._results(rows, judge.chosen(read, self.bar), "semantic")

    async def _by_words(self, probe: Probe) -> MemoryResults:
        limit, judge = self.search.limit, Judge(probe, None)
        held = _terms_held(
            probe, await store.postings(self.pool, self.reach, self.search, probe.terms, max(_COMMON, limit))
        )
        shortlist = sorted(held, key=lambda memory_id: -judge.score(Candidate(held[memory_id], 0)))
        rows = await store.confirmed(self.pool, self.reach, self.search, shortlist[: limit + _SPARE_ROWS])
        read = [Candidate.of(probe, row["text"], 0) for row in rows]
        return self._results(rows, judge.chosen(read, self.bar), "keyword")

    async def _compared_with(
        self, nameless: str, rows: Sequence[Record], read: list[Candidate], depth: int
    ) -> list[Candidate]:
        if not (nameless and (closeness := await self.sense.closest(self.reach.spaces, depth, instead=nameless))):
            return read
        furthest = min(closeness.values())
        return [
            replace(candidate, owed_to_names=candidate.closeness - closeness.get(row["id"], furthest))
            for row, candidate in zip(rows, read, strict=True)
        ]

    def _results(self, rows: Sequence[Record], chosen: Sequence[tuple[int, float]], mode: Mode) -> MemoryResults:
        now, best = datetime.now(UTC), chosen[: self.search.limit]
        return MemoryResults(results=[MemoryHit(memory=memory_from(rows[n], now), score=s) for n, s in best], mode=mode)


def _terms_held(probe: Probe, postings: Sequence[Sequence[UUID]]) -> dict[UUID, frozenset[str]]:
    """Which of the query's terms each memory is known to hold. A common term's list is cut short."""
    *by_term, with_every_term = postings
    held: defaultdict[UUID, set[str]] = defaultdict(set)
    for term, ids in zip(probe.terms, by_term, strict=True):
        for memory_id in ids:
            held[memory_id].add(term)
    return {i: frozenset(found) for i, found in held.items()} | dict.fromkeys(with_every_term, frozenset(probe.terms))
