"""Finds memories by meaning and by words together."""

from collections.abc import Awaitable
from datetime import UTC, datetime

from notewell.recall import relevance, store
from notewell.recall.meaning import Embedded, Meaning
from notewell.shared.audience import Reach
from notewell.shared.postgres import Pool
from notewell.shared.reading import memory_from
from notewell.shared.recall_api import MemoryHit, MemoryResults, MemorySearch
from notewell.shared.text.words import terms

_MOST_TERMS = 24


async def find(
    pool: Pool, meaning: Meaning, reach: Reach, search: MemorySearch, embedding: Awaitable[Embedded | None]
) -> MemoryResults:
    words = list(dict.fromkeys(terms(search.query)))[:_MOST_TERMS]
    postings = await store.postings(pool, reach, search, words, max(store.COMMON, search.limit))
    neighbours = await meaning.nearest(reach.spaces, await embedding, max(32, search.limit))
    scores = dict(relevance.ranked(postings, neighbours))
    rows = sorted(await store.confirmed(pool, reach, search, list(scores)), key=lambda row: -scores[row["id"]])
    now = datetime.now(UTC)
    hits = [MemoryHit(memory=memory_from(row, now), score=scores[row["id"]]) for row in rows[: search.limit]]
    return MemoryResults(results=hits, mode="keyword" if neighbours is None else "semantic")
