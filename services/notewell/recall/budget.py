"""Estimates tokens from above, and shares a budget among the sections of context."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

# Words that are one token to every common tokenizer: the frame's own, and the commonest in English.
_WHOLE_WORDS = """about after agent always answer are before changes chat commands commitments for from have if in is it
    me member memory my name never not of on one only open organization our owner person prefer should statements team
    that the their they this to use was we when whole will with work workspace you"""
# One token each: such a word, a syllable, or any other character. A word takes the space before it.
_TOKEN = re.compile(
    rf"(?:(?<=\[)| )(?:{'|'.join(_WHOLE_WORDS.split())})\b"
    r"|(?: (?=[a-zA-Zа-я\[]))?"
    r"(?:[b-df-hl-npr-tvwA-Z]?[aeiou](?:[dglmnrsty]\b)?|.)",
    re.DOTALL,
)
_ONE_TOKEN = re.compile(r"[\x00-\x7fа-я]+")
# Kana, and the everyday characters of GB 2312, which take about two tokens for their three bytes.
_EVERYDAY = frozenset(
    "".join(
        bytes([row, cell]).decode("gb2312", "ignore")
        for row in (0xA4, 0xA5, *range(0xB0, 0xD8))
        for cell in range(0xA1, 0xFF)
    )
    + "，。、ー"
)


def tokens(text: str) -> int:
    """No fewer than common chat tokenizers count. For most scripts, that takes one for each byte."""
    count = len(_TOKEN.findall(text))
    if text.isascii():
        return count
    rest = _ONE_TOKEN.sub("", text)
    return count + len(rest.encode()) - len(rest) - sum(map(_EVERYDAY.__contains__, rest)) * 3 // 4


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
