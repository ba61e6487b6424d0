"""Which passages hold each term, for a run of an archive in the order in which it was stored."""

import re
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from notewell.shared.text.date_lexicon import UNSPACED, lexicon
from notewell.shared.text.date_vocabulary import EXTRA
from notewell.shared.text.passages import keys_of

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Keys = NDArray[np.int32]

_SATURATION, _LENGTH_NORM = 1.2, 0.3
# A word is fresh when none of this many passages before it used it.
_STALE = 300
_PLACES_IN_TIME = re.compile(r"[DWM]-?\d+|week|weekend|month|year|ago|D-?\d evening")


@cache
def time_keys() -> NDArray[np.int32]:
    """The terms that say when: "yesterday", "Friday", "ago"."""
    words = [
        "".join(phrase)
        for language in EXTRA
        for phrase, meaning in lexicon(language).items()
        if _PLACES_IN_TIME.fullmatch(meaning) and (language in UNSPACED or (len(phrase) == 1 and len(phrase[0]) > 3))
    ]
    return np.unique(np.array(keys_of(" ".join([*words, "ago"])), np.int32))


def saturated(counts: NDArray[Any], relative_lengths: NDArray[Any]) -> Floats:
    """BM25's weight for a term that occurs so often in a text of that length."""
    damping = _SATURATION * (1 - _LENGTH_NORM + _LENGTH_NORM * relative_lengths)
    weights: Floats = (counts * (_SATURATION + 1) / (counts + damping)).astype(np.float32)
    return weights


def relative(lengths: NDArray[Any]) -> Floats:
    shares: Floats = (lengths * (len(lengths) / max(1.0, lengths.sum()))).astype(np.float32)
    return shares


class Postings:
    def __init__(self, terms: Keys, lengths: Ints, first: int) -> None:
        """For the passages from `first` on. `terms` and `lengths` are those of the whole archive."""
        self.size, lead = len(lengths) - first, max(0, first - _STALE)
        row_of_each_term = np.repeat(np.arange(lead, len(lengths)), lengths[lead:])
        packed = terms[len(terms) - len(row_of_each_term) :].astype(np.int64) << 32 | row_of_each_term
        pairs, counts = np.unique(packed, return_counts=True)
        is_fresh, is_own = np.diff(pairs, prepend=pairs[:1] - _STALE - 1) > _STALE, pairs.astype(np.int32) >= first
        self._rows = pairs[is_own].astype(np.int32)
        self._keys, holders = np.unique((pairs[is_own] >> 32).astype(np.int32), return_counts=True)
        self._bounds = np.concatenate([[0], np.cumsum(holders)])
        self._strengths = saturated(counts[is_own], relative(lengths)[self._rows])
        fresh_words = np.bincount(self._rows[is_fresh[is_own]] - first, minlength=self.size)
        self.news = np.log1p(fresh_words.clip(0, 16), dtype=np.float32)
        self.tells_when = np.zeros(self.size, np.float32)
        self.tells_when[self._rows[np.repeat(np.isin(self._keys, time_keys()), holders)] - first] = 1

    def holding(self, keys: Keys) -> list[tuple[Keys, Floats]]:
        """For each key, the rows that hold it and its BM25 weight in each."""
        starts, ends = (self._bounds[self._keys.searchsorted(keys, side)].tolist() for side in ("left", "right"))
        return [(self._rows[start:end], self._strengths[start:end]) for start, end in zip(starts, ends, strict=True)]
