"""Builds a candidate from a span: its kind, its subject's names and, for a commitment, its owner and due time."""

import re
from datetime import datetime

from notewell.extractor.pronouns import Referent
from notewell.shared.events.findings import About, Candidate
from notewell.shared.memory import Kind
from notewell.shared.models.reading import Span
from notewell.shared.text.dates import due_time

# Work may be shown to teammates, so it takes more than a bare majority.
_SURE_OF = {About.WORK: 0.7, About.ME: 0.5, About.LIFE: 0.0}
_POSSESSIVE = re.compile(r"['’]s?$")
# What follows an opening name that is not the one who acts: "Ana and I will", or a recipient in Japanese and Korean.
_NOT_THE_ACTOR = re.compile(r"['’]s (?!going|gonna|\w+ing\b)| and I\b|(?:さん|様|님|씨)?(?:に|へ|에게|한테|께(?!서))")


def candidate_of(statement: str, text: str, span: Span, at: datetime, referent: Referent | None = None) -> Candidate:
    """`statement` is the wording to keep, for the `span` of `text`."""
    names = {mark.name: _POSSESSIVE.sub("", text[mark.start : mark.end]) for mark in reversed(span.marks)}
    if referent:
        names[referent.mark] = referent.words
    names = {mark: name for mark, name in names.items() if name and name.casefold() in statement.casefold()}
    about, kind = About(span.about), Kind(span.label)
    candidate = Candidate(
        text=statement,
        kind=kind,
        about=about if span.about_probability >= _SURE_OF[about] else About.LIFE,
        person=names.get("p"),
        area=names.get("a"),
        topic=names.get("t"),
    )
    if kind is Kind.COMMITMENT:
        candidate.owner = _owner(statement, candidate.person)
        candidate.due_at = due_in(text, span, at)
    return candidate


def due_in(text: str, span: Span, at: datetime) -> datetime | None:
    """From the words marked as the due time, which may be split ("at 4 … on Friday"), or else from the whole span."""
    marked = [mark for mark in span.marks if mark.name == "d"]
    phrases = [text[marked[0].start : marked[-1].end], text[marked[0].start : marked[0].end]] if marked else []
    times = (due_time(phrase, at) for phrase in dict.fromkeys([*phrases, text[span.start : span.end]]))
    return next((time for time in times if time), None)


def _owner(statement: str, person: str | None) -> str | None:
    """A person who opens the statement is the one who will act; otherwise the speaker is."""
    if not person or not statement.casefold().startswith(person.casefold()):
        return None
    return None if _NOT_THE_ACTOR.match(statement, len(person)) else person
