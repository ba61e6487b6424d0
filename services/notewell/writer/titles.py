"""Decides which subject a memory goes under."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from notewell.shared.events.findings import About, Candidate
from notewell.shared.memory import Group, Kind, Scope

_LONGEST_TITLE = 80
_NAMED_GROUPS = (Group.AREAS, Group.PEOPLE)


@dataclass(frozen=True)
class Title:
    group: Group
    text: str
    # Taken from the memory's own words, so that other memories can join it by mentioning it.
    from_words: bool = False


@dataclass(frozen=True)
class Existing:
    id: UUID
    group: str
    title: str
    terms: frozenset[int]


def _named(group: Group, name: str) -> Title:
    name = " ".join(name.split())[:_LONGEST_TITLE]
    keeps_its_case = not name.split()[0].islower()
    return Title(group, name if keeps_its_case else name[0].upper() + name[1:], from_words=True)


def proposed(candidate: Candidate, scope: Scope, project: str | None) -> Title:
    """The title that the statement itself suggests."""
    person, area, kind = candidate.person, candidate.area, candidate.kind
    is_own = scope is Scope.PERSONAL and candidate.about is not About.WORK
    if project:
        return Title(Group.PROJECTS, project[:_LONGEST_TITLE])
    if is_own and kind in (Kind.PREFERENCE, Kind.RULE) and not person:
        return Title(Group.YOU, "Preferences")
    leads = bool(person and area and candidate.text.find(person) < candidate.text.find(area))
    if person and (not area or (leads and kind not in (Kind.COMMITMENT, Kind.DECISION))):
        return _named(Group.PEOPLE, person)
    if is_own and kind is not Kind.COMMITMENT and (candidate.about is About.ME or not (area or candidate.topic)):
        return Title(Group.YOU, "Profile")
    if area:
        return _named(Group.AREAS, area)
    if kind is Kind.COMMITMENT:
        return Title(Group.TOPICS, "Commitments")
    if candidate.topic:
        return _named(Group.TOPICS, candidate.topic)
    if scope is Scope.PERSONAL and kind is Kind.PREFERENCE:
        return Title(Group.YOU, "Preferences")
    return Title(Group.TOPICS, "General")


def joined(
    title: Title, title_terms: frozenset[int], text_terms: frozenset[int], existing: Sequence[Existing]
) -> Existing | None:
    """The existing subject to go under instead: "Priya" joins "Priya Shah", unless there are two Priyas."""
    if title.group in (Group.YOU, Group.PROJECTS):
        return None
    if title.from_words and title_terms:
        kin = [e for e in existing if (e.group == Group.PEOPLE) == (title.group is Group.PEOPLE)]
        if same := [e for e in kin if e.terms == title_terms]:
            return same[0]
        if title.group in _NAMED_GROUPS:
            nested = [e for e in kin if e.group == title.group and (e.terms < title_terms or title_terms < e.terms)]
            return nested[0] if len(nested) == 1 else None
    mentioned = [e for e in existing if e.terms <= text_terms and (e.group in _NAMED_GROUPS or not title.from_words)]
    return max(mentioned, key=lambda e: (e.group == Group.AREAS, len(e.terms), e.title), default=None)
