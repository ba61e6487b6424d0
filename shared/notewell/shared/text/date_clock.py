"""Finds the time of day, or the wait, that a line of symbols names."""

import re
from datetime import time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

END_OF_WORK = time(17)
END_OF_DAY = time(23, 59)

_PARTS_OF_DAY = {
    "midnight": END_OF_DAY,
    "noon": time(12),
    "end day": END_OF_WORK,
    "morning": time(9),
    "afternoon": time(15),
    "evening": time(19),
}
_PART = re.compile(rf"\b(?:{'|'.join(_PARTS_OF_DAY)})\b")
_MINUTES = {"halfpast": 30, "andhalf": 30, "quarterpast": 15, "andquarter": 15, "halfto": -30, "quarterto": -15}
_CLOCK = re.compile(
    r"(?<!\S)(?P<cue>(?:at|by|before|morning|afternoon|evening) )?(?:(?P<lead>halfpast|halfto|quarterpast|quarterto) )?"
    r"(?P<hour>\d\d?)(?:(?P<mark>[:.])(?P<minute>\d\d)(?::\d\d)?)?(?P<oclock> oclock| hour)?"
    r"(?: (?P<trail>andhalf|andquarter)| minus (?P<minus>[0-5]?\d)"
    r"| (?P<spoken>[0-5]?\d)(?: minute|(?= [ap]m|$)))?"
    r"(?: (?P<half>am|pm))?(?: Z(?P<zone>\S+))?(?!\S)"
)
# A number before one of these counts something: "by 3 people".
_COUNTED = re.compile(r" (?:\?|th|minute|workday|day|week|month|quarter|year|\d)(?!\S)")
_AMOUNT = r"(\d{1,4}(?:\.\d\d?)?) (hour|minute)(?: (?:and )?(\d\d?) minute| (andhalf))?"
_WAIT = re.compile(rf"(?<!\S)(?:in (?:by |at )?(?:next )?{_AMOUNT}|{_AMOUNT} later)(?!\S)")


class Clock(NamedTuple):
    """`options` holds both readings of an hour such as "at 9", the likelier first, and none for "at 25:00"."""

    options: tuple[time, ...]
    zone: ZoneInfo | None = None
    exact: bool = True


def find_wait(symbols: str) -> timedelta | None:
    if not (match := _WAIT.search(symbols)):
        return None
    count, unit, minutes, half = match.groups()[:4] if match[1] else match.groups()[4:]
    return timedelta(minutes=(float(count) + (0.5 if half else 0)) * (60 if unit == "hour" else 1) + int(minutes or 0))


def find_clocks(symbols: str) -> list[Clock]:
    parts = _PART.findall(symbols.replace("end #", "end day #"))
    clocks = [_clock(match, parts) for match in _CLOCK.finditer(symbols) if _is_a_time(match)]
    if clocks or not parts:
        return list(dict.fromkeys(clocks))
    part = next(part for part in _PARTS_OF_DAY if part in parts)
    return [Clock((_PARTS_OF_DAY[part],), exact=False)]


def _is_a_time(match: re.Match[str]) -> bool:
    if match["half"] or match["mark"] == ":" or match["oclock"] == " oclock":
        return True
    if match["oclock"]:
        return match["cue"] == "at "
    rest = match.string[match.end() :]
    if rest.startswith((" morning", " afternoon", " evening")):
        return True
    if match["mark"] and rest[:2] == " ?":
        return False
    return (
        bool(match["cue"] or match["lead"] or match["zone"]) and int(match["hour"]) <= 24 and not _COUNTED.match(rest)
    )


def _clock(match: re.Match[str], parts: list[str]) -> Clock:
    hour, minute = int(match["hour"]), int(match["minute"] or match["spoken"] or 0)
    if hour > 24 or minute > 59:
        return Clock(())
    if hour > 12 or hour == 0:
        hours = [hour]
    elif match["half"]:
        hours = [hour % 12 + (12 if match["half"] == "pm" else 0)]
    elif hour == 12:
        hours = [24 if "evening" in parts or "midnight" in parts else 12]
    elif "afternoon" in parts or "evening" in parts:
        hours = [hour + 12]
    elif "morning" in parts or match["hour"].startswith("0"):
        hours = [hour]
    else:
        # At work, "at 4" is in the afternoon.
        hours = [hour + 12] if hour < 7 else [hour, hour + 12]
    minute += _MINUTES.get(match["lead"] or match["trail"], 0) - int(match["minus"] or 0)
    options = tuple(_after_midnight(hour * 60 + minute) for hour in hours)
    return Clock(options, ZoneInfo(match["zone"]) if match["zone"] else None)


def _after_midnight(minutes: int) -> time:
    hour, minute = divmod(max(0, minutes), 60)
    return END_OF_DAY if hour >= 24 else time(hour, minute)
