"""Finds the terms that an organization has added to what is never kept."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import regex

_UNSEEN = regex.compile(r"[\p{Cf}\u0300-\u036f]")
_SEPARATOR = r"[\s_\-‐–]"
# A term is a whole word only in scripts that put spaces between words.
_SPACED = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"


def mentions(text: str, terms: Sequence[str]) -> bool:
    """Whatever its case, accents or hyphens, and in the plural too."""
    pattern = _pattern(tuple(terms)) if terms else None
    return bool(pattern and pattern.search(_folded(text)))


@lru_cache(maxsize=256)
def _pattern(terms: tuple[str, ...]) -> "regex.Pattern[str] | None":
    alternatives = []
    for term in terms:
        if words := [word for word in regex.split(_SEPARATOR, _folded(term)) if word]:
            before = f"(?<!{_SPACED})" if regex.match(_SPACED, words[0][0], regex.V1) else ""
            after = f"s?(?!{_SPACED})" if regex.match(_SPACED, words[-1][-1], regex.V1) else ""
            alternatives.append(before + f"{_SEPARATOR}*".join(map(regex.escape, words)) + after)
    return regex.compile("|".join(alternatives), regex.V1) if alternatives else None


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", _UNSEEN.sub("", unicodedata.normalize("NFKD", text).casefold()))
