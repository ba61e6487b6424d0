"""Finds what must never be kept, by the tagger's reading and by format."""

from typing import NamedTuple

from notewell.shared.memory import Category
from notewell.shared.models.labels import BLOCKED
from notewell.shared.models.reading import Reading
from notewell.shared.text.secrets import find_formatted

# A statement read without its message needs this much to be refused. A wrong guess turns away a note that someone
# chose to save, where for a statement from a chat it only passes over a remark.
SURE_ALONE, SURE_FROM_A_CHAT = 0.85, 0.5


class Hit(NamedTuple):
    start: int
    end: int
    category: Category

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


def blocked_in(text: str, reading: Reading, at_least: float = 0.0) -> list[Hit]:
    tagged = [span for span in reading.labelled(*BLOCKED) if span.probability >= at_least]
    hits = [Hit(span.start, span.end, Category(span.label)) for span in tagged]
    return sorted(hits + [Hit(*found) for found in find_formatted(text)])
