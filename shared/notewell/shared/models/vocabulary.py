"""Turns text into token ids."""

import hashlib
import re
import threading
from pathlib import Path
from typing import Any, Protocol

from sentencepiece import SentencePieceProcessor

_LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Vocabulary(Protocol):
    def encode(self, text: str, limit: int) -> list[int]:
        """At most `limit` ids, the opening and closing ones included."""


class Pieces:
    """XLM-RoBERTa's vocabulary.

    SentencePiece loads it in a quarter of the time and a sixth of the memory that `tokenizers` takes, and gives
    the offsets that spans need.
    """

    OPEN, CLOSE, UNKNOWN = 0, 2, 3

    def __init__(self, file: Path) -> None:
        self._processor: Any = SentencePieceProcessor(model_file=str(file))

    def ids(self, text: str) -> list[int]:
        return self._renumber(self._processor.encode(_encodable(text)))

    def encode(self, text: str, limit: int) -> list[int]:
        return [self.OPEN, *self.ids(text)[: limit - 2], self.CLOSE]

    def locate(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids, and the characters that each covers."""
        found = self._processor.encode(_encodable(text), return_type="offset_mapping")
        return self._renumber(found["ids"]), found["offsets"]

    def _renumber(self, pieces: list[int]) -> list[int]:
        """The model's table has its special tokens in front, one more than SentencePiece has."""
        return [piece + 1 if piece else self.UNKNOWN for piece in pieces]


class _TokenizerFile:
    def __init__(self, file: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(file)).compile()

    def encode(self, text: str, limit: int) -> list[int]:
        ids = self._tokenizer.encode(_encodable(text), padding=None, truncation=None).ids
        return ids if len(ids) <= limit else [*ids[: limit - 1], ids[-1]]


_loaded: dict[bytes, Pieces] = {}
_loading = threading.Lock()


def vocabulary_in(folder: Path) -> Vocabulary:
    """Models with the same pieces, as the default embedder and the tagger are, share one copy."""
    file = folder / "sentencepiece.bpe.model"
    if not file.exists():
        return _TokenizerFile(folder / "tokenizer.json")
    digest = hashlib.sha256(file.read_bytes()).digest()
    with _loading:
        if digest not in _loaded:
            _loaded[digest] = Pieces(file)
        return _loaded[digest]


def _encodable(text: str) -> str:
    return _LONE_SURROGATE.sub("\ufffd", text)
