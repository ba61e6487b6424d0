"""Ranks the passages of a shelf for a query, as a weighted sum of signals."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from notewell.recall.postings import Floats, saturated
from notewell.recall.shelf import Shelf
from notewell.shared.text.dates import period_in
from notewell.shared.text.passages import keys_of
from notewell.shared.vectors.base import Neighbours

NEIGHBOURS = 100


class Weights(NamedTuple):
    every_word: float = 1.5  # it holds all of the query's words, as a search for a code or a name expects
    words: float = 3.5  # BM25, where a word said just before or after counts in part
    coverage: float = 1.8  # the share of the query that those words account for
    answers: float = 1.1  # it follows a question that has the words
    sitting_words: float = 0.9
    meaning: float = 3.0
    overlap: float = -1.3  # shared words raise the cosine too, and should not count twice
    meaning_nearby: float = 0.8
    sitting_peak: float = 2.0
    sitting_mean: float = 1.0
    speaker: float = 3.3  # the query names who said it
    period: float = 3.1  # it was said in or near the period that the query names
    tells_when: float = 1.8  # the query asks when, and it says when
    news: float = 0.4  # it brings up words that have not been used lately
    earliness: float = 1.2  # people say what they came to say first
    asks: float = -0.5


WEIGHTS = Weights()

_MOST_TERMS = 12
# What a word counts for one and two passages after it was said, and one and two before.
_CARRIED = ((0.7, 0.5), (0.6, 0.4))
# People tell of things in the days after they happen, more than in the days before.
_DAY, _DAYS_BEFORE, _DAYS_AFTER = 86_400, 2, 5
_ASKS_WHEN = re.compile(
    r"^\W*(?:when|wann|quand|quando|cu[aá]ndo|wanneer|когда)\b|how long|(?:what|which) (?:year|month|day|date)"
    r"|how many (?:days|weeks|months|years)|什么时候|いつ|언제",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Draft:
    scores: Floats
    # Nothing is returned on its standing alone: a word, the period or the meaning must point at it.
    found: NDArray[np.bool_]
    # How well the words match, from 0 to 1.
    worded: Floats


def by_words(shelf: Shelf, query: str, now: datetime, weights: Weights = WEIGHTS) -> Draft:
    """Every signal that needs no vector."""
    keys = list(dict.fromkeys(keys_of(query)))
    named = [key for key in keys if key in shelf.speaker_keys]
    # People say each other's names, not their own: a speaker's name is no use as a word, unless it is all there is.
    draft = _matching(shelf, [key for key in keys if key not in named] or keys, weights)
    scores, found = draft.scores, draft.found
    scores += weights.news * shelf.news + weights.earliness * shelf.earliness + weights.asks * shelf.asks
    if named:
        scores[shelf.speakers == named[0]] += weights.speaker / len(named) ** 2
    if _ASKS_WHEN.search(query):
        scores += weights.tells_when * shelf.tells_when
    if period := period_in(query, now):
        early, late = period[0].timestamp() - shelf.said_at, shelf.said_at - period[1].timestamp()
        days_off = np.maximum(early / _DAYS_BEFORE, late / _DAYS_AFTER) / _DAY
        inside = (early <= 0) & (late < 0)
        scores += weights.period * np.where(inside, 1, 0.7 * np.exp(-np.abs(days_off)))
        found |= inside
    return Draft(scores, found, draft.worded)


def _matching(shelf: Shelf, keys: list[int], weights: Weights) -> Draft:
    postings = sorted(shelf.postings(keys), key=lambda posting: len(posting[0]))[:_MOST_TERMS]
    if not postings:
        return Draft(np.zeros(shelf.size, np.float32), np.zeros(shelf.size, np.bool_), np.zeros(shelf.size, np.float32))
    held = np.zeros((len(postings), shelf.size), np.float32)
    for row, (positions, strengths) in zip(held, postings, strict=True):
        row[positions] = strengths
    rarity = _rarity(np.array([len(positions) for positions, _ in postings], np.float32), shelf.size)
    own = _scaled(rarity @ held)

    nearby = held.copy()
    for n, (together, (onward, back)) in enumerate(zip(shelf.together, _CARRIED, strict=False), 1):
        np.maximum(nearby[:, n:], held[:, :-n] * (together * onward), out=nearby[:, n:])
        np.maximum(nearby[:, :-n], held[:, n:] * (together * back), out=nearby[:, :-n])
    worded = _scaled(rarity @ nearby)
    scores = weights.words * worded
    scores += (rarity * (weights.coverage / rarity.sum())) @ np.minimum(nearby, 1, out=nearby)
    scores[1:] += weights.answers * (own * shelf.asks)[:-1] * shelf.together[0]
    if len(postings) == len(keys):
        scores[held.all(axis=0)] += weights.every_word

    by_sitting = np.add.reduceat(held, shelf.sitting_starts, axis=1)
    rarity = _rarity((by_sitting > 0).sum(axis=1, dtype=np.float32), by_sitting.shape[1])
    scores += (weights.sitting_words * _scaled(rarity @ saturated(by_sitting, shelf.sitting_lengths)))[shelf.sittings]
    return Draft(scores, own > 0, worded)


def with_meaning(shelf: Shelf, draft: Draft, neighbours: Neighbours, weights: Weights = WEIGHTS) -> Draft:
    if not (neighbours and shelf.size):
        return draft
    ids, cosines = zip(*neighbours, strict=True)
    positions, closeness = shelf.positions_of(ids), np.array(cosines, np.float32)
    # In units of these neighbours' own spread, so that the weights do not depend on one model's range of cosines.
    closeness = 0.25 + (closeness - cosines[-1]) / (4 * max(0.01, float(closeness.std())))
    close = np.zeros(shelf.size, np.float32)
    close[positions[positions >= 0]] = closeness[positions >= 0]
    scores = draft.scores.copy()
    scores += (weights.meaning + weights.overlap * draft.worded) * close
    peak, total = np.maximum.reduceat(close, shelf.sitting_starts), np.add.reduceat(close, shelf.sitting_starts)
    scores += (weights.sitting_peak * peak + weights.sitting_mean * total / (shelf.sitting_sizes + 1))[shelf.sittings]
    shared = close * (weights.meaning_nearby / 4)
    for n, together in enumerate(shelf.together, 1):
        scores[n:] += shared[:-n] * together
        scores[:-n] += shared[n:] * together
    found = draft.found | (close > 0)
    # A reply such as "yes, the blue one" is found through what it replies to.
    found[1:] |= found[:-1] & (shelf.together[0] > 0)
    return Draft(scores, found | (draft.worded > 0), draft.worded)


def best(shelf: Shelf, draft: Draft, limit: int) -> list[tuple[int, float]]:
    """The position and score of the best passage of each of the best turns."""
    positions = np.flatnonzero(draft.found)
    scores = draft.scores[positions]
    # Sorting a few times the limit is enough, unless the best passages crowd into a few long turns.
    for depth in (limit * 4, len(scores)):
        top = np.argpartition(-scores, depth)[:depth] if depth < len(scores) else np.arange(len(scores))
        ranked = positions[top[np.argsort(-scores[top])]]
        turns: dict[int, int] = {}
        for turn, position in zip(shelf.turn_starts[ranked].tolist(), ranked.tolist(), strict=True):
            turns.setdefault(turn, position)
        if len(turns) >= limit or depth >= len(scores):
            break
    return [(position, float(draft.scores[position])) for position in list(turns.values())[:limit]]


def _rarity(holders: Floats, among: int) -> Floats:
    rarity: Floats = np.log1p((among - holders + 0.5) / (holders + 0.5))
    return rarity


def _scaled(scores: Floats) -> Floats:
    return scores / max(1e-6, float(scores.max()))
