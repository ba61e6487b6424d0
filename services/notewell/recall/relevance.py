"""Decides which memories answer a query, and when none does."""

from collections.abc import Sequence
from uuid import UUID

from notewell.recall.meaning import Neighbours


def ranked(postings: Sequence[Sequence[UUID]], neighbours: Neighbours | None) -> list[tuple[UUID, float]]:
    scores = dict(neighbours or ())
    for ids in postings[:-1]:
        for memory_id in ids:
            scores[memory_id] = scores.get(memory_id, 0.5) + 0.25 / (len(postings) - 1)
    return sorted(((i, s) for i, s in scores.items() if s > (0.68 if neighbours else 0.6)), key=lambda hit: -hit[1])
