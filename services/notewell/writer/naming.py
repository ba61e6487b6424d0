"""Decides which memories a request such as "forget the offsite" names. When unsure, it names none."""

import re
from collections.abc import Sequence

from notewell.shared.memory import Group
from notewell.shared.models.tagger import NAMES
from notewell.shared.text.words import terms
from notewell.writer.stored import Stored

_NAMED_IN_OTHER_WORDS, _CLEAR_LEAD = 0.9, 0.25
_NAME = re.compile(r"(?<=\w )[A-Z]\w+")
# In "the note on parking" or "the Leeds bit", these are no part of what is named. In "the entry code", they are.
_ABOUT_A_MEMORY = re.compile(
    r"\b(?:bit|detail|entry|info|memory|note|part|stuff|thing)(?= on | about | please$|$)|\bI mentioned\b| please$"
)


def _asked(request: str) -> set[str]:
    return set(terms(_ABOUT_A_MEMORY.sub(" ", request)))


def whole_subject(request: str, near: Sequence[Stored]) -> Stored | None:
    """A memory of the one person or area that the request names and says no more about."""
    asked = _asked(request)
    fitting = {
        stored.subject_id: stored
        for stored in near
        if asked and stored.grouping in (Group.AREAS, Group.PEOPLE) and asked <= set(terms(stored.title))
    }
    exact = [stored for stored in fitting.values() if asked == set(terms(stored.title))]
    candidates = exact or list(fitting.values())
    return candidates[0] if len(candidates) == 1 else None


def lacks_a_name(request: str, stored: Stored) -> bool:
    """However alike the rest, "the coffee from Brenlow" is not a memory that names only some other firm."""
    asked, held = ({term for name in _NAME.findall(text) for term in terms(name)} for text in (request, stored.text))
    return bool(asked - set(terms(stored.text))) and bool(held - set(terms(request)))


def the_one(request: str, near: Sequence[Stored], chances: Sequence[float]) -> Stored | None:
    """`chances` are the model's, that the request names each memory."""
    asked = _asked(request)
    shared = {stored.id: asked & set(terms(stored.text)) for stored in near}
    ranked = sorted(zip(chances, near, strict=True), key=lambda pair: -pair[0])
    holding_every_word = [stored for stored in near if asked and shared[stored.id] == asked]
    if holding_every_word:
        return holding_every_word[0] if len(holding_every_word) == 1 else None
    if not ranked or ranked[0][0] < (NAMES if shared[ranked[0][1].id] else _NAMED_IN_OTHER_WORDS):
        return None
    rivals = [stored for chance, stored in ranked if chance >= NAMES and ranked[0][0] - chance < _CLEAR_LEAD]
    # Among memories that the model cannot tell apart, only words that the others lack can single one out.
    for stored in rivals:
        if all(shared[other.id] < shared[stored.id] for other in rivals if other is not stored):
            return stored
    return None
