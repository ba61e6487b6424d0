"""Reads a list of memories that another assistant wrote. Its layout tells entries from headings and remarks."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from notewell.gateway.importing.items import Found, Skip, entries
from notewell.gateway.importing.prompt import PROMPT
from notewell.shared.memory import LONGEST_MEMORY
from notewell.shared.text.words import sentences
from notewell.shared.transfer import LeftOut

LARGEST_LIST = 2**20
_FENCE = re.compile(r"(?:```+|~~~+)[\w -]*")
_RULER = re.compile(r"[-=*_|:—– ]*")
_BULLET = re.compile(r"(?:[-*+–—]\s|[•‣◦▪●·・]|\d{1,5}(?:[.)](?:\s|(?=\[))|、))\s*")
_DAY = r"\d{4}-\d\d(?:-\d\d)?"
# Other digits in brackets, such as a ticket's, are part of the entry. Zeros stand for a date that is not known.
_YEAR = r"(?:19\d\d|20\d\d|0000)"
_DATED = re.compile(
    r"(?:[\[(](?:unknown(?: date)?|date unknown|no date|undated|n/a"
    rf"|(?P<enclosed>[^\[\]()]{{0,20}}{_YEAR}[^\[\]()]{{0,22}}))[\])]"
    rf"\s*[-–—:.]*|(?P<bare>{_DAY}|unknown)(?:\s*[:–—.]|\s+-+|\t)|(?P<day>\d{{4}}-\d\d-\d\d)\s)\s*",
    re.IGNORECASE,
)
# Not the letters that stand for unknown digits, as in "2024-XX-XX", or the units of "2024年3月".
_WORD_IN_A_LABEL = re.compile(r"(?![xmd]{2}\b)[^\W\d]{2}|\b[^\W\d]\d", re.IGNORECASE)
# Never 01/02/2026, which is a different day on each side of the Atlantic.
_DATE_FORMS = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y-%m",
    "%B %d, %Y",
    "%b %d, %Y",
    "%d %B %Y",
    "%d %b %Y",
    "%B %Y",
    "%b %Y",
    "%Y",
)
_HEADING = re.compile(r"#{1,6}\s.*|(?:\d+[.)]\s*)?(\*\*|__)[^*_]{1,60}(?<![.!。])\1\s*[:：]?|[^!?。]{0,80}[:：]")
_EMPHASIS = re.compile(r"\*\*([^*]+)\*\*")
_TAG = re.compile(r"\[(stated|inferred)\]\s*", re.IGNORECASE)
_CONFIDENCE = re.compile(r"Confidence ?= ?(\w+)\.?$", re.IGNORECASE)
_ABOUT_THE_DEVICE = ("recent conversation content", "user interaction metadata")
_SECTIONS = (
    *("instructions", "identity", "career", "projects", "preferences", "model set context"),
    *("assistant response preferences", "notable past conversation topic highlights", "helpful user insights"),
    *_ABOUT_THE_DEVICE,
)
_OWN_PROMPT = frozenset(PROMPT.splitlines())
_ASKS_FOR_THE_LIST = re.compile(
    r"\b(?:list|export) (?:every|all)\w*.{0,40}(?:memor|stored|you know).{0,80}about me", re.IGNORECASE
)
# Where nothing in the layout sets them apart, remarks are known by their stock phrases.
_REMARK = re.compile(
    r"(?:sure|certainly|of course|absolutely|okay)[!,.]|(?:here|below)(?:['’]s| is| are)\b|let me know\b"
    r"|(?:this|that)(?:['’]s| is) (?:all|everything|it\b|(?:the|a|my) (?:complete|full|partial))"
    r"|if you(?:['’]d| would)? (?:like|want)\b"
    r"|i (?:have no|do(?: not|n['’]t) have any) .{0,30}(?:memor|stored|about you)",
    re.IGNORECASE,
)
_NOTHING_TO_SAY = re.compile(r"\(?(?:none|n/a|unknown|no entries|nothing)(?: stored| saved| recorded)?\.?\)?", re.I)


@dataclass
class _Line:
    number: int
    text: str
    is_fenced: bool
    # It has a bullet, a number or a date.
    is_marked: bool = False
    is_heading: bool = False
    said_at: datetime | None = None


def _day(written: str) -> datetime | None:
    """At noon, which is the same day almost everywhere."""
    for form in _DATE_FORMS:
        with suppress(ValueError):
            day = datetime.strptime(re.sub(r"(?<=\d)[T ]\d\d:.*", "", written), form).replace(hour=12, tzinfo=UTC)
            return day if day.year >= 1970 else None
    return None


def _section(text: str) -> str:
    return text.strip("#*_:： 0123456789.)").casefold()


def _line(number: int, text: str, is_fenced: bool) -> _Line:
    if is_row := text.startswith("|") and text.endswith("|"):
        text = ": ".join(filter(None, map(str.strip, text.split("|"))))
    bullet = _BULLET.match(text)
    text = text[bullet.end() :] if bullet else text
    if _HEADING.fullmatch(text) or _section(text) in _SECTIONS:
        return _Line(number, text, is_fenced, is_heading=True)
    text = _EMPHASIS.sub(r"\1", text)
    if dated := _DATED.match(text):
        said_at = _day(dated["enclosed"] or dated["bare"] or dated["day"] or "")
        # "[PAY-2024]" or "(Budget 2025)" says what the entry is about, and stays with it.
        is_a_label = not said_at and _WORD_IN_A_LABEL.search(dated["enclosed"] or "")
        return _Line(number, text if is_a_label else text[dated.end() :], is_fenced, is_marked=True, said_at=said_at)
    return _Line(number, text, is_fenced, is_marked=is_row or bool(bullet))


def _lines(text: str) -> list[_Line]:
    """With each entry that runs over several lines made one."""
    lines: list[_Line] = []
    is_fenced, paragraph = False, 0
    for number, written in enumerate(map(str.strip, text.splitlines()), start=1):
        if written.startswith("|") and _RULER.fullmatch(written) and len(lines) > paragraph:
            lines[-1].is_heading = True
        if is_fence := bool(_FENCE.fullmatch(written)):
            is_fenced = not is_fenced
        if is_fence or written in _OWN_PROMPT or _RULER.fullmatch(written):
            paragraph = len(lines)
            continue
        line = _line(number, written, is_fenced)
        if line.is_marked or line.is_heading:
            paragraph = len(lines) + line.is_heading
        lines.append(line)
        if _CONFIDENCE.search(written[-40:]):
            _join(lines, paragraph)
            paragraph = len(lines)
        elif len(lines) - paragraph > 1 and lines[paragraph].is_marked and _runs_on(lines[-2], written):
            _join(lines, len(lines) - 2)
    return lines


def _runs_on(line: _Line, following: str) -> bool:
    return following[0].islower() and len(line.text) < LONGEST_MEMORY


def _join(lines: list[_Line], first: int) -> None:
    if first < len(lines):
        lines[first].text = " ".join(line.text for line in lines[first:])
        del lines[first + 1 :]


def _without_prompt(lines: list[_Line]) -> Iterator[_Line]:
    """Another product's prompt, pasted along with its reply, runs until the reply plainly starts."""
    in_prompt = False
    for line in lines:
        if not (line.is_fenced or line.is_marked) and _ASKS_FOR_THE_LIST.search(line.text):
            in_prompt = True
        elif line.is_fenced or line.said_at or _REMARK.match(line.text):
            in_prompt = False
        if not in_prompt:
            yield line


