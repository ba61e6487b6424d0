"""Puts a name in the place of a pronoun, so that a statement reads well alone."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from notewell.shared.models.labels import BLOCKED
from notewell.shared.models.reading import Mark, Reading, Span

_OPENING_PRONOUN = re.compile(r"(?i)(?:he|she|they|his|her|their)\b")
_WHOLE_CLAUSE = re.compile(r"(?:[^\s,.;]+ ){3,}[^\s,.;]+(?:[,.;]| and| but| so) ")
_FOR_PEOPLE, _FOR_THINGS = {"he", "she", "him", "her", "his"}, {"it", "its"}
_POSSESSIVE = {"his", "its", "their"}
_CONTRACTION = re.compile(r"['’](re|ll|ve)\b")
_IN_FULL = {"re": " are", "ll": " will", "ve": " have"}
_REACH = 400
# Two referents this close are a pair: "Hana and Piet".
_PAIRED = re.compile(r" \w{1,3} | & ")


@dataclass(frozen=True)
class Referent:
    words: str
    # The mark that it takes in the statement: a person, an area or a topic.
    mark: str


def loose_pronoun(text: str, span: Span) -> Mark | None:
    """The first pronoun that stands for something outside the span."""
    if opening := _OPENING_PRONOUN.match(text, span.start, span.end):
        return Mark("x", *opening.span())
    for mark in span.marks:
        if mark.name in ("x", "p"):
            # After a name or a whole clause, its referent is taken to be there.
            is_loose = mark.name == "x" and not _WHOLE_CLAUSE.match(text, span.start, mark.start)
            return mark if is_loose else None
    return None


def referent_of(pronoun: str, text: str, reading: Reading, before: int) -> Referent | None:
    """What the tagger marked as a referent, or else the only name nearby that fits."""

    def nearby(marks: Iterable[Mark]) -> list[Mark]:
        blocked = reading.labelled(*BLOCKED)
        close = (mark for mark in marks if before - _REACH <= mark.end <= before)
        return [mark for mark in close if not any(span.overlaps(mark.start, mark.end) for span in blocked)]

    pronoun = pronoun.casefold()
    if marked := nearby(reading.referents):
        start, end = marked[-1].start, marked[-1].end
        if len(marked) > 1 and _PAIRED.fullmatch(text, marked[-2].end, start):
            start = marked[-2].start
        words = text[start:end]
        return Referent(words, "p" if pronoun in _FOR_PEOPLE else "t" if words.islower() else _mark_of(pronoun))
    fitting = ("p",) if pronoun in _FOR_PEOPLE else ("a", "t") if pronoun in _FOR_THINGS else ("p", "a")
    names = {Referent(text[m.start : m.end], m.name) for m in nearby(reading.whole.marks) if m.name in fitting}
    return names.pop() if len(names) == 1 else None


def _mark_of(pronoun: str) -> str:
    return "a" if pronoun in (*_FOR_THINGS, "they", "them", "their") else "p"


def with_referent(text: str, span: Span, pronoun: Mark, referent: Referent) -> str:
    word, rest = text[pronoun.start : pronoun.end].casefold(), text[pronoun.end : span.end]
    if short := _CONTRACTION.match(rest):
        rest = _IN_FULL[short[1]] + rest[short.end() :]
    elif word in _POSSESSIVE or (word == "her" and pronoun.start == span.start):
        rest = "'s" + rest
    return text[span.start : pronoun.start] + referent.words + rest
