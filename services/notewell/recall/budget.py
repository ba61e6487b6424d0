"""Estimates tokens from above, and shares a budget among the sections of context."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

# One token each: a syllable-sized run of small letters, or any other character. A word takes the space before it.
_TOKEN = re.compile(r"(?: (?=[a-zA-Zа-яё]))?(?:[b-df-hj-np-tv-zA-Z]?[aeiou][b-df-hj-np-tv-z]?|.)", re.DOTALL)
_ONE_TOKEN = re.compile(r"[\x00-\x7fа-яё]+")


def tokens(text: str) -> int:
    """No fewer than common chat tokenizers count. Outside ASCII and Russian that is one for each byte."""
    count = len(_TOKEN.findall(text))
    if text.isascii():
        return count
    rest = _ONE_TOKEN.sub("", text)
    return count + len(rest.encode()) - len(rest)


def shortened(text: str, room: int) -> str:
    """The longest start of the text that fits, marked if anything is missing."""
    if len(text) <= room * 4 and tokens(text) <= room:
        return text
    low, high = 0, min(len(text), room * 4)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if tokens(f"{text[:middle]}...") <= room else (low, middle - 1)
    return f"{text[:low]}..." if low else ""


@dataclass
class Page:
    """Lines under headings, within a number of tokens. A key appears once, under the first heading to take it."""

    room: int
    sections: dict[str, list[str]] = field(default_factory=dict)
    shown: set[Hashable] = field(default_factory=set)

    def fill(self, heading: str, lines: Iterable[tuple[Hashable, str]], share: float = 1.0) -> None:
        """Takes lines in order until they have used their share of the room that is left."""
        floor = self.room * (1 - share)
        for key, line in lines:
            if key in self.shown:
                continue
            is_first = heading not in self.sections
            cost = tokens(line) + 1 + (tokens(heading) + 1 if is_first else 0)
            if self.room - cost < (0 if is_first else floor):
                # One long memory must not leave its section empty.
                if is_first:
                    continue
                return
            self.room -= cost
            self.shown.add(key)
            self.sections.setdefault(heading, []).append(line)

    def lines(self, headings: Iterable[str]) -> list[str]:
        return [line for heading in headings if heading in self.sections for line in (heading, *self.sections[heading])]
