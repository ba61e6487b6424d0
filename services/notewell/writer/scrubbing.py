"""Decides which sentences elsewhere carry the words of a removed memory. In doubt, the sentence goes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from notewell.shared.text.words import sentences, terms


@dataclass(frozen=True)
class Words:
    statements: tuple[frozenset[str], ...]
    # Titles of people and areas that no memory mentions any more.
    names: tuple[frozenset[str], ...]
    # Lower-case substrings, one of which any text to scrub contains: a cheap first cut for SQL.
    needles: tuple[str, ...]

    @classmethod
    def of(cls, statements: Iterable[str], names: Iterable[str] = ()) -> Self:
        statements, names = list(statements), list(names)
        written = {word.strip(".,;:!?\"'()") for text in statements for word in text.split() if terms(word)}
        needles = {term for text in statements for term in terms(text)} | written | {word.lower() for word in written}
        return cls(
            tuple({found for text in statements if (found := frozenset(terms(text)))}),
            tuple({found for name in names if (found := frozenset(terms(name)))}),
            tuple(needles),
        )

    def are_in(self, text: str, *, its_own_turn: bool = False) -> bool:
        """In the turn that a memory came from, one shared word is enough: the reply will have echoed it."""
        present = set(terms(text))
        return any(name <= present for name in self.names) or any(
            len(statement & present) >= (1 if its_own_turn else max(min(2, len(statement)), len(statement) / 2))
            for statement in self.statements
        )

    def taken_out_of(self, text: str, *, its_own_turn: bool = False) -> str:
        pieces = [text[start:end] for start, end in sentences(text)]
        left = [piece for piece in pieces if not self.are_in(piece, its_own_turn=its_own_turn)]
        return text if len(left) == len(pieces) else " ".join(left)
