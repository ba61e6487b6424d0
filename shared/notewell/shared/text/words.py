"""Cuts text of any script into search terms and into sentences."""

import re
import unicodedata
from functools import lru_cache

import regex
import Stemmer  # type: ignore[import-not-found]

from notewell.shared.text.function_words import FUNCTION_WORDS

LONGEST_TERM = 64

# Scripts without spaces between words, and Korean, which glues its particles to them.
_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]&&[\p{L}\p{M}\p{N}]]"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]"
_RUN_OR_WORD = r"({run}++)|({letter}++(?:[-_./:']{letter}++)*+(?:(?:\+\+|#)(?!\w))?)"
_TOKEN = regex.compile(_RUN_OR_WORD.format(run=_UNSPACED, letter=_LETTER), regex.V1)
# The same, several times as fast, for a text with no other characters.
_ASCII_TOKEN = re.compile(_RUN_OR_WORD.format(run=r"[^\0-\x7f]", letter="[A-Za-z0-9]"))
_JOINER = regex.compile(r"[-_./:']")
_CODE = regex.compile(r"[\d_]")
_CLITIC = regex.compile(r"^(?:[cdjlmnst]|qu|[dn]ell|all|un)'(?=\w)|\w*n't$|'(?:s|m|d|re|ve|ll)$")
# Only marks that writers often omit: the vowel signs of Indic scripts are letters.
_ACCENT = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufe00-\ufe0f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_PLAIN_MARKS = str.maketrans({"’": "'", "‐": "-", "\u00ad": None, "\u200d": None})

# A query is too short to tell its language, and must stem as the text did: the script alone picks the stemmer.
_ENGLISH = Stemmer.Stemmer("english", 0)
_STEMMERS = {
    script: Stemmer.Stemmer(language, 0)
    for script, language in {"CYRILLIC": "russian", "GREEK": "greek", "ARABIC": "arabic", "DEVANAGARI": "hindi"}.items()
}


def terms(text: str) -> list[str]:
    """Search terms in order, with repeats. A code such as "QX-7731" gives itself and then its parts."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN_MARKS)
    found: list[str] = []
    for run, token in _ASCII_TOKEN.findall(text) if text.isascii() else _TOKEN.findall(text, concurrent=False):
        if run:
            found += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
        else:
            found += _remembered_terms(token) if len(token) <= LONGEST_TERM else _token_terms(token)
    return found


def _token_terms(token: str) -> tuple[str, ...]:
    folded = _fold(token)
    if token in ("IT", "US"):
        return (folded,)
    if "'" in folded and len(folded) <= LONGEST_TERM:
        folded = _CLITIC.sub("", folded)
    parts = [part for part in _JOINER.split(folded) if part]
    if _CODE.search(folded):
        whole = [folded[:LONGEST_TERM]] if len(parts) > 1 else []
        return (*whole, *map(_stem, parts))
    return tuple(_stem(part) for part in parts if part not in _FUNCTION_WORDS)


_remembered_terms = lru_cache(maxsize=20_000)(_token_terms)


def _fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    bare: str = _ACCENT.sub("", unicodedata.normalize("NFD", word.casefold()))
    return bare.translate(_PLAIN_LETTERS)


_FUNCTION_WORDS = frozenset(map(_fold, FUNCTION_WORDS))


def _stem(word: str) -> str:
    word = word[:LONGEST_TERM]
    if _CODE.search(word):
        return word
    stemmer = _ENGLISH if word.isascii() else _STEMMERS.get(unicodedata.name(word[0], "").partition(" ")[0], _ENGLISH)
    stem: str = stemmer.stemWord(word)
    return stem[:LONGEST_TERM] or word


_CLOSERS = r"""["'”’»)\]」』）*]*+"""
_BREAK = regex.compile(
    r"[\n\r\v\f\x85\u2028\u2029]++"
    rf"|[。！？｡।॥؟۔።။]++{_CLOSERS}"
    rf"|(?<=[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}])[!?]++{_CLOSERS}"
    rf"|(?<![.!?…])(?P<stop>[.!?…]++){_CLOSERS}(?=\s|$)"
)
_LAST_WORD = regex.compile(r"(?r)[\w.]*+")
_NEXT_WORD = regex.compile(r"\s*+(\w*+)")
_NEVER_LAST = regex.compile(
    r"(?i)mrs?|ms|mx|dr|dra|prof|sra?|srta|mme|mlle|hr|dhr|mevr|dott|sig|st|mt|vs|cf|e\.g|i\.e|approx|incl|excl|bzw|ca"
    r"|ggf|inkl|evtl|vgl|z\.b|d\.h|bijv|ej"
)
_SOMETIMES_LAST = regex.compile(
    r"(?i)etc|inc|ltd|co|corp|jr|dept|est|no|nr|fig|vol|pp|tel|ext|min|max|usw|jan|feb|mar|apr|jun|jul|aug|sept?|oct"
    r"|nov|dec|mon|tues?|wed|thu|thurs|fri|sat|sun|(?:\p{L}{1,2}\.)+\p{L}|\d+[ap]\.m"
)
# German writes "the 3rd of May" as "3. Mai".
_AFTER_ORDINAL = regex.compile(
    r"Januar|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember|Quartal|Stock|Etage|\p{Ll}.*"
)


def sentences(text: str) -> list[tuple[int, int]]:
    """Start and end of each sentence, without surrounding space. Every other character is in exactly one."""
    ends = [mark.end() for mark in _BREAK.finditer(text) if _ends_sentence(text, mark)]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        piece = text[start:end]
        if body := piece.strip():
            first = end - len(piece.lstrip())
            spans.append((first, first + len(body)))
    return spans


def _ends_sentence(text: str, mark: "regex.Match[str]") -> bool:
    if mark["stop"] is None:
        return True
    before = _LAST_WORD.match(text, max(0, mark.start() - 16), mark.start())
    after = _NEXT_WORD.match(text, mark.end(), mark.end() + 24)
    word, following = before[0] if before else "", after[1] if after else ""
    if mark["stop"] != ".":
        trails_on = mark["stop"][-1] in ".…" or mark["stop"] != mark[0]
        return not (trails_on and following[:1].islower())
    if _NEVER_LAST.fullmatch(word):
        return False
    if _SOMETIMES_LAST.fullmatch(word):
        return following[:1].isupper()
    if word.isdigit() and len(word) <= 2:
        numbers_a_list = mark.start() == len(word) or text[mark.start() - len(word) - 1] == "\n"
        return not (numbers_a_list or _AFTER_ORDINAL.fullmatch(following))
    if len(word) == 1 and word.lower() != word.upper():
        # An initial, unless a new sentence plainly starts: "J. Smith", but "plan B. We agreed".
        return len(following) > 1 and following.lower() in _FUNCTION_WORDS and following[0].isupper()
    return True
