"""Builds each language's table from phrases to symbols, out of dateparser's locale data and our additions."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any

from notewell.shared.text.date_vocabulary import ENGLISH_ORDINALS, ENGLISH_TENS, EXTRA, NUMBERS

UNSPACED = ("zh", "ja")

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_ACCENT = re.compile(r"[\u0300-\u036f]")
# A code or an amount ("qx-7731", "$5") is one token, so that its digits are never read as a date.
_TOKEN = re.compile(r"(?:[a-z]+-?|[$€£#])\d+(?:[.:/-]\d+)*|\d+(?:[.:/-]\d+)*|[a-z]+|[^\s'-]", re.ASCII)
_RELATIVE = re.compile(r"(in )?(\d) (day|week|month|year)(?: ago)?")


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).replace("’", "'")


def tokens(folded: str) -> list[str]:
    return _TOKEN.findall(folded)


@cache
def lexicon(language: str) -> dict[tuple[str, ...], str]:
    info = import_module(f"dateparser.data.date_translation_data.{language}").info
    entries = {"eod": "end day"} | dict(_numbers(language)) | dict(_from_locale(language, info))
    for rule in EXTRA[language].split(";"):
        symbols, _, phrases = rule.partition(":")
        entries |= {phrase.strip(): symbols.strip() for phrase in phrases.split(",")}
    entries |= dict(_compounds(language, entries))
    return {tuple(tokens(fold(phrase))): symbols for phrase, symbols in entries.items()}


def _from_locale(language: str, info: dict[str, Any]) -> Iterator[tuple[str, str]]:
    # Short forms are mostly other words too ("we", "do", "mar"), so only a month's, which needs a number, are kept.
    for unit in ("minute", "hour", "day", "week", "month", "year"):
        yield from ((name, unit) for name in info[unit] if len(name) > 1 or language in UNSPACED)
    for number, month in enumerate(_MONTHS.split(), 1):
        names = [name for name in info[month] if len(name) > 2 or language in UNSPACED]
        yield from ((name, f"M{number}") for name in names if name.lower() not in NUMBERS.get(language, "").split())
    for number, weekday in enumerate(_WEEKDAYS.split()):
        yield from ((name, f"W{number}") for name in info[weekday] if len(name) > (1 if language in UNSPACED else 4))
    for meaning, phrases in info["relative-type"].items():
        if match := _RELATIVE.fullmatch(meaning):
            offset, unit = int(match[2]) * (1 if match[1] else -1), match[3]
            which = {-1: "last", 0: "this", 1: "next"}.get(offset)
            if unit == "day" or which:
                yield from ((phrase, f"D{offset}" if unit == "day" else f"{which} {unit}") for phrase in phrases)


def _numbers(language: str) -> Iterator[tuple[str, str]]:
    names = {name: number for number, name in enumerate(NUMBERS.get(language, "").split(), 1)}
    ordinals: dict[str, int] = {}
    if language in UNSPACED:
        ones = ["", *"一二三四五六七八九"]
        tens = ["", "十", *(f"{one}十" for one in ones[2:6])]
        names = {tens[number // 10] + ones[number % 10]: number for number in range(1, 60)} | {"两": 2}
    elif language == "en":
        ordinals = {name: number for number, name in enumerate(ENGLISH_ORDINALS.split(), 1)} | {"thirtieth": 30}
        for table in (names, ordinals):
            first_nine = list(table.items())[:9]
            table |= {f"{ten} {one}": big + small for ten, big in ENGLISH_TENS.items() for one, small in first_nine}
        names |= ENGLISH_TENS
    elif language == "de":
        names |= {f"{one.replace('eins', 'ein')}undzwanzig": 20 + small for one, small in list(names.items())[:9]}
        names |= {"dreissig": 30, "einunddreissig": 31}
        irregular = {1: "erst", 3: "dritt", 7: "siebt", 8: "acht"}
        stems = {irregular.get(number, name + ("t" if number < 20 else "st")): number for name, number in names.items()}
        ordinals = {stem + ending: number for stem, number in stems.items() for ending in ("e", "en", "er")}
    yield from ((name, str(number)) for name, number in names.items())
    yield from ((name, f"{number} th") for name, number in ordinals.items())


def _compounds(language: str, entries: dict[str, str]) -> Iterator[tuple[str, str]]:
    days = {phrase: symbol for phrase, symbol in entries.items() if re.fullmatch(r"W\d|D-?\d|weekend", symbol)}
    if language == "zh":
        # In 下周五 the middle character belongs both to "next week" and to "Friday".
        for prefix, which in entries.items():
            if which in ("next", "next 2", "last", "this"):
                yield from ((prefix + name, f"{which} week {day}") for name, day in days.items() if day[0] != "D")
    elif language in ("de", "nl"):
        for suffix, part in (entries | {"morgen": "morning"}).items():
            if part in ("morning", "noon", "afternoon", "evening") and suffix.isalpha():
                yield from ((name + suffix, f"{day} {part}") for name, day in days.items())
