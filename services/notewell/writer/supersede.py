"""Decides whether a new statement repeats a stored memory, replaces it, or stands beside it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Literal

from notewell.shared.events.findings import About
from notewell.shared.memory import CommitmentState, Kind, Scope, Source, Status
from notewell.shared.models.tagger import REPEATS, REPLACES
from notewell.shared.text.words import terms
from notewell.writer.stored import Stored

# Someone who adds a statement themselves means it to stand, so only a sure verdict may merge or replace it.
_SURE = 0.97
# With no word in common, a verdict has less to go on.
_WITHOUT_SHARED_WORDS = 0.9
# Of the corpus's pairs, 97% of new values are at least the first this close, and 99% of repeats the second.
RELATED, _REWORDED = 0.53, 0.68
# Learning a refused statement again does more harm than missing a similar one.
_PLAUSIBLE = 0.35
# A tool call and its turn resolve "in an hour" moments apart.
_SAME_TIME = timedelta(minutes=5)
REFUSED = (Status.RETRACTED, Status.DROPPED)
_DELIBERATE = (Source.HAND, Source.MEMBER, Source.INTEGRATION)
_WORD = re.compile(r"[\w'’]+")
_CODE = re.compile(r"\b[A-Za-z]+[-_#]?\d[\w-]*|#\d+")
_LABEL = re.compile(r"([^\W\d]+ )?(#?[\w-]*\d[\w-]*):? \w")


@dataclass(frozen=True)
class Compared:
    stored: Stored
    repeats: float
    replaces: float
    # The cosine of the two, where it is known.
    closeness: float = 1.0


@dataclass(frozen=True)
class Relation:
    # `refused`: it was retracted or dropped. `outdated`: it arrived after the value that replaced it.
    kind: Literal["adds", "repeats", "replaces", "outdated", "refused"]
    others: tuple[Stored, ...] = ()


def _codes(text: str) -> set[str]:
    return {code.casefold() for code in _CODE.findall(text)}


def _label(text: str) -> str | None:
    """The number or code that a statement opens by naming its subject with, as in "Bay 3 holds paint"."""
    found = _LABEL.match(text)
    return found[2].casefold() if found and (not found[1] or terms(found[1])) else None


def _name_different_things(new: Stored, stored: Stored) -> bool:
    """A model reads QX-7731 and QX-7713 as much the same, so identifiers are compared exactly."""
    labels, ours, theirs = (_label(new.text), _label(stored.text)), _codes(new.text), _codes(stored.text)
    if None not in labels and labels[0] != labels[1]:
        return True
    return new.source in _DELIBERATE and bool(ours - theirs) and bool(theirs - ours)


def comparable(new: Stored, stored: Stored) -> bool:
    """Whether the two can be about the same thing at all."""
    if _name_different_things(new, stored):
        return False
    if stored.status in REFUSED and stored.space == new.space:
        return True
    if stored.narrowed_to not in ("", new.narrowed_to) or stored.project_id not in (None, new.project_id):
        return False
    if new.by_agent:
        return True
    if stored.status == Status.SUPERSEDED or stored.state not in (None, CommitmentState.OPEN):
        # Only the same old words arriving again; said afresh, they are a new value or a new promise.
        is_old = new.source == Source.IMPORT or new.said_at <= stored.last_said_at
        return is_old and new.fingerprint == stored.fingerprint
    if new.kind == stored.kind == Kind.COMMITMENT:
        return (new.assignee_id, new.assignee_name) == (stored.assignee_id, stored.assignee_name) or (
            new.scope == Scope.PERSONAL and new.assignee_id is not None and stored.assignee_id is not None
        )
    # In shared memory, "I" is a different person for each author.
    about_speakers = new.scope == Scope.WORKSPACE and not (new.about == stored.about == About.WORK)
    return not about_speakers or new.author_id == stored.author_id


def _has_new_number(new: Stored, stored: Stored) -> bool:
    ours, theirs = (set(re.findall(r"[1-9]\d*", memory.text)) for memory in (new, stored))
    return bool(ours - theirs) and bool(theirs - ours)


def _has_new_time(new: Stored, stored: Stored) -> bool:
    if new.due_at is None or stored.state != CommitmentState.OPEN or new.source == Source.IMPORT:
        return False
    return stored.due_at is None or abs(new.due_at - stored.due_at) > _SAME_TIME


def _swaps_one_word(new: Stored, stored: Stored) -> bool:
    ours, theirs = ({"a" if w == "an" else w for w in _WORD.findall(m.text.casefold())} for m in (new, stored))
    if len(ours - theirs) != 1 or len(theirs - ours) != 1 or len(ours & theirs) < 2 or _has_new_number(new, stored):
        return False
    # Not another form of the same word, nor a name in the place of "I".
    ours_means, theirs_means = terms(*ours - theirs), terms(*theirs - ours)
    return ours_means != theirs_means if ours_means and theirs_means else ours_means == theirs_means


def _newer_word_wins(new: Stored, compared: Compared) -> Compared:
    """The tagger takes some opposites for synonyms. Keeping the newer of two synonyms loses nothing."""
    if new.source in _DELIBERATE or new.kind == Kind.COMMITMENT or not _swaps_one_word(new, compared.stored):
        return compared
    return replace(compared, repeats=0, replaces=compared.replaces + compared.repeats)


def _repeats(new: Stored, compared: Compared) -> bool:
    stored = compared.stored
    # However sure the verdict, words that someone typed themselves are not swallowed by a memory that lacks them.
    if _has_new_number(new, stored) or (new.source in _DELIBERATE and not set(new.terms) <= set(stored.terms)):
        return False
    return compared.repeats >= (_SURE if new.source in _DELIBERATE else REPEATS) and compared.closeness >= _REWORDED


def _replaces(new: Stored, compared: Compared) -> bool:
    # A waiting statement only proposes to replace, and someone will see what.
    is_final = new.source in _DELIBERATE and new.status == Status.KEPT
    if set(new.terms).isdisjoint(compared.stored.terms):
        return not is_final and compared.replaces >= _WITHOUT_SHARED_WORDS
    only_the_last_word_differs = new.terms[:-1] == compared.stored.terms[:-1] and _has_new_number(new, compared.stored)
    return compared.replaces >= (_SURE if is_final and not only_the_last_word_differs else REPLACES)


def relate(new: Stored, compared: Sequence[Compared]) -> Relation:
    deliberate = new.source in _DELIBERATE
    live = [_newer_word_wins(new, c) for c in compared if c.stored.status not in REFUSED]
    same = sorted((c for c in live if _repeats(new, c)), key=lambda c: -c.repeats)
    refused = tuple(c.stored for c in compared if c.stored.status in REFUSED and c.repeats >= _PLAUSIBLE)
    # Once someone has added it again by hand, the kept copy counts and the refusal does not.
    if refused and not deliberate and not any(c.stored.status == Status.KEPT for c in same):
        return Relation("refused", refused)
    if new.by_agent:
        # An agent that rewords what it was given has added nothing, and it never overrules a person.
        echoes = tuple(c.stored for c in live if c.repeats + c.replaces >= _PLAUSIBLE)
        return Relation("refused", echoes) if echoes else Relation("adds")
    if same and not _has_new_time(new, same[0].stored):
        return Relation("repeats", (same[0].stored,))
    replaced = tuple(
        c.stored
        for c in live
        if (_replaces(new, c) or c in same)
        and c.stored.status == Status.KEPT
        and c.stored.project_id == new.project_id
        and (c.stored.kind == Kind.COMMITMENT) == (new.kind == Kind.COMMITMENT)
    )
    if not replaced:
        return Relation("adds")
    newer = tuple(stored for stored in replaced if stored.last_said_at > new.said_at)
    # A save happens now, whatever time the platform's clock gave earlier turns.
    is_dated = new.source in (Source.CHAT, Source.WORKFLOW, Source.IMPORT)
    return Relation("outdated", newer) if newer and is_dated else Relation("replaces", replaced)
