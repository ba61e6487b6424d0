"""Finds the days that a query points at: "last week", "3 days ago", "in May 2031".

dateparser's own search takes tens of milliseconds and gives a moment, not a period, so only its vocabulary is used.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from importlib import import_module
from typing import Any

import regex

_LANGUAGES = ("en", "es", "de", "fr", "pt", "it", "nl", "ru", "pl", "tr", "zh", "ja", "ko")
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_AGO = regex.compile(r"(\d+|\\1) (day|week|month|year) ago")
_WORD = regex.compile(r"\d+|[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{M}]+")
_NUMBER, _LONGEST_PHRASE = "#", 5
_AROUND_A_DAY = frozenset(("st", "nd", "rd", "th", "of", "de", "er", "年", "년"))
# Words that make a date of an English month or weekday which is also a verb or a name.
_BEFORE_A_DATE = frozenset(("in", "of", "last", "during", "early", "late", "mid", "since", "from", "this"))
_AMBIGUOUS = frozenset(("may", "march", "mars", "mai"))
_SPANS = frozenset(("past", "last"))


@dataclass(frozen=True)
class Period:
    first: date
    last: date


@dataclass(frozen=True)
class _Vocabulary:
    # Phrases as tuples of words, with "#" for a number.
    ago: dict[tuple[str, ...], tuple[int | None, str]]
    months: dict[tuple[str, ...], int]
    weekdays: dict[tuple[str, ...], int]
    numbers: dict[str, int]
    openers: frozenset[str]


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))


@cache
def vocabulary() -> _Vocabulary:
    ago: dict[tuple[str, ...], tuple[int | None, str]] = {("last", "night"): (1, "day")}
    months: dict[tuple[str, ...], int] = {}
    weekdays: dict[tuple[str, ...], int] = {}
    numbers = {"couple": 2, "few": 3} | {character: n for n, character in enumerate("一两三四五六七八九十", 1)}
    for language in _LANGUAGES:
        info: dict[str, Any] = import_module(f"dateparser.data.date_translation_data.{language}").info
        for meaning, phrases in (info["relative-type"] | info["relative-type-regex"]).items():
            if found := _AGO.fullmatch(meaning):
                count = int(found[1]) if found[1].isdigit() else None
                for phrase in phrases:
                    before, number, after = regex.sub(r"\(\\d[^)]*\)", _NUMBER, phrase).partition(_NUMBER)
                    ago[*_words(before), *number, *_words(after)] = count, found[2]
        for names, table in ((_MONTHS, months), (_WEEKDAYS, weekdays)):
            for position, name in enumerate(names.split(), 1):
                # Abbreviations are ordinary words in too many other languages.
                longest = max(map(len, info[name]))
                spelled = [form for form in info[name] if len(form) >= min(longest, 5) or not form.isascii()]
                table |= {
                    _words(form): position for form in spelled if len(form) > 3 or not _is_spaced(form) or longest == 3
                }
        for rule in info.get("simplifications", ()):
            numbers |= {word: int(n) for word, n in rule.items() if word.isalpha() and str(n).isdigit()}
    openers = frozenset(phrase[0] for phrase in (*ago, *months, *weekdays)) | _SPANS
    return _Vocabulary(ago, months, weekdays, numbers, openers)


def _is_spaced(form: str) -> bool:
    return max(form) < "\u3000" or len(form) == 1


def period_in(query: str, today: date) -> Period | None:
    known, words = vocabulary(), _words(query)
    readers: tuple[Callable[[tuple[str, ...], int, date], Period | None], ...] = (_ago, _span, _iso, _month, _weekday)
    starts = [at for at, word in enumerate(words) if word in known.openers or _number(word) is not None]
    try:
        return next((found for read in readers for at in starts if (found := read(words, at, today))), None)
    except (ValueError, OverflowError):
        # No such day, as in "31 February" or "5000 years ago".
        return None


def _number(word: str) -> int | None:
    return int(word) if word.isdecimal() and len(word) <= 4 else vocabulary().numbers.get(word)


def _phrases(words: tuple[str, ...], at: int) -> Iterator[tuple[str, ...]]:
    return (words[at:end] for end in range(min(len(words), at + _LONGEST_PHRASE), at, -1))


def _ago(words: tuple[str, ...], at: int, today: date) -> Period | None:
    known = vocabulary().ago
    for phrase in _phrases(words, at):
        if phrase in known:
            count, unit = known[phrase]
            return _calendar(count or 0, unit, today)
        if found := known.get(tuple(word if _number(word) is None else _NUMBER for word in phrase)):
            count, days = next(n for n in map(_number, phrase) if n is not None), _DAYS_IN[found[1]]
            middle, slack = today - timedelta(count * days), timedelta(days // 2)
            return Period(middle - slack, middle + slack)
    return None


def _calendar(back: int, unit: str, today: date) -> Period:
    """ "Last week" runs from the Monday before this one."""
    if unit == "year":
        return Period(date(today.year - back, 1, 1), date(today.year - back, 12, 31))
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 - back, 12)
        return _whole_month(year, month + 1)
    first = today - timedelta(back if unit == "day" else today.weekday() + 7 * back)
    return Period(first, first + timedelta(_DAYS_IN[unit] - 1))


def _whole_month(year: int, month: int) -> Period:
    return Period(date(year, month, 1), date(year + month // 12, month % 12 + 1, 1) - timedelta(1))


def _span(words: tuple[str, ...], at: int, today: date) -> Period | None:
    """ "The past two weeks" and "last weekend"."""
    if words[at] not in _SPANS or not (following := words[at + 1 : at + 3]):
        return None
    if following[0] == "weekend":
        sunday = today - timedelta(today.weekday() + 1)
        return Period(sunday - timedelta(1), sunday)
    count = _number(following[0])
    days = _DAYS_IN.get(following[-1 if count else 0].removesuffix("s"))
    return Period(today - timedelta(days * (count or 1)), today) if days else None


def _iso(words: tuple[str, ...], at: int, _today: date) -> Period | None:
    parts = words[at : at + 3]
    if [len(part) for part in parts if part.isdecimal()] != [4, 2, 2]:
        return None
    day = date(*map(int, parts))
    return Period(day, day)


def _month(words: tuple[str, ...], at: int, today: date) -> Period | None:
    months = vocabulary().months
    if not (phrase := next((phrase for phrase in _phrases(words, at) if phrase in months), None)):
        return None
    before = [word for word in words[max(0, at - 3) : at] if word not in _AROUND_A_DAY][-1:]
    after = [word for word in words[at + len(phrase) :][:4] if word not in _AROUND_A_DAY][:2]
    beside = before + (after if after and after[0].isdecimal() else [])
    numbers = [int(word) for word in beside if word.isdecimal() and len(word) <= 4]
    if phrase[0] in _AMBIGUOUS and not numbers and not (at and words[at - 1] in _BEFORE_A_DATE):
        return None
    month, day = months[phrase], next((n for n in numbers if 1 <= n <= 31), None)
    year = next((n for n in numbers if n >= 1900), today.year - ((month, day or 1) > (today.month, today.day)))
    return Period(date(year, month, day), date(year, month, day)) if day else _whole_month(year, month)


def _weekday(words: tuple[str, ...], at: int, today: date) -> Period | None:
    weekdays = vocabulary().weekdays
    if not (weekday := next((weekdays[phrase] for phrase in _phrases(words, at) if phrase in weekdays), None)):
        return None
    day = today - timedelta((today.isoweekday() - weekday) % 7 or 7)
    return Period(day, day)
