"""Decides what context holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from uuid import UUID
from zoneinfo import ZoneInfo

from notewell.recall.budget import Page, shortened, tokens
from notewell.shared import frame
from notewell.shared.memory import Memory, Scope, Step
from notewell.shared.recall_api import Context
from notewell.shared.settings import Section

_NOTES = "Notes on this chat:"
# In the order shown. Only the last depends on the message.
_HEADINGS = {
    Section.ORG: "Organization:",
    Section.PROFILE: "About the person:",
    Section.COMMITMENTS: "Open commitments:",
    Section.RECENT: "Recent:",
    Section.INDEX: "Subjects you can open by name:",
    None: _NOTES,
    Section.RELEVANT: "Relevant now:",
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


@dataclass
class Material:
    """What might be shown, each section's most wanted first. Memories are built only when their turn comes."""

    ids: dict[Section, list[UUID]]
    memory: Callable[[UUID], Memory]
    subjects: Sequence[Listed] = ()
    names: dict[str, str] = field(default_factory=dict)
    notes: str = ""


def compose(material: Material, sections: Sequence[Section], budget: int, zone: ZoneInfo) -> Context:
    page = Page(budget - _FRAME)
    if page.room <= 0:
        return Context()

    def lines(section: Section) -> Iterator[tuple[UUID, str]]:
        for memory_id in material.ids.get(section, ()):
            if memory_id not in page.shown:
                yield memory_id, frame.memory_line(material.memory(memory_id), material.names, zone)

    # Held back with or without a message, which keeps everything before it the same, byte for byte.
    reserved = int(page.room * _RELEVANT_SHARE) if Section.RELEVANT in sections else 0
    page.room -= reserved
    if notes := shortened(frame.inert(material.notes), int(page.room * _NOTES_SHARE)):
        page.fill(_NOTES, [(None, f"- {notes}")])
    for section, share in _FIRST_SHARES.items():
        page.fill(_HEADINGS[section], lines(section), share)
    for section in _FIRST_SHARES:
        page.fill(_HEADINGS[section], lines(section))
    page.fill(_HEADINGS[Section.RECENT], lines(Section.RECENT), _RECENT_SHARE if material.subjects else 1)
    others = (subject for subject in material.subjects if subject.oldest_id not in page.shown)
    page.fill(_HEADINGS[Section.INDEX], ((s.id, frame.subject_line(s.title, s.scope)) for s in others))
    page.room += reserved
    page.fill(_HEADINGS[Section.RELEVANT], lines(Section.RELEVANT))

    body = [line for h in _HEADINGS.values() if h in page.sections for line in (h, *page.sections[h])]
    if not body:
        return Context()
    offered = dict.fromkeys(memory_id for section in Section for memory_id in material.ids.get(section, ()))
    memories = [material.memory(memory_id) for memory_id in offered if memory_id in page.shown]
    text = "\n".join([frame.OPENING, *body, frame.CLOSING])
    return Context(text=text, memories=memories, steps=recalled(memories))


def recalled(memories: Sequence[Memory]) -> list[Step]:
    titles = list(dict.fromkeys(memory.subject.title for memory in memories))
    if len(titles) > _TITLES_IN_A_LABEL:
        titles[_TITLES_IN_A_LABEL - 1 :] = [f"{len(titles) - _TITLES_IN_A_LABEL + 1} more"]
    named = " and ".join(filter(None, [", ".join(titles[:-1]), *titles[-1:]]))
    return [Step(type="recalled", label=f"Recalled {named}")] if titles else []
