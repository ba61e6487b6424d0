"""Translates text into a line of symbols that is the same in every language, so that one grammar reads them all.

"bis nächsten Freitag um 16 Uhr" becomes "by next W4 at 16 oclock". Any other word becomes "_" if it is a function word
and "?" if not; punctuation becomes ",".
"""

import re
from functools import cache
from typing import NamedTuple

from notewell.shared.text.date_lexicon import UNSPACED, fold, lexicon, tokens
from notewell.shared.text.date_vocabulary import EXTRA
from notewell.shared.text.function_words import FUNCTION_WORDS, WORDS_BY_LANGUAGE

UNIT = "(?:minute|hour|workday|day|week|month|quarter|year)"

_SPACED = tuple(language for language in EXTRA if language not in UNSPACED)
_CJK = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]")
_NUMERIC = re.compile(r"\d{1,4}(?:[.:/-]\d{1,4}){0,2}", re.ASCII)
_GLUED = re.compile(r"(?<![\w-])(\d\d?)[hu](\d\d)\b|(?<=-\d\d)t(?=\d\d:)")
_ROUGH_WORD = re.compile(r"[a-z]+|\d\d(?=\d\d)|\d(?=/\d|st|nd|rd|th)|[^ -~]")
_NAMES_A_PERIOD = re.compile(r"\b(?:[MWD]-?\d+|day|week|weekend|month|quarter|year|morning|afternoon|evening)\b")

_ROMANCE = ("es", "fr", "pt", "it")
_REWRITES = tuple(
    (languages, re.compile(rf"(?<!\S){pattern}(?!\S)"), replacement)
    for languages, pattern, replacement in (
        (UNSPACED, r"(\d+) M", r"M\1"),
        (UNSPACED, r"(\d{4}) year", r"in \1"),
        (UNSPACED, r"(\d+) dom", r"the \1 th"),
        (UNSPACED, r"((?:next|this|last) month|M\d+) end", r"end \1"),
        (("pt",), r"the day(?= \d)", "the"),
        (("de",), r"(\d\d?) \.(?= M\d)", r"\1 th"),
        (("de",), r"(on|the|by) (\d\d?) \.", r"\1 \2 th"),
        (("de",), r"(\d\d? th) (\d\d?) (?:th|\.)", r"\1 M\2"),
        (("de",), r"(\d\d?\.\d\d?) \.", r"\1."),
        (_ROMANCE, r"the (\d\d?/\d\d?)", r"on \1"),
        (_ROMANCE, r"(at \d\d?(?: hour)?) and ([0-5]\d|5)", r"\1 \2 minute"),
        (_ROMANCE, rf"the (\d\d?)(?! (?:th|\?|past|{UNIT}))", r"the \1 th"),
        (_ROMANCE, r"(?:in |by )?(?:_ )?(?:the )(morning|afternoon|evening)", r"\1"),
        (_ROMANCE, rf"(\d+) past ({UNIT})", r"past \1 \2"),
        (
            ("fr", "pt", "es"),
            r"(?<!\bin )(?!(?<=in by )\d )(?<!back )(?<!past )(\d\d?) hour(?! (?:ago|later))",
            r"\1 oclock",
        ),
        (("nl",), r"(?<!\bin )(?<!past )([\d.:]+) hour(?! ago)", r"\1 oclock"),
        (("en",), r"([1-5]?\d)(?: minute)? past (\d\d?)(?: oclock)?", r"\2 oclock \1 minute"),
        (("en",), r"(at|by) (5|10|20|25)(?: minute)? to (\d\d?)", r"\1 \3 minus \2"),
        (("en",), r"(\d+) of (?:the )?[_?]", r"\1 ?"),
        (_SPACED, rf"a ({UNIT})", r"1 \1"),
        (_SPACED, r"(M\d+|W\d) \.(?= \d)", r"\1"),
        (_SPACED, r"the (?:last|past) (?=\d*\s?(?:day|week|month|year))(\w+)", r"past \1"),
        ((*_SPACED, *UNSPACED), r"(?:of|the(?! \d+ th)) (?:the (?!\d))?(\S+)", r"\1"),
        (_ROMANCE, rf"(W\d|weekend|{UNIT}) (coming|last)(?! (?:W\d|{UNIT}))", r"\2 \1"),
        ((*_SPACED, *UNSPACED), rf"back (\d+ {UNIT})", r"\1 ago"),
        ((*_SPACED, *UNSPACED), r"\.", ","),
    )
)


class Reading(NamedTuple):
    language: str
    symbols: str


def readings(text: str) -> list[Reading]:
    """The text in the languages that explain most of it, then in English, whose time words turn up in all of them."""
    folded = _GLUED.sub(lambda match: f"{match[1]}:{match[2]}" if match[1] else " ", fold(text))
    words = tokens(_joined_month().sub(lambda match: " ".join(filter(None, match.groups())), folded))
    languages = (*UNSPACED, "en") if _CJK.search(folded) else _SPACED
    scored = {language: _translate(words, language) for language in languages}
    best = max(score for score, _ in scored.values())
    likely = [language for language, (score, _) in scored.items() if score == best]
    return [Reading(language, _tidy(scored[language][1], language)) for language in dict.fromkeys([*likely, "en"])]


def may_name_a_period(text: str) -> bool:
    """A quick test that lets most queries skip translation."""
    return not _period_words().isdisjoint(_ROUGH_WORD.findall(fold(text)))


@cache
def _period_words() -> frozenset[str]:
    named = {
        max(reversed(phrase), key=len)
        for language in EXTRA
        for phrase, symbols in lexicon(language).items()
        if _NAMES_A_PERIOD.search(symbols)
    }
    return frozenset(named | {"19", "20", "号", *"0123456789"})


@cache
def _joined_month() -> re.Pattern[str]:
    """Matches "05-Aug-2016" and "Oct/2", which would otherwise be read as codes."""
    phrases = (entry for language in _SPACED for entry in lexicon(language).items())
    names = "|".join(sorted({phrase[0] for phrase, symbols in phrases if re.fullmatch(r"M\d+", symbols)}))
    return re.compile(rf"(?<![\w/-])(?:(\d\d?)[/-]?)?({names})(?:[/-]?(\d\d?))?(?:[/-](\d{{4}}))?(?![\w/-])")


@cache
def _longest_phrases(language: str) -> dict[str, int]:
    """For each word that starts a phrase, the most words that such a phrase has."""
    return {phrase[0]: len(phrase) for phrase in sorted(lexicon(language), key=len)}


def _translate(words: list[str], language: str) -> tuple[int, list[str]]:
    """How many characters this language accounts for, and the symbols. The longest phrase wins."""
    known, longest, common = lexicon(language), _longest_phrases(language), WORDS_BY_LANGUAGE.get(language, frozenset())
    score, at, symbols = 0, 0, []
    while at < len(words):
        word = words[at]
        for size in range(longest.get(word, 0), 0, -1):
            if (phrase := tuple(words[at : at + size])) in known:
                symbols.append(known[phrase])
                score += sum(map(len, phrase))
                at += size
                break
        else:
            symbols.append(_other(word))
            score += len(word) if word in common else 0
            at += 1
    return score, symbols


def _other(word: str) -> str:
    if word == "." or _NUMERIC.fullmatch(word):
        return word
    if word in ",;:!?()。、":
        return ","
    return "_" if word in FUNCTION_WORDS or word == "please" or _CJK.match(word) else "?"


def _tidy(symbols: list[str], language: str) -> str:
    line = " ".join(symbols)
    for languages, pattern, replacement in _REWRITES:
        if language in languages:
            line = pattern.sub(replacement, line)
    return line
