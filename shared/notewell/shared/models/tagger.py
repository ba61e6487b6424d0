"""The tagger: marks what a text says that is worth keeping, blocked or a request, and compares two statements."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from notewell.shared.models import labels
from notewell.shared.models.checkpoint import GRANITE, Checkpoint, Floats, ModelError
from notewell.shared.models.encoder import Encoder, Input
from notewell.shared.models.labels import WINDOW, Role, Task, pair_input
from notewell.shared.models.reading import EMPTY, Reading, decode, sigmoid, softmax
from notewell.shared.models.vocabulary import Pieces, vocabulary_in
from notewell.shared.models.weights import SHIPPED, Weights

DEFAULT_BASE = GRANITE

# Act on a verdict from these probabilities up. Wrongly replacing or merging is worse than missing one.
REPLACES, REPEATS, NAMES = 0.7, 0.8, 0.6

_REMEMBERED_READINGS = 4096
# A later window sees the text's opening again, since that says whether the rest is pasted or pretended.
_OPENING, _MARGIN = 24, 20


@dataclass(frozen=True, slots=True)
class Verdict:
    """Probabilities for a stored memory and a later text. Those of the other task are zero."""

    replaces: float = 0.0
    repeats: float = 0.0
    names: float = 0.0


class Tagger:
    """Safe to share between threads. A text's result does not depend on the texts beside it."""

    def __init__(self, base: Checkpoint, weights_file: Path, cache_dir: Path) -> None:
        weights, pieces = Weights(weights_file), vocabulary_in(base.folder)
        if weights.base_fingerprint != base.fingerprint() or not isinstance(pieces, Pieces):
            raise ModelError(f"The tagger needs the files of {DEFAULT_BASE}, sentencepiece.bpe.model included")

        def build() -> bytes:
            from notewell.shared.models.graph import encoder_graph

            return encoder_graph(weights.all(), base.config)

        self._encoder = Encoder(base, weights["roles"], cache_dir, f"tagger-{weights.digest()}", build)
        self._base, self._pieces = base, pieces
        self._sieve = weights["sieve.hidden"], weights["sieve.output"], weights["sieve.bias"]
        self._readings: OrderedDict[bytes, Reading] = OrderedDict()
        self._lock = threading.Lock()

    @classmethod
    def load(cls, cache_dir: Path, base: str = DEFAULT_BASE) -> "Tagger":
        """`base` is the hub name or a folder of the model that the tagger was trained from."""
        return cls(Checkpoint.open(base), SHIPPED, cache_dir)

    def read(self, texts: Sequence[str], *, assistant: bool = False) -> list[Reading]:
        """Reads each text to its end, as a person's words or as an assistant's. Several cost less than one by one."""
        role = Role.ASSISTANT if assistant else Role.USER
        known = {text: reading for text in texts if (reading := self._recall(_key(text, role)))}
        if unread := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(unread, self._read(unread, role), strict=True))
        return [known[text] for text in texts]

    def has_read(self, text: str) -> bool:
        """Whether reading this text, as a person's words, would cost nothing."""
        return self._recall(_key(text, Role.USER)) is not None

    def compare(self, pairs: Sequence[tuple[str, str]], task: Task) -> list[Verdict]:
        """Judges each stored memory against a later statement or request."""
        ids = self._pieces.ids
        inputs = (Input(*pair_input(ids(stored), ids(later), task)) for stored, later in pairs)
        return [_verdict(scores[0], task) for scores in self._encoder.run(inputs)]

    def chance_of_secret(self, sentence: str) -> float:
        """A guess from the word vectors alone, at a small part of the cost of reading."""
        hidden, output, bias = self._sieve
        features = (self._base.word_vectors(self._pieces.encode(sentence, len(sentence) + 3)) @ hidden).max(axis=0)
        return float(sigmoid(features @ output + bias)[0])

    def _recall(self, key: bytes) -> Reading | None:
        with self._lock:
            if key in self._readings:
                self._readings.move_to_end(key)
            return self._readings.get(key)

    def _read(self, texts: Sequence[str], role: Role) -> Iterator[Reading]:
        located = [self._pieces.locate(text) for text in texts]
        windows = [list(_windows(ids)) for ids, _ in located]
        scores = self._encoder.run(Input(ids, [role] * len(ids)) for own in windows for ids, _ in own)
        for text, (_, offsets), own in zip(texts, located, windows, strict=True):
            parts = [next(scores)[trusted] for _, trusted in own]
            reading = decode(text, offsets, np.concatenate(parts)) if parts else EMPTY
            with self._lock:
                self._readings[_key(text, role)] = reading
                if len(self._readings) > _REMEMBERED_READINGS:
                    self._readings.popitem(last=False)
            yield reading


def _windows(ids: list[int]) -> Iterator[tuple[list[int], slice]]:
    """The ids to read at once, and the rows of the result that count."""
    done = 0
    while done < len(ids):
        before = ids[:_OPENING] + ids[done - _MARGIN : done] if done else []
        body = ids[done : done + WINDOW - 2 - len(before)]
        trusted = len(body) if done + len(body) == len(ids) else len(body) - _MARGIN
        yield [Pieces.OPEN, *before, *body, Pieces.CLOSE], slice(1 + len(before), 1 + len(before) + trusted)
        done += trusted


def _verdict(opening: Floats, task: Task) -> Verdict:
    if task == "statement":
        _, replaces, repeats = softmax(opening[labels.RELATION]).tolist()
        return Verdict(replaces=replaces, repeats=repeats)
    return Verdict(names=float(sigmoid(opening[labels.MATCH])))


def _key(text: str, role: Role) -> bytes:
    return hashlib.blake2b(bytes([role]) + text.encode("utf-8", "surrogatepass"), digest_size=16).digest()
