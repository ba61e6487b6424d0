"""Finds what must never be kept, by the tagger's reading and by format."""

import re
from typing import NamedTuple

from notewell.shared.memory import Category
from notewell.shared.models.labels import BLOCKED
from notewell.shared.models.reading import Reading, Span
from notewell.shared.text.secrets import find_formatted

# A statement read without its message needs this much to be refused. A wrong guess turns away a note that someone
# chose to save, where for a statement from a chat it only passes over a remark.
SURE_ALONE, SURE_FROM_A_CHAT = 0.85, 0.5
_SURE_DESPITE_A_LINK = 0.99
# With no credentials, no query and no random-looking part.
_PLAIN_LINK = re.compile(r"https?://(?!\S*(?:[@?=]|\d\w{7}|\w{7}\d))\S+")


class Hit(NamedTuple):
    start: int
    end: int
    category: Category

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


def _needed(text: str, span: Span, at_least: float) -> float:
    """To the tagger any link looks a little like a token."""
    is_link = span.label == Category.SECRET and _PLAIN_LINK.search(text, span.start, span.end)
    return _SURE_DESPITE_A_LINK if at_least and is_link else at_least


def blocked_in(text: str, reading: Reading, at_least: float = 0.0) -> list[Hit]:
    tagged = [span for span in reading.labelled(*BLOCKED) if span.probability >= _needed(text, span, at_least)]
    hits = [Hit(span.start, span.end, Category(span.label)) for span in tagged]
    return sorted(hits + [Hit(*found) for found in find_formatted(text)])
