"""A person's archive as arrays to rank over. It holds hashes, ids and times, and no text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from notewell.shared.text.passages import keys_of

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

_SATURATION, _LENGTH_NORM = 1.2, 0.3
# A pause this long inside one chat starts a new sitting. Some people keep a single chat going for years.
_PAUSE_SECONDS = 6 * 3600


@dataclass(frozen=True)
class Columns:
    """Passages in the order in which they were stored. Chats, turns and speakers are hashed."""

    ids: NDArray[Any]
    chats: Ints
    turns: Ints
    speakers: Ints
    said_at: Ints
    asks: NDArray[np.bool_]
    lengths: Ints
    terms: NDArray[np.int32]

    @classmethod
    def of(cls, rows: Sequence[Iterable[Any]]) -> Self:
        """From rows of seq, id, chat, turn, speaker, epoch seconds, whether it ends in a question, and terms."""
        _, ids, chats, turns, speakers, said_at, asks, terms = zip(*rows, strict=True) if rows else [()] * 8
        first_names = {speaker: next(iter(keys_of(speaker or "")), 0) for speaker in set(speakers)}
        return cls(
            np.frombuffer(b"".join(ids), "V16"),
            np.array([hash(chat) for chat in chats], np.int64),
            np.array([hash(turn) for turn in turns], np.int64),
            np.array([first_names[speaker] for speaker in speakers], np.int64),
            np.array(said_at, np.int64),
            np.array(asks, np.bool_),
            np.array([len(packed) // 4 for packed in terms], np.int64),
            np.frombuffer(b"".join(terms), "<i4"),
        )

    def followed_by(self, later: "Columns") -> "Columns":
        return Columns(*(np.concatenate([getattr(self, f.name), getattr(later, f.name)]) for f in fields(self)))


class Shelf:
    """Passages by position, with each chat's together and in order, so that neighbours in a chat are adjacent."""

    def __init__(self, columns: Columns) -> None:
        self.columns, self.size = columns, len(columns.ids)
        order = np.lexsort((columns.said_at, columns.chats))
        self._ids, self.turns, self.said_at = columns.ids[order], columns.turns[order], columns.said_at[order]
        self.speakers, self.asks = columns.speakers[order], columns.asks[order]
        self.speaker_keys = frozenset(self.speakers.tolist()) - {0}
        self._by_id = np.argsort(self._ids.view("S16"))
        self._sorted_ids = self._ids.view("S16")[self._by_id]

        chats, lengths = columns.chats[order], columns.lengths[order]
        opens = np.ones(self.size, np.bool_)
        opens[1:] = (chats[1:] != chats[:-1]) | (np.diff(self.said_at) > _PAUSE_SECONDS)
        self.sittings = np.cumsum(opens) - 1
        self.sitting_starts = np.flatnonzero(opens)
        self.sitting_lengths = np.bincount(self.sittings, lengths)
        opens[1:] = self.turns[1:] != self.turns[:-1]
        self._openings = np.flatnonzero(opens)[np.cumsum(opens) - 1]
        self.substance = np.log1p(np.minimum(lengths, 40)).astype(np.float32)

        pairs = columns.terms.astype(np.int64) << 32 | np.repeat(np.argsort(order), columns.lengths)
        pairs, counts = np.unique(pairs, return_counts=True)
        self._keys, self._positions = (pairs >> 32).astype(np.int32), pairs.astype(np.int32)
        relative = lengths[self._positions] / max(1.0, len(columns.terms) / max(1, self.size))
        damping = _SATURATION * (1 - _LENGTH_NORM + _LENGTH_NORM * relative)
        self._strengths = (counts * (_SATURATION + 1) / (counts + damping)).astype(np.float32)

    @property
    def bytes(self) -> int:
        arrays = (*vars(self).values(), *vars(self.columns).values())
        return 4096 + sum(array.nbytes for array in arrays if isinstance(array, np.ndarray))

    def postings(self, keys: Sequence[int]) -> list[tuple[NDArray[np.int32], Floats]]:
        """For each key that occurs, the positions that hold it and its BM25 strength in each."""
        wanted = np.array(keys, np.int32)
        spans = zip(
            self._keys.searchsorted(wanted).tolist(), self._keys.searchsorted(wanted, "right").tolist(), strict=True
        )
        return [(self._positions[start:end], self._strengths[start:end]) for start, end in spans if end > start]

    def positions_of(self, ids: Sequence[UUID]) -> Ints:
        """-1 for an id that is not here."""
        wanted = np.frombuffer(b"".join([passage_id.bytes for passage_id in ids]), "S16")
        at = np.minimum(self._sorted_ids.searchsorted(wanted), self.size - 1)
        return np.where(self._sorted_ids[at] == wanted, self._by_id[at], -1)

    def excerpt(self, position: int) -> list[UUID]:
        """The ids of the passages that stand for a hit: how its turn opened, and then the hit or else the reply."""
        opening = int(self._openings[position])
        following = opening + 1 < self.size and self._openings[opening + 1] == opening
        shown = (opening, max(position, opening + 1)) if following else (opening,)
        return [UUID(bytes=self._ids[at].tobytes()) for at in shown]
