"""Draws each epoch's pairs: the corpus, what follows from it, and the unrelated pairs that fill a real store."""

import random
import re
from collections.abc import Iterator, Sequence

from notewell.shared.models.labels import KINDS
from training.augment import is_english
from training.corpus import Message, Pair, Run, parse_pairs, read
from training.fillers import Fillers
from training.queries import Entry

_FRAMED_LINES, _FROM_SPANS, _FROM_QUERIES = 350, 400, 1200
_LONGEST_NAMING = 6
_CONTENT_WORD = re.compile(r"\b[a-z]{7,14}\b")
_WAYS_TO_NAME = (
    *("{}", "{}", "{}", "my {}", "the {} thing", "the part about {}", "what I said about {}", "my {} plans"),
    *("the {} bit", "the note on {}", "I mentioned {}", "the {} stuff"),
)


class Pairs:
    def __init__(
        self, lines: Sequence[list[Pair]], messages: Sequence[Message], searched: Sequence[Entry], rng: random.Random
    ) -> None:
        self._lines, self._rng = lines, rng
        self._namings = [
            (entry, query)
            for entry in searched
            for query in entry.queries
            if entry.memory and len(query.split()) <= _LONGEST_NAMING
        ]
        self._frames = list(read("pair-frames", lambda line, _: line))
        self._fillers = Fillers([message for message in messages if is_english(message)], rng)
        self._statements = [span for message in messages for span in message.spans() if span[0].label in KINDS]
        self._named = [span for span in self._statements if _names(span)]

    def draw(self) -> list[Pair]:
        rng = self._rng
        written = [pair for line in self._lines for pair in line]
        drawn = list(written)
        for line in self._lines:
            implied, other = list(_implied(line)), rng.choice(written)
            drawn += rng.sample(implied, len(implied) // 8)
            if other.stored != line[0].stored and rng.random() < 0.3:
                drawn.append(Pair(line[0].stored, "~" if other.sign in "!~" else "+", other.later))
        for frame in rng.choices(self._frames, k=_FRAMED_LINES):
            drawn += rng.sample(parse_pairs(self._fillers.fill(frame, consistently=True)), 3)
        for _ in range(_FROM_SPANS):
            drawn += self._from_spans()
        for _ in range(_FROM_QUERIES):
            drawn += self._from_queries()
        return [Pair(self._restyled(pair.stored), pair.sign, self._restyled(pair.later)) for pair in drawn]

    def _from_queries(self) -> Iterator[Pair]:
        """A short query names its own memory, and not another on the same topic."""
        place = self._rng.randrange(len(self._namings))
        (entry, query), (other, _) = self._namings[place], self._namings[place - self._rng.randint(4, 60)]
        yield Pair(str(entry.memory), "!", query)
        if other.line != entry.line and query not in other.also_answers:
            yield Pair(str(other.memory), "~", query)

    def _from_spans(self) -> Iterator[Pair]:
        """A statement is named by its own subject and not by another's, and stands beside any other statement."""
        span, other = self._rng.sample(self._named, 2)
        stored, fitting = _text(span), self._rng.random() < 0.5
        source = span if fitting else other
        words = _CONTENT_WORD.findall(_text(source))
        name = self._rng.choice(words if words and self._rng.random() < 0.4 else _names(source))
        if fitting or name not in stored:
            yield Pair(stored, "!" if fitting else "~", self._rng.choice(_WAYS_TO_NAME).format(name))
        first, second = self._rng.sample([stored, _text(self._rng.choice(self._statements))], 2)
        yield Pair(first, "+", second) if self._rng.random() < 0.85 else Pair(first, "=", first)

    def _restyled(self, text: str) -> str:
        chance = self._rng.random()
        if chance < 0.14:
            return text.lower() if chance < 0.08 else text + "."
        return text[0].upper() + text[1:] if chance < 0.6 else text


def _implied(line: list[Pair]) -> Iterator[Pair]:
    """`*` is a pair that replaces or repeats: read backwards, "says more" becomes "says nothing new"."""
    stored = line[0].stored
    yield from (Pair(stored, "=", stored), Pair(stored, "!", stored))
    for pair in line:
        if pair.sign == "+":
            yield from (Pair(pair.later, "+", stored), Pair(stored, "~", pair.later))
        elif pair.sign == ">":
            yield Pair(pair.later, "*", stored)
        elif pair.sign == "=":
            yield from (Pair(stored, "!", pair.later), Pair(pair.later, "*", stored))
            yield from (Pair(pair.later, "+", other.later) for other in line if other.sign == "+")


def _text(span: tuple[Run, ...]) -> str:
    return "".join(run.text for run in span)


def _names(span: tuple[Run, ...]) -> list[str]:
    return [run.text for run in span if run.mark in ("p", "a", "t")]
