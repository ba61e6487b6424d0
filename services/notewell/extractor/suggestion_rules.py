"""Decides whose chats a daily read may look at, and which statements in them are worth suggesting."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from notewell.shared.audience import May, grant
from notewell.shared.events.findings import About, Candidate
from notewell.shared.events.inbound import Chat
from notewell.shared.memory import Kind
from notewell.shared.models.blocking import Hit
from notewell.shared.models.tagger import REPEATS, REPLACES, Verdict
from notewell.shared.situation import Situation
from notewell.shared.text.words import terms

_FOR_THE_ORG = (Kind.FACT, Kind.RULE, Kind.DECISION, Kind.ADVICE)
# The number of one ticket, order or invoice: "QX-7731", "#512", "48213". A year or a version is not one.
_RECORD_NUMBER = re.compile(r"\b[A-Za-z]{1,6}-\d{3,}|#\d+|(?<![\d.,])(?!(?:19|20)\d\d(?!\d))\d{4,}")
# Bounds on the model's work: each statement is compared with the few that share most words with it.
_MOST_STATEMENTS, _COMPARED_WITH = 200, 4


@dataclass(frozen=True)
class Said:
    candidate: Candidate
    user_id: str
    chat: Chat
    said_at: datetime
    received_at: datetime


@dataclass
class Suggestion:
    """In the words that it was last said in."""

    latest: Said
    chat_ids: set[str] = field(default_factory=set)
    user_ids: set[str] = field(default_factory=set)

    def count(self, said: Said) -> None:
        self.chat_ids.add(said.chat.id)
        self.user_ids.add(said.user_id)


def is_on(reader: Situation) -> bool:
    """A reader with no user is the organization."""
    org, person = reader.settings, reader.member.settings
    if reader.caller.user_id is None:
        return org.enabled and org.org_memory and org.daily_suggestions
    return org.enabled and person.memory and person.daily_suggestions


def may_read(speaker: Situation, *, for_org: bool) -> bool:
    may = grant(speaker).may
    return May.BE_READ_DAILY in may and (speaker.member.settings.org_learning if for_org else May.LEARN_PERSONAL in may)


def suits(candidate: Candidate, *, for_org: bool) -> bool:
    """For a person, how they like to work. For the organization, how the work is done, whoever does it."""
    if candidate.by_agent or candidate.person:
        return False
    if for_org:
        return candidate.about is About.WORK and candidate.kind in _FOR_THE_ORG and not candidate.private
    return candidate.about is About.ME and candidate.kind in (Kind.PREFERENCE, Kind.RULE) and not candidate.area


def stands_clear(candidate: Candidate, blocked: Sequence[Hit]) -> bool:
    """Whether it is apart from what is `blocked` in its sentence. The filter will see the statement without that."""
    if not blocked:
        return True
    copied = re.search(re.escape(candidate.text), candidate.sentence, re.IGNORECASE)
    return copied is not None and not any(hit.overlaps(*copied.span()) for hit in blocked)


def merged(statements: Sequence[Said], compare: Callable[[list[tuple[str, str]]], list[Verdict]]) -> list[Suggestion]:
    """Those from the most chats first, then the latest. One that a later statement replaces is left out."""
    suggestions: list[tuple[Suggestion, set[str]]] = []
    by_text: dict[str, Suggestion] = {}
    for said in sorted(statements, key=lambda said: (said.said_at, said.received_at), reverse=True)[:_MOST_STATEMENTS]:
        text = said.candidate.text
        if text.casefold() not in by_text:
            words = set(terms(text))
            near = [one for one, _ in sorted(suggestions, key=lambda pair: -len(pair[1] & words))[:_COMPARED_WITH]]
            verdicts = compare([(text, later.latest.candidate.text) for later in near])
            same = next((one for one, verdict in zip(near, verdicts, strict=True) if verdict.repeats >= REPEATS), None)
            if same is None and any(verdict.replaces >= REPLACES for verdict in verdicts):
                continue
            if same is None:
                suggestions.append((same := Suggestion(said), words))
            by_text[text.casefold()] = same
        by_text[text.casefold()].count(said)
    return sorted((suggestion for suggestion, _ in suggestions), key=lambda one: -len(one.chat_ids))


def is_single_record(suggestion: Suggestion) -> bool:
    """A number that several people use, such as a standard's or a cost centre's, is common knowledge."""
    return len(suggestion.user_ids) == 1 and _RECORD_NUMBER.search(suggestion.latest.candidate.text) is not None
