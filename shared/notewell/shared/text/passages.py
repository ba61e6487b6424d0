"""Cuts messages into the passages that past-chat search ranks."""

from uuid import UUID

import numpy as np
import regex

from notewell.shared.text.hashing import term_keys
from notewell.shared.text.irregular import BASE_FORMS
from notewell.shared.text.words import terms

LONGEST_PASSAGE = 800
_LONGEST_GIST = 200
# From the most natural place to cut to the least; each is searched from the right.
_CUTS = tuple(regex.compile(f"(?r){cut}") for cut in (r"\n\n", r"\n", r"[.!?]\s|[。！？।؟]", r"[\s，、；]"))
_PIECE = regex.compile(r"[\p{Han}\p{Katakana}ー]{1,12}|[\w--\p{Han}\p{Katakana}ー]{1,24}", regex.V1)


def cut(text: str) -> list[str]:
    """Passages that join up to the text again. Each but the last is at least half full."""
    pieces, start = [], 0
    while len(text) - start > LONGEST_PASSAGE:
        half, full = start + LONGEST_PASSAGE // 2, start + LONGEST_PASSAGE
        end = next((found.end() for place in _CUTS if (found := place.search(text, half, full))), full)
        pieces.append(text[start:end])
        start = end
    return [piece for piece in (*pieces, text[start:]) if piece.strip()]


def keys_of(text: str) -> list[int]:
    """Unsalted, since a passage keeps its keys when its chat moves to another shelf."""
    return term_keys(UUID(int=0), (BASE_FORMS.get(term, term) for term in terms(text)))


def packed_keys(text: str) -> bytes:
    """What `passages.terms` holds. Write it whenever `passages.text` is written."""
    return np.array(keys_of(text), "<i4").tobytes()


def gist(role: str, text: str) -> str:
    """What is embedded for a passage. Word search still sees all of it.

    Replies are most of a chat's text and embedding is most of the cost of archiving, so a reply is embedded from its
    longest words, which are mostly its rarest.
    """
    if role == "user" or len(text) <= _LONGEST_GIST * 2:
        return text
    words = list(dict.fromkeys(_PIECE.findall(text)))
    room, chosen = _LONGEST_GIST, set()
    for word in sorted(words, key=lambda word: -len(word.encode())):
        room -= len(word) + 1
        if room < 0:
            break
        chosen.add(word)
    return " ".join(word for word in words if word in chosen) or text
