"""A person's archive as arrays to rank over. It holds hashes, ids and times, and no text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, Self
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from notewell.shared.text.date_lexicon import UNSPACED, lexicon
from notewell.shared.text.date_vocabulary import EXTRA
from notewell.shared.text.passages import keys_of

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

# How many passages on each side count as near.
REACH = 3
_SATURATION, _LENGTH_NORM = 1.2, 0.3
# A word is fresh when none of this many passages before it used it.
_STALE = 300
# A pause this long inside one chat starts a new sitting. Some people keep a single chat going for years.
_PAUSE_SECONDS = 6 * 3600
_PLACES_IN_TIME = re.compile(r"[DWM]-?\d+|week|weekend|month|year|ago|D-?\d evening")


@cache
def time_keys() -> NDArray[np.int32]:
    """The terms that say when: "yesterday", "Friday", "ago"."""
    words = [
        "".join(phrase)
        for language in EXTRA
        for phrase, meaning in lexicon(language).items()
        if _PLACES_IN_TIME.fullmatch(meaning) and (language in UNSPACED or (len(phrase) == 1 and len(phrase[0]) > 3))
    ]
    return np.unique(np.array(keys_of(" ".join([*words, "ago"])), np.int32))


def saturated(counts: NDArray[Any], relative_lengths: NDArray[Any]) -> Floats:
    """BM25's weight for a term that occurs so often in a text of that length."""
    damping = _SATURATION * (1 - _LENGTH_NORM + _LENGTH_NORM * relative_lengths)
    weights: Floats = (counts * (_SATURATION + 1) / (counts + damping)).astype(np.float32)
    return weights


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

    def __init__(self, columns: Columns) -> None:
        self.columns, self.size = columns, len(columns.ids)
        _, first_of_chat, chat_numbers = np.unique(columns.chats, return_index=True, return_inverse=True)
        order = np.lexsort((columns.said_at, first_of_chat[chat_numbers]))
        self._ids, self.said_at, self.speakers = columns.ids[order], columns.said_at[order], columns.speakers[order]
        self.speaker_keys = frozenset(self.speakers.tolist()) - {0}
        self.asks = columns.asks[order].astype(np.float32)
        self._by_id = np.argsort(self._ids.view("S16"))
        self._sorted_ids = self._ids.view("S16")[self._by_id]
        lengths = columns.lengths[order]
        self._lay_out(columns.chats[order], columns.turns[order], lengths)
        self._invert(np.repeat(np.argsort(order), columns.lengths), lengths)

    def _lay_out(self, chats: Ints, turns: Ints, lengths: Ints) -> None:
        opens = np.ones(self.size, np.bool_)
        opens[1:] = (chats[1:] != chats[:-1]) | (np.diff(self.said_at) > _PAUSE_SECONDS)
        self.sittings, self.sitting_starts = np.cumsum(opens) - 1, np.flatnonzero(opens)
        self.sitting_sizes = np.bincount(self.sittings).astype(np.float32)
        self.sitting_lengths = _relative(np.bincount(self.sittings, lengths))
        self.earliness = (1 / (1 + (np.arange(self.size) - self.sitting_starts[self.sittings]) / 3)).astype(np.float32)
        # together[n - 1][p] is 1 where the passages at p and p + n are of one sitting.
        self.together = [(self.sittings[n:] == self.sittings[:-n]).astype(np.float32) for n in range(1, REACH + 1)]
        opens[1:] = turns[1:] != turns[:-1]
        self.turn_starts = np.flatnonzero(opens)[np.cumsum(opens) - 1]

    def _invert(self, position_of_each_term: Ints, lengths: Ints) -> None:
        pairs, counts = np.unique(self.columns.terms.astype(np.int64) << 32 | position_of_each_term, return_counts=True)
        keys, self._positions = (pairs >> 32).astype(np.int32), pairs.astype(np.int32)
        self._keys, holders = np.unique(keys, return_counts=True)
        self._bounds = np.concatenate([[0], np.cumsum(holders)])
        self._strengths = saturated(counts, _relative(lengths)[self._positions])
        is_fresh = np.diff(pairs, prepend=pairs[:1] - _STALE - 1) > _STALE
        self.news = np.log1p(np.bincount(self._positions[is_fresh], minlength=self.size).clip(0, 16), dtype=np.float32)
        self.tells_when = np.zeros(self.size, np.float32)
        self.tells_when[self._positions[np.repeat(np.isin(self._keys, time_keys()), holders)]] = 1

    @property
    def bytes(self) -> int:
        arrays = (*vars(self).values(), *vars(self.columns).values(), *self.together)
        return 4096 + sum(array.nbytes for array in arrays if isinstance(array, np.ndarray))

    def postings(self, keys: Sequence[int]) -> list[tuple[NDArray[np.int32], Floats]]:
        """For each key that occurs, the positions that hold it and its BM25 weight in each."""
        places = self._keys.searchsorted(np.array(keys, np.int32)).tolist()
        found = [at for at, key in zip(places, keys, strict=True) if at < len(self._keys) and self._keys[at] == key]
        spans = [slice(self._bounds[at], self._bounds[at + 1]) for at in found]
        return [(self._positions[span], self._strengths[span]) for span in spans]

    def positions_of(self, ids: Sequence[UUID]) -> Ints:
        """-1 for an id that is not here."""
        wanted = np.frombuffer(b"".join([passage_id.bytes for passage_id in ids]), "S16")
        at = np.minimum(self._sorted_ids.searchsorted(wanted), self.size - 1)
        return np.where(self._sorted_ids[at] == wanted, self._by_id[at], -1)

    def excerpt(self, position: int) -> list[UUID]:
        """The ids of the passages that stand for a hit: how its turn opened, and then the hit or else the reply."""
        opening = int(self.turn_starts[position])
        goes_on = opening + 1 < self.size and self.turn_starts[opening + 1] == opening
        shown = (opening, max(position, opening + 1)) if goes_on else (opening,)
        return [UUID(bytes=self._ids[at].tobytes()) for at in shown]


def _relative(lengths: NDArray[Any]) -> Floats:
    relative: Floats = (lengths * (len(lengths) / max(1.0, lengths.sum()))).astype(np.float32)
    return relative
