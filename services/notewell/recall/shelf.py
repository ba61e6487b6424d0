"""A person's archive as arrays to rank over. It holds hashes, ids and times, and no text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from notewell.recall.postings import Floats, Ints, Postings, relative
from notewell.shared.text.passages import keys_of

# How many passages on each side count as near.
REACH = 3
# A pause this long inside one chat starts a new sitting. Some people keep a single chat going for years.
_PAUSE_SECONDS = 6 * 3600
# New passages are indexed apart from the rest until there are this many, so that one new turn costs little.
_MOST_APART = 500


@dataclass(frozen=True)
class Columns:
    """Passages in the order in which they were stored. Chats, turns and speakers are hashed."""

    seqs: Ints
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
        seqs, ids, chats, turns, speakers, said_at, asks, terms = zip(*rows, strict=True) if rows else [()] * 8
        first_names = {speaker: next(iter(keys_of(speaker or "")), 0) for speaker in set(speakers)}
        return cls(
            np.array(seqs, np.int64),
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

    def __init__(self, columns: Columns, earlier: "Shelf | None" = None) -> None:
        """`earlier` is a shelf of the passages that `columns` start with."""
        self.columns, self.size = columns, len(columns.ids)
        _, first_of_chat, chat_numbers = np.unique(columns.chats, return_index=True, return_inverse=True)
        order = np.lexsort((columns.said_at, first_of_chat[chat_numbers]))
        self._ids, self.said_at, self.speakers = columns.ids[order], columns.said_at[order], columns.speakers[order]
        self.speaker_keys = frozenset(np.unique(self.speakers).tolist()) - {0}
        self.asks = columns.asks[order].astype(np.float32)
        self._by_id = np.argsort(_first_halves(self._ids))
        self._sorted_ids, self._position_of = _first_halves(self._ids)[self._by_id], np.argsort(order)
        self._lay_out(columns.chats[order], columns.turns[order], columns.lengths[order])
        settled = [earlier._parts[0]] if earlier and self.size - earlier._parts[0].size <= _MOST_APART else []
        first = sum(part.size for part in settled)
        self._parts: list[Postings] = [*settled, Postings(columns.terms, columns.lengths, first)]
        self.news = np.concatenate([part.news for part in self._parts])[order]
        self.tells_when = np.concatenate([part.tells_when for part in self._parts])[order]

    def _lay_out(self, chats: Ints, turns: Ints, lengths: Ints) -> None:
        opens = np.ones(self.size, np.bool_)
        opens[1:] = (chats[1:] != chats[:-1]) | (np.diff(self.said_at) > _PAUSE_SECONDS)
        self.sittings, self.sitting_starts = np.cumsum(opens) - 1, np.flatnonzero(opens)
        self.sitting_sizes = np.bincount(self.sittings).astype(np.float32)
        self.sitting_lengths = relative(np.bincount(self.sittings, lengths))
        self.earliness = (1 / (1 + (np.arange(self.size) - self.sitting_starts[self.sittings]) / 3)).astype(np.float32)
        # together[n - 1][p] is 1 where the passages at p and p + n are of one sitting.
        self.together = [(self.sittings[n:] == self.sittings[:-n]).astype(np.float32) for n in range(1, REACH + 1)]
        opens[1:] = turns[1:] != turns[:-1]
        self.turn_starts = np.flatnonzero(opens)[np.cumsum(opens) - 1]

    @property
    def bytes(self) -> int:
        arrays = (
            *(array for part in (self, self.columns, *self._parts) for array in vars(part).values()),
            *self.together,
        )
        return 4096 + sum(array.nbytes for array in arrays if isinstance(array, np.ndarray))

    def postings(self, keys: Sequence[int]) -> list[tuple[Ints, Floats]]:
        """For each key that occurs, the positions that hold it and its BM25 weight in each."""
        wanted, found = np.array(keys, np.int32), []
        for parts in zip(*(part.holding(wanted) for part in self._parts), strict=True):
            rows, strengths = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
            if len(rows):
                found.append((self._position_of[rows], strengths))
        return found

    def positions_of(self, ids: Sequence[UUID]) -> Ints:
        """-1 for an id that is not here."""
        wanted = _first_halves(np.frombuffer(b"".join([passage_id.bytes for passage_id in ids]), "V16"))
        at = np.minimum(self._sorted_ids.searchsorted(wanted), self.size - 1)
        return np.where(self._sorted_ids[at] == wanted, self._by_id[at], -1)

    def excerpt(self, position: int) -> list[UUID]:
        """The ids of the passages that stand for a hit: how its turn opened, and then the hit or else the reply."""
        opening = int(self.turn_starts[position])
        goes_on = opening + 1 < self.size and self.turn_starts[opening + 1] == opening
        shown = (opening, max(position, opening + 1)) if goes_on else (opening,)
        return [UUID(bytes=self._ids[at].tobytes()) for at in shown]


def _first_halves(ids: NDArray[Any]) -> Ints:
    """Sixty random bits tell one archive's passages apart, and sort many times faster than whole ids."""
    return ids.view(np.int64)[::2]