def _is_bare_heading(line: _Line, following: _Line | None) -> bool:
    is_a_name = len(line.text.split()) <= 3 and line.text[-1:].isalpha()
    return not line.is_marked and is_a_name and following is not None and following.is_marked


def _entries(line: _Line, where: str, said_at: datetime | None) -> Found:
    text, tag, confidence = line.text, _TAG.match(line.text), _CONFIDENCE.search(line.text)
    if (tag and tag[1].lower() == "inferred") or (confidence and confidence[1].lower() == "low"):
        yield Skip(where, LeftOut.INFERRED, "The other assistant marked it as its own guess.")
    elif not _NOTHING_TO_SAY.fullmatch(text):
        text = text[tag.end() if tag else 0 : confidence.start() if confidence else None]
        yield from entries(where, text, line.said_at or said_at, is_prose=not line.is_marked)


def stored_list(text: str, where: str, said_at: datetime | None) -> Found:
    """A list or summary inside an export, where no remarks surround it."""
    if len(text) > LARGEST_LIST:
        yield Skip(where, LeftOut.TOO_LONG, f"It is over {LARGEST_LIST:,} characters.")
        return
    for line in _lines(text):
        if not line.is_heading:
            yield from _entries(line, where, said_at)


def pasted_reply(text: str) -> Found:
    lines = list(_without_prompt(_lines(text)))
    has_fence = any(line.is_fenced for line in lines)
    listed = [line.number for line in lines if line.is_marked or line.is_fenced]
    section, section_at = "", 0
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        where = f"line {line.number}"
        if line.is_heading or _is_bare_heading(line, following):
            section, section_at = _section(line.text), line.number
            continue
        if section in _ABOUT_THE_DEVICE or "||||" in line.text:
            yield Skip(where, LeftOut.NOT_A_MEMORY, "It describes recent chats or the device, not the person.")
        elif line.is_marked or line.is_fenced:
            yield from _entries(line, where, None)
        # Prose under a heading is the heading's content; before the first heading or after the list it is talk.
        elif has_fence or (
            listed and (section_at < listed[-1] < line.number or (line.number < listed[0] and not section))
        ):
            yield Skip(where, LeftOut.NOT_A_MEMORY, "It is a remark outside the list.")
        else:
            yield from _prose(line, where)


def _prose(line: _Line, where: str) -> Found:
    said = [line.text[start:end] for start, end in sentences(line.text)]
    statements = [one for one in said if not _REMARK.match(one) and one[-1] not in "?？:："]
    if len(statements) < len(said):
        yield Skip(where, LeftOut.NOT_A_MEMORY, "It is a remark outside the list.")
    if statements:
        yield from _entries(_Line(line.number, " ".join(statements), line.is_fenced), where, None)
