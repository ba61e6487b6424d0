"""Turns the tagger's scores for each token into spans of whole words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np
import regex
from numpy.typing import NDArray

from notewell.shared.models import labels
from notewell.shared.models.checkpoint import Floats
from notewell.shared.models.labels import ABOUTS, ACTIONS, BLOCKED, CUES, KINDS, LABELS, MARKS

# Whether to keep comes before which kind: doubt between "fact" and "entity" must not split or lose a span.
_GROUPS = (("none",), KINDS, BLOCKED, *((label,) for label in (*ACTIONS, *CUES)))
_NONE, _KEEP, _BLOCK = range(3)
_MEMBERS = np.array([[label in group for group in _GROUPS] for label in LABELS], np.float32)
# Where blocking and keeping conflict, blocking wins: its odds count this many times.
_BLOCK_ODDS = 3.0
# One token this likely to be blocked is blocked, and takes a statement around it along.
_BLOCKS_ALONE = 0.3
# Above this no other group can lead, so unless a cut is likely there is no path to look for.
_PLAINLY_NONE = _BLOCK_ODDS / (1 + _BLOCK_ODDS)
# With no word or comma between it and blocked words, a statement any less sure than this is part of them.
_STANDS_APART = 0.95
# Neighbouring tokens are not independent witnesses.
_TOKEN_WEIGHT = 0.5
_POSSIBLE_CUT = 0.02
_PERSON, _CONTINUES_A_NAME = MARKS.index("p"), 0.15

_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]]"
_INSIDE_WORD = regex.compile(rf"(?<={_LETTER}){_LETTER}|\p{{M}}", regex.V1)
_INSIDE_COMPOUND = regex.compile(
    rf"(?<={_LETTER})[-'’.@/]{_LETTER}|(?<={_LETTER}[-.@/]){_LETTER}|(?<=\w['’])(?i:[stmd]|ll|ve|re)\b"
    r"|(?<=\p{Hangul})\p{Hangul}|(?<=\d)[,:]\d|(?<=\d[,:])\d",
    regex.V1,
)
_OPENING_EDGE = " \t\r\n,;:!?…—–-，。、；：！？،؛"
_CLOSING_EDGE = _OPENING_EDGE + ".।؟"


@dataclass(frozen=True, slots=True)
class Mark:
    name: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Span:
    label: str
    start: int
    end: int
    # Of its group: for a kind, that it is worth keeping; for a category, that its most telling word is blocked.
    probability: float
    about: str
    about_probability: float
    marks: tuple[Mark, ...]

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


@dataclass(frozen=True, slots=True)
class Reading:
    """What the tagger found. It holds offsets and no text, so it is safe to cache."""

    spans: tuple[Span, ...]
    # What a pronoun later in the text may stand for.
    referents: tuple[Mark, ...]
    # The whole text taken as one statement, for when someone saves it as it is.
    whole: Span
    # The highest chance, over the tokens, of something to keep or act on: the gate for a language model.
    interest: float

    def labelled(self, *names: str) -> list[Span]:
        return [span for span in self.spans if span.label in names]


EMPTY = Reading((), (), Span("fact", 0, 0, 0.0, "life", 0.0, ()), 0.0)


def softmax(scores: Floats) -> Floats:
    odds: Floats = np.exp(scores - scores.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


def sigmoid(scores: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-np.clip(scores, -12, 12)))
    return chances


def decode(text: str, offsets: Sequence[tuple[int, int]], scores: Floats) -> Reading:
    """`scores` has a row for each token, and `offsets` its characters."""
    tokens = _Tokens(text, offsets, scores)
    spans = (tokens.span(group, first, last) for group, first, last in tokens.stretches())
    return Reading(
        spans=tuple(span for span in spans if span.start < span.end),
        referents=tuple(mark for mark in tokens.marks(0, len(offsets)) if mark.name == "r"),
        whole=tokens.span(_KEEP, 0, len(offsets)),
        interest=float((1 - tokens.groups[:, _NONE] - tokens.groups[:, _BLOCK]).max()),
    )


def _not_matching(pattern: "regex.Pattern[str]", text: str, offsets: Sequence[tuple[int, int]]) -> list[bool]:
    # By default each match would let go of the GIL, and then wait far longer than it took to get it back.
    return [not pattern.match(text, start, concurrent=False) for start, _ in offsets]


def _word_marks(odds: Floats) -> NDArray[np.intp]:
    """A doubtful word after a person's name is the rest of it: an unusual surname is otherwise left off."""
    marks: NDArray[np.intp] = odds.argmax(axis=1)
    goes_on = (marks[:-1] == _PERSON) & (marks[1:] == 0) & (odds[1:, _PERSON] > _CONTINUES_A_NAME * odds[1:, 0])
    marks[1:][goes_on] = _PERSON
    return marks


