"""Masks secrets and id numbers in text that is archived, kept as thread notes or sent to a model provider."""

import re
from collections.abc import Iterator, Sequence

from notewell.shared.memory import Category
from notewell.shared.models.blocking import Hit
from notewell.shared.models.tagger import Tagger
from notewell.shared.text.secrets import find_formatted
from notewell.shared.text.words import sentences

# A text this short is read whole. Of a longer one, only the sentences that the sieve picks are.
_SHORT = 160
SUSPECT = 0.2
_REST_OF_WORD = re.compile(r"[!-~]*[\w=]", re.ASCII)


def mask(tagger: Tagger, texts: Sequence[str]) -> list[str]:
    """Each text with `[secret]` or `[id]` in the place of those, and otherwise as it was."""
    return [_masked(text, [*map(Hit._make, find_formatted(text)), *_tagged(tagger, text)]) for text in texts]


def _tagged(tagger: Tagger, text: str) -> Iterator[Hit]:
    for start, end in [(0, len(text))] if len(text) <= _SHORT or tagger.has_read(text) else _suspect(tagger, text):
        for span in tagger.read([text[start:end]])[0].labelled(Category.SECRET, Category.ID):
            # A span may stop at a symbol inside a password.
            rest = _REST_OF_WORD.match(text, start + span.end)
            yield Hit(start + span.start, rest.end() if rest else start + span.end, Category(span.label))


def _suspect(tagger: Tagger, text: str) -> list[tuple[int, int]]:
    """Stretches worth reading. A value may stand on the line after the words that announce it."""
    stretches: list[tuple[int, int]] = []
    announced = False
    for start, end in sentences(text):
        if announced:
            stretches[-1], announced = (stretches[-1][0], end), False
        elif tagger.chance_of_secret(text[start:end]) >= SUSPECT:
            stretches.append((start, end))
            announced = text[end - 1] not in ".!。"
    return stretches


def _masked(text: str, hits: list[Hit]) -> str:
    parts, done = [], 0
    for start, end, category in sorted(hits):
        if start >= done:
            parts += [text[done:start], f"[{category}]"]
        done = max(done, end)
    return "".join(parts) + text[done:]
