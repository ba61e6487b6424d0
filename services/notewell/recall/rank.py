"""Ranks the passages of a shelf for a query."""

from datetime import datetime

import numpy as np

from notewell.recall.meaning import Neighbours
from notewell.recall.shelf import Floats, Shelf
from notewell.shared.text.passages import keys_of

NEIGHBOURS = 64


def by_words(shelf: Shelf, query: str, now: datetime) -> Floats:
    scores = np.zeros(shelf.size, np.float32)
    for positions, strengths in shelf.postings(list(set(keys_of(query)))):
        scores[positions] += strengths * np.log1p(shelf.size / len(positions))
    return scores / max(1e-6, scores.max())


def best(shelf: Shelf, words: Floats, neighbours: Neighbours, limit: int) -> list[tuple[int, float]]:
    scores = words.copy()
    for position, (_, cosine) in zip(shelf.positions_of([i for i, _ in neighbours]), neighbours, strict=True):
        if position >= 0:
            scores[position] += 0.01 + 5 * (cosine - neighbours[-1][1])
    found: dict[int, tuple[int, float]] = {}
    for position in np.argsort(-scores)[: limit * 4].tolist():
        if scores[position] > 0:
            found.setdefault(shelf.turns[position], (position, float(scores[position])))
    return list(found.values())[:limit]