class _Tokens:
    def __init__(self, text: str, offsets: Sequence[tuple[int, int]], scores: Floats) -> None:
        self._text, self._offsets = text, offsets
        self._labels = softmax(scores[:, labels.LABEL])
        self._abouts = softmax(scores[:, labels.ABOUT])
        self._cuts = sigmoid(scores[:, labels.CUT])
        self.groups = self._labels @ _MEMBERS
        self._opens_word = opens_word = np.array(_not_matching(_INSIDE_WORD, text, offsets))
        opens_word[0] = True
        by_word = np.add.reduceat(softmax(scores[:, labels.MARK]), np.flatnonzero(opens_word))
        self._marks: list[int] = _word_marks(by_word)[opens_word.cumsum() - 1].tolist()

    @cached_property
    def _may_cut(self) -> NDArray[np.bool]:
        may_cut: NDArray[np.bool] = self._opens_word & _not_matching(_INSIDE_COMPOUND, self._text, self._offsets)
        may_cut[0] = True
        return may_cut

    def stretches(self) -> Iterator[tuple[int, int, int]]:
        """Each span's group, its first token and the token after its last."""
        if self.groups[:, _NONE].min() > _PLAINLY_NONE and self._cuts.max() < 0.5:
            return
        alarming = self.groups[:, _BLOCK] > _BLOCKS_ALONE
        path = self._likeliest_path()
        blocked_edges = {edge for group, *edges in path if group == _BLOCK for edge in edges}
        for group, first, last in path:
            runs_on = bool(blocked_edges & {first, last}) and self.groups[first:last, _KEEP].mean() < _STANDS_APART
            if group == _KEEP and (runs_on or alarming[first:last].any()):
                yield _BLOCK, first, last
            elif group == _BLOCK and self.groups[first:last, _BLOCK].max() < 1 / (1 + _BLOCK_ODDS):
                # The path crossed these words only to save a cut.
                continue
            elif group != _NONE:
                yield group, first, last
            elif alarming[first:last].any():
                words = pairwise([*(first + np.flatnonzero(self._may_cut[first:last])).tolist(), last])
                for blocked, run in groupby(words, lambda word: bool(alarming[word[0] : word[1]].any())):
                    if blocked and (found := list(run)):
                        yield _BLOCK, found[0][0], found[-1][1]

    def _likeliest_path(self) -> list[tuple[int, int, int]]:
        """Viterbi over the places where a cut is plausible, at the price that the tagger puts on each cut."""
        odds = self.groups.copy()
        odds[:, _BLOCK] *= _BLOCK_ODDS
        changes = np.diff(odds.argmax(axis=1), prepend=-1) != 0
        starts = np.flatnonzero(self._may_cut & (changes | (self._cuts > _POSSIBLE_CUT)))
        gains = np.add.reduceat(np.log(odds + 1e-6), starts) * _TOKEN_WEIGHT
        best = np.full(len(_GROUPS), -np.inf)
        best[_NONE] = 0
        steps = []
        for cut, gain in zip(self._cuts[starts], gains, strict=True):
            # A cut leads to another group: two statements always have a word or a comma between them.
            runner_up, leader = best.argsort()[-2:]
            origins = np.full(len(_GROUPS), leader)
            origins[leader] = runner_up
            stay, switch = best + np.log(1 - cut), best[origins] + np.log(cut)
            steps.append((origins, switch > stay))
            best = np.maximum(stay, switch) + gain
        group, last, path = int(best.argmax()), len(odds), []
        for first, (origins, switched) in zip(starts.tolist()[::-1], steps[::-1], strict=True):
            if switched[group] or first == 0:
                path.append((group, first, last))
                group, last = int(origins[group]), first
        return path[::-1]

    def span(self, group: int, first: int, last: int) -> Span:
        label = LABELS[int((self._labels[first:last].mean(axis=0) * _MEMBERS[:, group]).argmax())]
        chances, abouts = self.groups[first:last, group], self._abouts[first:last].mean(axis=0)
        return Span(
            label,
            *self._characters(first, last),
            probability=float(chances.max() if group == _BLOCK else chances.mean()),
            about=ABOUTS[int(abouts.argmax())],
            about_probability=float(abouts.max()),
            marks=tuple(mark for mark in self.marks(first, last) if mark.name != "r"),
        )

    def marks(self, first: int, last: int) -> Iterator[Mark]:
        for number, run in groupby(range(first, last), self._marks.__getitem__):
            if number and (tokens := list(run)):
                start, end = self._characters(tokens[0], tokens[-1] + 1)
                if start < end:
                    yield Mark(MARKS[number], start, end)

    def _characters(self, first: int, last: int) -> tuple[int, int]:
        start, end = self._offsets[first][0], self._offsets[last - 1][1]
        words = self._text[start:end]
        if words.startswith(". "):
            words = words[1:]
        words = words.lstrip(_OPENING_EDGE)
        start = end - len(words)
        return start, start + len(words.rstrip(_CLOSING_EDGE))
