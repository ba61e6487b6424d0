"""What a query's words say about the memory that it is after."""

import re
from dataclasses import dataclass
from typing import Self

from notewell.shared.text.words import terms

_MOST_TERMS = 24
# "QX-7731", "E1047" and "88-1042", but not "15", "3am" or a year.
_CODE = re.compile(r"(?=.*\d)(?!(?:19|20)\d\d$|\d+(?:[ap]m|st|nd|rd|th|s)$|[\d.:]{1,5}$(?<!\d{3})).{2,}")
_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+|[A-Z]\w+(?=['’]s\b)")
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u3040-\ud7ff]")


def is_latin(text: str) -> bool:
    return text.isascii() or not _OTHER_SCRIPT.search(text)


@dataclass(frozen=True)
class Probe:
    text: str
    terms: tuple[str, ...]
    # Those written with a capital.
    names: frozenset[str]
    # Those of them that are surely names: the capital does not just open a sentence.
    mentioned: frozenset[str]
    codes: frozenset[str]
    # It is only search terms, as "Pellow Homes" is and "who is my manager" is not.
    is_literal: bool

    @classmethod
    def of(cls, text: str) -> Self:
        words = [(word, terms(word)) for word in text.split()]
        names = frozenset(term for word, found in words if word.lstrip("\"'“(")[:1].isupper() for term in found)
        codes = frozenset(found[0] for _, found in words if found and _CODE.match(found[0]))
        mentioned = names.intersection(term for word in _NAME.findall(text) for term in terms(word))
        every = dict.fromkeys(term for _, found in words for term in found)
        kept = sorted(every, key=lambda term: (term not in codes, term not in names))[:_MOST_TERMS]
        is_literal = all(found or not word.isalpha() for word, found in words) or names.issuperset(every)
        return cls(text, tuple(kept), names.intersection(kept), mentioned, codes.intersection(kept), is_literal)

    @property
    def exact_terms(self) -> list[tuple[str, ...]]:
        """A memory that holds all of any one of these is an exact match."""
        return [*((code,) for code in self.codes), *([self.terms] if self.is_literal and self.terms else [])]

    def without(self, names: frozenset[str]) -> str:
        return " ".join(word for word in self.text.split() if names.isdisjoint(terms(word)))
