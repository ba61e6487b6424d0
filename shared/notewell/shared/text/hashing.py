"""Hashes that stand for a text or its words within one space."""

import re
import unicodedata
from collections.abc import Iterable
from uuid import UUID
from zlib import crc32

from notewell.shared.ids import derived

_EDGE_PUNCTUATION = " .!。！\"'“”‘’"
_SPACES = re.compile(r"\s+")


def fingerprint(space: UUID, text: str) -> UUID:
    """Equal for texts that differ only in case, spacing or closing punctuation."""
    plain = _SPACES.sub(" ", unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))
    return derived("text", space, plain.strip(_EDGE_PUNCTUATION))


def term_keys(space: UUID, terms: Iterable[str]) -> list[int]:
    """Each term as a Postgres integer, in order."""
    salt = space.int & 0xFFFFFFFF
    return [crc32(term.encode(), salt) - 2**31 for term in terms]
