"""Decides what context holds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self
from uuid import UUID
from zoneinfo import ZoneInfo

from notewell.recall.budget import Page, shortened, tokens
from notewell.shared import frame
from notewell.shared.memory import Memory, Scope, Step
from notewell.shared.recall_api import Context
from notewell.shared.settings import Section

_NOTES, _RELEVANT = "Notes on this chat:\n- ", "Relevant now:"
_HEADINGS = {
    Section.ORG: "Organization:",
    Section.PROFILE: "About the person:",
    Section.COMMITMENTS: "Open commitments:",
    Section.RECENT: "Recent:",
    Section.INDEX: "Subjects you can open by name:",
}
# Each gets its share of what is left before any gets more, so that a long section cannot crowd out the next.
_FIRST_SHARES = {Section.ORG: 0.35, Section.PROFILE: 0.5, Section.COMMITMENTS: 0.6}
_NOTES_SHARE, _RELEVANT_SHARE, _RECENT_SHARE = 0.5, 0.25, 0.7
_FRAME = tokens(frame.OPENING) + 1 + tokens(frame.CLOSING)
_TITLES_IN_A_LABEL = 3


@dataclass(frozen=True)
class Listed:
    """A subject for the index. It is left out once its oldest memory, and so all of it, has been shown."""

    id: UUID
    title: str
    scope: Scope
    oldest_id: UUID


@dataclass(frozen=True)
class Material:
    """What might be shown, each section's most wanted first. Memories are built only when their turn comes."""

    ids: Mapping[Section, Sequence[UUID]]
    memory: Callable[[UUID], Memory]
    subjects: Sequence[Listed] = ()
    names: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    """How a budget is divided before any memory is looked at."""

    notes: str
    for_opening: int
    for_relevant: int

    @classmethod
    def of(cls, budget: int, sections: Sequence[Section], notes: str) -> Self:
        room = max(0, budget - _FRAME)
        # Held back with or without a message, which keeps everything before it the same, byte for byte.
        reserved = int(room * _RELEVANT_SHARE) if Section.RELEVANT in sections else 0
        if notes := shortened(frame.inert(notes), int((room - reserved) * _NOTES_SHARE) - tokens(_NOTES)):
            room -= tokens(notes := _NOTES + notes) + 1
        return cls(notes, room - reserved, reserved)


@dataclass(frozen=True)
class Opening:
    """The part of context that depends neither on the message nor on the chat's notes."""

    lines: list[str]
    memories: list[Memory]
    spare: int


def opening(material: Material, room: int, zone: ZoneInfo) -> Opening:
    page = Page(room)

    def lines(section: Section) -> Iterator[tuple[UUID, str]]:
        for memory_id in material.ids.get(section, ()):
            if memory_id not in page.shown:
                yield memory_id, frame.memory_line(material.memory(memory_id), material.names, zone)

    for section, share in _FIRST_SHARES.items():
        page.fill(_HEADINGS[section], lines(section), share)
    for section in _FIRST_SHARES:
        page.fill(_HEADINGS[section], lines(section))
    page.fill(_HEADINGS[Section.RECENT], lines(Section.RECENT), _RECENT_SHARE if material.subjects else 1)
    others = (subject for subject in material.subjects if subject.oldest_id not in page.shown)
    page.fill(_HEADINGS[Section.INDEX], ((s.id, frame.subject_line(s.title, s.scope)) for s in others))
    # What the index did not need.
    page.fill(_HEADINGS[Section.RECENT], lines(Section.RECENT))

    offered = dict.fromkeys(memory_id for section in Section for memory_id in material.ids.get(section, ()))
    memories = [material.memory(memory_id) for memory_id in offered if memory_id in page.shown]
    return Opening(page.lines(_HEADINGS.values()), memories, page.room)


def compose(
    start: Opening, plan: Plan, relevant: Sequence[Memory], names: Mapping[str, str], zone: ZoneInfo
) -> Context:
    page, shown = Page(start.spare + plan.for_relevant), {memory.id for memory in start.memories} if relevant else ()
    page.fill(_RELEVANT, ((m.id, frame.memory_line(m, names, zone)) for m in relevant if m.id not in shown))
    if not (body := [*start.lines, *filter(None, [plan.notes]), *page.lines([_RELEVANT])]):
        return Context()
    memories = [*start.memories, *(memory for memory in relevant if memory.id in page.shown)]
    return Context(text="\n".join([frame.OPENING, *body, frame.CLOSING]), memories=memories, steps=recalled(memories))


def recalled(memories: Sequence[Memory]) -> list[Step]:
    titles = list(dict.fromkeys(memory.subject.title for memory in memories))
    if len(titles) > _TITLES_IN_A_LABEL:
        titles[_TITLES_IN_A_LABEL - 1 :] = [f"{len(titles) - _TITLES_IN_A_LABEL + 1} more"]
    named = " and ".join(filter(None, [", ".join(titles[:-1]), *titles[-1:]]))
    return [Step(type="recalled", label=f"Recalled {named}")] if titles else []
