"""Decides which memories answer a query, and when none does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul
from typing import NamedTuple

from notewell.recall.probe import Probe, is_latin
from notewell.shared.text.words import terms


class Signals(NamedTuple):
    constant: float
    closeness: float
    # What it loses of its closeness when the query's names are left out, if names are all that they share.
    owed_to_names: float
    # The larger the store, the closer its nearest memory is by chance.
    rivals: float
    crowding: float
    holds_every_term: float
    lacks_a_code: float
    lacks_a_name: float
    terms_held: float
    terms_lacked: float


# Log-odds, from `python -m training.relevance`.
WEIGHTS = Signals(
    constant=-2.14,
    closeness=14.47,
    owed_to_names=-9.31,
    rivals=-0.38,
    crowding=-4.71,
    holds_every_term=0.84,
    lacks_a_code=-3.73,
    lacks_a_name=-1.46,
    terms_held=-1.42,
    terms_lacked=-0.18,
)
# A search finds nothing unless its best memory passes the bar. Context can afford a doubtful one, and a search cannot.
SEARCH_BAR, CONTEXT_BAR = 0.35, -0.75
# A model that was not tuned for queries gives this much more closeness for the same odds.
UNTUNED_EXCESS = 0.04
# How many neighbours `rivals` and `crowding` were fitted on.
NEIGHBOURS = 32

_BELOW_THE_BAR, _BEHIND_THE_BEST, _EXACT = 1.5, 6.0, 20.0
_USUALLY_OWED_TO_NAMES = 0.25
# Rivals that Postgres turns down no longer count against a memory.
_BENEFIT_OF_DOUBT = 0.5
_MOST_LACKED = 6


@dataclass(frozen=True, slots=True)
class Candidate:
    """A memory as it bears on one query."""

    held: frozenset[str]
    closeness: float
    length: int = 0
    # A name may be spelled otherwise there.
    other_script: bool = False
    owed_to_names: float | None = None

    @classmethod
    def of(cls, probe: Probe, text: str, closeness: float) -> "Candidate":
        own = frozenset(terms(text))
        return cls(own.intersection(probe.terms), closeness, len(own), is_latin(text) != is_latin(probe.text))


class Judge:
    """Scores candidates for one query. Without the closeness of its nearest memories, by words alone."""

    def __init__(self, probe: Probe, nearest: Sequence[float] | None, weights: Signals = WEIGHTS) -> None:
        self._probe, self._weights, self._by_words = probe, weights, nearest is None
        self._exact_terms, nearest = probe.exact_terms, (nearest or [0.0])[:NEIGHBOURS]
        self._rivals = math.log(len(nearest))
        self._crowding = max(0.0, nearest[-1] + 0.1) if len(nearest) == NEIGHBOURS else 0.0

    def shares_only_names(self, candidate: Candidate) -> bool:
        probe, held = self._probe, candidate.held
        return bool(held) and held <= probe.names and len(held) < len(probe.terms) and not held & probe.codes

    def signals(self, candidate: Candidate) -> Signals:
        probe, held, owed = self._probe, candidate.held, candidate.owed_to_names
        lacked = len(probe.terms) - len(held)
        return Signals(
            1.0,
            candidate.closeness,
            (_USUALLY_OWED_TO_NAMES if owed is None else owed) if self.shares_only_names(candidate) else 0.0,
            self._rivals,
            self._crowding,
            bool(held) and not lacked,
            not probe.codes <= held,
            bool(probe.mentioned) and probe.mentioned.isdisjoint(held) and not candidate.other_script,
            math.log1p(len(held - probe.names)),
            math.log1p(min(lacked, _MOST_LACKED)),
        )

    def is_exact(self, candidate: Candidate) -> bool:
        """It holds the code that is asked about, or every word of a query that is only words to look for."""
        return any(map(candidate.held.issuperset, self._exact_terms))

    def score(self, candidate: Candidate) -> float:
        odds = self._word_odds(candidate) if self._by_words else self._odds(candidate)
        return odds + _EXACT * self.is_exact(candidate)

    def _odds(self, candidate: Candidate) -> float:
        return math.fsum(map(mul, self._weights, self.signals(candidate)))

    def _word_odds(self, candidate: Candidate) -> float:
        """Passes the search bar with half of the query's terms or with three, unless they are only names."""
        held, asked = len(candidate.held), len(self._probe.terms)
        if not held or (self._probe.codes and not candidate.held & self._probe.codes):
            return -math.inf
        odds = SEARCH_BAR + 4 * max(held / asked - 0.44, (held - 2.5) / 8) - 0.04 * math.log1p(candidate.length)
        return SEARCH_BAR - 1 if self.shares_only_names(candidate) else odds

    def best_case(self, candidate: Candidate) -> float:
        """The score if a shared name turns out to count for nothing against it."""
        is_open = candidate.owed_to_names is None and self.shares_only_names(candidate)
        return self.score(candidate) - is_open * self._weights.owed_to_names * _USUALLY_OWED_TO_NAMES

    def least_closeness(self, bar: float) -> float:
        """Below this, only an exact match can be chosen, so no other memory is worth reading from Postgres."""
        hoped_for = Candidate(self._probe.names | self._probe.codes, 0, owed_to_names=0)
        return (bar - _BELOW_THE_BAR - _BENEFIT_OF_DOUBT - self._odds(hoped_for)) / self._weights.closeness

    def names_in_doubt(self, candidates: Sequence[Candidate], bar: float) -> frozenset[str]:
        """Names that alone may be why the best candidate passes: "Priya's birthday" is close to all about Priya."""
        if not any(map(self.shares_only_names, candidates)):
            return frozenset()
        best = max(candidates, key=self.best_case)
        return best.held if self.shares_only_names(best) and self.best_case(best) >= bar else frozenset()

    def chosen(self, candidates: Sequence[Candidate], bar: float) -> list[tuple[int, float]]:
        """Positions, best first, each with a score from 0 to 1. Abstains on the best, then cuts relative to it."""
        ranked = sorted(enumerate(map(self.score, candidates)), key=lambda hit: -hit[1])
        if not ranked or ranked[0][1] < bar:
            return []
        floor = max(bar - _BELOW_THE_BAR, min(ranked[0][1] - _BEHIND_THE_BEST, bar + 2))
        return [(position, 1 / (1 + math.exp(-odds / 2))) for position, odds in ranked if odds >= floor]
