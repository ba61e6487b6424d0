"""Draws bare statements, as people add by hand: harmless ones, and as many that are never kept.

In the span corpus most short statements that stand alone are disclosures, so a tagger trained on it alone takes
brevity itself for a sign.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from notewell.shared.models.labels import BLOCKED
from training.augment import Runs, is_english
from training.corpus import ANY_KIND, Message, Pair, Run, parse_pairs, read
from training.fillers import Fillers
from training.queries import Entry

_WRITTEN, _BLOCKED, _FRAMED_NOTES, _FRAMED_PAIRS = 2400, 2600, 600, 150
_SEARCHES, _IDLE, _SHORT = 1000, 1200, 80
# Lists of memories that other assistants export often leave the subject out.
_SUBJECTS = ((r"I(?:'m| am) ", "Is "), (r"I(?: have|'ve got) ", "Has "), (r"I was ", "Was "), (r"I take ", "Takes "))


def _lines(folder: str) -> list[str]:
    return list(read(folder, lambda line, _: line))


def written_statements(pairs: Sequence[list[Pair]], searched: Sequence[Entry]) -> list[Runs]:
    """The memories of the pairs and of the embedder's data, as spans with no kind and no marks."""
    compared = [text for line in pairs for p in line if p.sign in ">=+" for text in (p.stored, p.later)]
    texts = dict.fromkeys([*compared, *(entry.memory for entry in searched if entry.memory)])
    doubtful = set(_lines("doubtful"))
    return [(Run(text.rstrip(".。"), ANY_KIND, opens=True, seed=True),) for text in texts if text not in doubtful]


class Notes:
    def __init__(
        self, written: Sequence[Runs], messages: Sequence[Message], searched: Sequence[Entry], rng: random.Random
    ) -> None:
        self._searches = [query.rstrip("?") for entry in searched for query in entry.queries]
        idle = (message.text for message in messages if not message.labels and not message.assistant)
        self._idle = [text.rstrip(".!") for text in idle if 3 < len(text) < _SHORT and text[-1] != "?"]
        self._rng, self._fillers = rng, Fillers([message for message in messages if is_english(message)], rng)
        self._written, self._frames, self._pair_frames = written, _lines("notes"), _lines("note-pairs")
        self._blocked = [span for message in messages for span in message.spans() if span[0].label in BLOCKED]

    def harmless(self) -> list[str]:
        frames = self._rng.choices(self._frames, k=_FRAMED_NOTES)
        return [self._fillers.fill(frame) + self._rng.choice(("", ".")) for frame in frames]

    def tagged(self) -> list[Message]:
        """With as many short texts that hold nothing, or any text that is not a question would be kept."""
        rng, spans = self._rng, self._rng.sample(self._written, _WRITTEN)
        for text in rng.sample(self._searches, _SEARCHES) + rng.choices(self._idle, k=_IDLE):
            spans.append((Run(text[:1].upper() + text[1:] if rng.random() < 0.5 else text),))
        for first, *rest in rng.sample(self._blocked, _BLOCKED):
            texts = {first.text[:1].upper() + first.text[1:]}
            texts |= {re.sub(f"^{subject}", without, first.text) for subject, without in _SUBJECTS}
            spans.append((replace(first, text=rng.choice(sorted(texts))), *rest))
        return [Message((*span, Run(".")) if rng.random() < 0.5 else span) for span in spans]

    def pairs(self) -> list[Pair]:
        frames = self._rng.choices(self._pair_frames, k=_FRAMED_PAIRS)
        return [pair for frame in frames for pair in parse_pairs(self._fillers.fill(frame, consistently=True))]
