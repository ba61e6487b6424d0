"""One message as the tagger read it, and what follows from where its spans stand."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

from notewell.extractor.own_words import own_words
from notewell.shared.memory import LONGEST_MEMORY
from notewell.shared.models.labels import ACTIONS, BLOCKED, KINDS
from notewell.shared.models.reading import Span
from notewell.shared.models.tagger import Tagger
from notewell.shared.text.words import sentences

_WORTH_KEEPING, _STANDS_ALONE = 0.5, 0.8
_SURE_OF_CUE = 0.6
# The privacy filter gets a message this short whole, which it then need not read again.
_SHORT = 600
_CONTEXT = 300
_QUESTION = re.compile(r"[?؟](?!\w)|[？¿]")
_PUNCTUATION = " \t\n,:;.!-–—，：。、"


class ReadMessage:
    def __init__(self, tagger: Tagger, message: str, *, assistant: bool = False) -> None:
        self.text, self._blanked = own_words(message)
        [self.reading] = tagger.read([self.text], assistant=assistant)
        self._sentences = sentences(self.text) if self.reading.spans else []
        self._starts = [start for start, _ in self._sentences]

    def words(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def cues(self, label: str) -> list[Span]:
        return [span for span in self.reading.labelled(label) if span.probability >= _SURE_OF_CUE]

    def statements(self) -> list[Span]:
        """The spans worth keeping, with no question or blanked block inside."""
        tagged = [span for span in self.reading.labelled(*KINDS) if span.probability >= _WORTH_KEEPING]
        return [part for span in self._joined(tagged) or self._asked_for() for part in self._parts(span)]

    def cued(self, label: str, statements: list[Span]) -> set[Span]:
        """The statements that a cue is about: its sentence's, a list that it opens, or else the nearest."""
        by_sentence: dict[int, list[Span]] = {}
        for span in statements:
            by_sentence.setdefault(self._sentence_at(span.start), []).append(span)
        refused = {self._sentence_at(span.start) for span in self.reading.labelled(*BLOCKED)}
        cued: set[Span] = set()
        for number in {self._sentence_at(cue.start) for cue in self.cues(label)}:
            if number in by_sentence or number in refused:
                cued.update(by_sentence.get(number, []))
            elif self.text[self._sentences[number][1] - 1] in ":：":
                while (number := number + 1) in by_sentence:
                    cued.update(by_sentence[number])
            else:
                cued.update(by_sentence.get(number - 1) or by_sentence.get(number + 1, []))
        return cued

    def around(self, span: Span) -> str:
        """The span with the sentence before it and the one after."""
        if len(self.text) <= _SHORT:
            return self.text
        first = max(self._sentence_at(span.start) - 1, 0)
        last = min(self._sentence_at(span.end - 1) + 1, len(self._sentences) - 1)
        start, end = self._sentences[first][0], self._sentences[last][1]
        return self.text[max(start, span.start - _CONTEXT) : min(end, span.end + _CONTEXT)]

    def _sentence_at(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset) - 1, 0)

    def _joined(self, spans: list[Span]) -> list[Span]:
        """A doubtful clause after a comma continues the statement before it, as does more about the same promise."""
        joined: list[Span] = []
        for span in spans:
            follows = bool(joined) and self.text[joined[-1].end : span.start] == ", "
            if follows and (span.probability < _STANDS_ALONE or _gives_the_time(span, joined[-1])):
                joined[-1] = replace(joined[-1], end=span.end, marks=joined[-1].marks + span.marks)
            else:
                joined.append(span)
        return joined

    def _asked_for(self) -> Iterator[Span]:
        """What follows "remember" is kept even where the tagger sees nothing lasting in it."""
        if self.reading.labelled(*BLOCKED, *ACTIONS):
            return
        for cue in self.cues("ask") + self.cues("team"):
            end = self._sentences[self._sentence_at(cue.end - 1)][1]
            rest = self.text[cue.end : end].lstrip(_PUNCTUATION)
            if len(rest.split()) >= 3:
                yield _within(self.reading.whole, end - len(rest), end - len(rest) + len(rest.rstrip(_PUNCTUATION)))

    def _parts(self, span: Span) -> Iterator[Span]:
        for start, end in self._blanked:
            if span.overlaps(start, end):
                span = _within(span, span.start, span.start + len(self.text[span.start : start].rstrip(_PUNCTUATION)))
        words = self.words(span)
        if len(words) <= LONGEST_MEMORY and not _QUESTION.search(words):
            yield span
            return
        for start, end in sentences(words):
            if not _QUESTION.search(words, start, end):
                yield _within(span, span.start + start, span.start + len(words[:end].rstrip(_PUNCTUATION)))


def _gives_the_time(span: Span, promise: Span) -> bool:
    """As in "Ana will send it, she says by Friday"."""
    own, earlier = ({mark.name for mark in each.marks} for each in (span, promise))
    return span.label == promise.label == "commitment" and {"x", "d"} <= own and "d" not in earlier


def _within(span: Span, start: int, end: int) -> Span:
    marks = tuple(mark for mark in span.marks if start <= mark.start and mark.end <= end)
    return replace(span, start=start, end=end, marks=marks)
