"""Draws bare statements, as people add by hand: harmless ones, and as many that are never kept.

In the span corpus most short statements that stand alone are disclosures, so a tagger trained on it alone takes
brevity itself for a sign.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from notewell.shared.models.labels import BLOCKED
from training.augment import is_english
from training.corpus import CORPUS, Message, Pair, parse_pairs, read
from training.fillers import Fillers

_FRAMED_NOTES, _FRAMED_PAIRS = 900, 250
# Lists of memories that other assistants export often leave the subject out.
_SUBJECTS = ((r"I(?:'m| am) ", "Is "), (r"I(?: have|'ve got) ", "Has "), (r"I was ", "Was "), (r"I take ", "Takes "))


def _lines(folder: str) -> list[str]:
    return list(read(folder, lambda line, _: line))


class Notes:
    def __init__(self, pairs: Sequence[list[Pair]], messages: Sequence[Message], rng: random.Random) -> None:
        self._rng, self._fillers = rng, Fillers([message for message in messages if is_english(message)], rng)
        self._frames, self._pair_frames = _lines("notes"), _lines("note-pairs")
        files = sorted((CORPUS.parent / "queries").glob("*.txt"))
        searched = [line.split(" | ")[0] for file in files for line in file.read_text("utf-8").splitlines()]
        compared = [text for line in pairs for p in line if p.sign in ">=+" for text in (p.stored, p.later)]
        doubtful = {"", *_lines("doubtful")}
        self._written = [t for t in dict.fromkeys(searched + compared) if t not in doubtful and not t.startswith("? ")]
        self._blocked = [span for message in messages for span in message.spans() if span[0].label in BLOCKED]

    def harmless(self) -> list[str]:
        written = (re.sub(r"%(?=\s|'|$)(?<!\d%)", "{company}", text.replace("@", "{name}")) for text in self._written)
        frames = [*written, *self._rng.choices(self._frames, k=_FRAMED_NOTES)]
        return [self._fillers.fill(frame) + self._rng.choice(("", ".")) for frame in frames]

    def blocked(self) -> list[Message]:
        messages = []
        for first, *rest in self._blocked:
            texts = {first.text[:1].upper() + first.text[1:]}
            texts |= {re.sub(f"^{subject}", without, first.text) for subject, without in _SUBJECTS}
            messages += [Message((replace(first, text=text), *rest)) for text in sorted(texts)]
        return messages

    def pairs(self) -> list[Pair]:
        frames = self._rng.choices(self._pair_frames, k=_FRAMED_PAIRS)
        return [pair for frame in frames for pair in parse_pairs(self._fillers.fill(frame, consistently=True))]
