"""Draws each epoch's messages: the corpus, varied in ways that keep its labels true."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from notewell.shared.models.labels import BLOCKED, KINDS
from training.corpus import Message, Run, parse_message, read
from training.fillers import SLOT, Fillers

_FRAMED, _JOINED, _LONG, _ALONE, _LISTED = 3600, 400, 40, 600, 850
_OPENINGS = ("Hi! ", "Hello. ", "Some context: ", "For background: ", "About me: ", "A few notes. ", "OK so ", "FYI: ")
# What stands before the first statement of a list, and between the others.
_LISTS = (*[("", ". ")] * 6, ("", ", "), ("", ", and "), ("", "; "), ("", "\n"), ("", ".\n"), ("\n- ", "\n- "))
_QUOTES_OR_LINES = re.compile(r"[\n:\"“«「]")

Runs = tuple[Run, ...]


class Messages:
    def __init__(self, corpus: Sequence[Message], written: Sequence[Runs], rng: random.Random) -> None:
        """`written` are further statements worth keeping, which have no message around them."""
        self._corpus, self._rng = corpus, rng
        self._written = [span for span in written if span[0].text.isascii()]
        self._frames = list(read("frames", lambda line, _: line))
        self._spoken = [message for message in corpus if not message.assistant]
        # Whatever follows one of these is still the speaker's own words.
        self._closed = [
            message
            for message in self._spoken
            if (message.labels or message.text.endswith("?")) and not _QUOTES_OR_LINES.search(message.text)
        ]
        self._english = [message for message in self._closed if is_english(message)]
        self._foreign = [message for message in self._closed if not is_english(message)]
        self._statements = _spans(self._spoken, (*KINDS, *BLOCKED))
        self._keep, self._blocked = _spans(self._english, KINDS), _spans(self._english, BLOCKED)
        self._questions = [message.runs for message in self._english if not message.labels]
        self._liked = _spans(self._english, ("preference",))
        self._fillers = Fillers(self._english, rng)

    def draw(self) -> list[Message]:
        rng = self._rng
        drawn = [
            *self._corpus,
            *(self._framed(rng.choice(self._frames)) for _ in range(_FRAMED)),
            *(self._joined(rng.randint(1, 3)) for _ in range(_JOINED)),
            *(self._joined(rng.randint(6, 12)) for _ in range(_LONG)),
            *(self._listed() for _ in range(_LISTED)),
            # The privacy filter reads statements without their message.
            *(Message(rng.choice(self._statements)) for _ in range(_ALONE)),
        ]
        return [self._retyped(message) for message in drawn]

    def _joined(self, before: int) -> Message:
        rng = self._rng
        pool = self._english if rng.random() < 0.8 else self._foreign
        runs: list[Run] = []
        for message in rng.choices(pool, k=before):
            runs += [*message.runs, Run(" " if message.text[-1] in ".?!。？" else rng.choice((". ", ". ", "\n")))]
        return Message((*runs, *rng.choice(self._spoken).runs))

    def _listed(self) -> Message:
        """The speaker's own statements in a row. Without these, any such row is taken for pasted text."""
        rng = self._rng
        first, between = rng.choice(_LISTS)
        opening = rng.choice(_OPENINGS) if first or rng.random() < 0.3 else ""
        runs = self._in_a_row(rng.choice((2, 2, 3, 3, 4, 4, 5, 8)), between)
        closing = (Run(". "), *rng.choice(self._questions)) if rng.random() < 0.3 else ()
        return Message((*[Run(opening + first)] * bool(opening), *runs, *closing))

    def _in_a_row(self, count: int, between: str) -> Runs:
        rng, runs = self._rng, []
        has_capitals = between[0] not in ",;" and rng.random() < 0.8
        # After a comma, a statement with no marks could be any fragment, and would teach that every comma is a cut.
        weights = (6, 0 if between[0] == "," else 5, 1)
        for pool in rng.choices((self._keep, self._written, self._blocked), weights, k=count):
            first, *rest = rng.choice(pool)
            runs += [replace(first, text=first.text[0].upper() + first.text[1:]) if has_capitals else first, *rest]
            runs.append(Run(between))
        return tuple(runs[:-1])

    def _framed(self, frame: str) -> Message:
        message = parse_message(self._fillers.fill(frame))
        runs: list[Run] = []
        for run in message.runs:
            for number, part in enumerate(SLOT.split(run.text)):
                runs += self._runs(part) if number % 2 else [replace(run, text=part)] * bool(part)
        return replace(message, runs=tuple(runs))

    def _runs(self, slot: str) -> Runs:
        rng = self._rng
        match slot:
            case "keep":
                return rng.choice(self._keep)
            case "blocked":
                return rng.choice(self._blocked)
            case "liked":
                liked = rng.choice(self._liked)
                return (
                    *liked,
                    replace(liked[0], text=f" {self._fillers.pick('reason')}", mark="none", opens=False),
                    Run("."),
                )
            case "question":
                return rng.choice(self._questions)
            case "forget":
                return tuple(replace(run, label="forget", about=None) for run in rng.choice(self._keep))
            case "quoted":
                return _disowned((*rng.choice(self._keep), Run(".")))
            case "foreign":
                return _disowned(rng.choice(self._foreign).runs)
            case "pasted":
                return _disowned(self._in_a_row(rng.randint(1, 4), ". "))
        raise ValueError(f"a frame has the unknown slot {slot}")

    def _retyped(self, message: Message) -> Message:
        """As someone else might have typed it."""
        rng = self._rng
        changes: tuple[tuple[float, Callable[[str], str]], ...] = (
            (0.12, str.lower),
            (0.004, str.upper),
            (0.05, lambda text: text.replace(", ", " ")),
            (0.04, lambda text: re.sub(r"(?<=\w)'(?=\w)", "", text)),
            (0.06, lambda text: text.replace("'", "’")),
            (0.08, lambda text: text.replace("I'm ", "I am ").replace("I'll ", "I will ").replace("don't", "do not")),
            (0.08, lambda text: _mistyped(text, rng)),
        )
        for chance, change in changes:
            if rng.random() < chance:
                message = message.rewritten(change)
        runs = [
            replace(run, text=self._fillers.pick("name"))
            if run.mark == "p" and run.text.isascii() and run.text.istitle() and rng.random() < 0.5
            else run
            for run in message.runs
        ]
        if rng.random() < 0.3:
            runs[0] = replace(runs[0], text=runs[0].text[:1].upper() + runs[0].text[1:])
        if rng.random() < 0.25:
            last = runs[-1]
            if last.label != "none":
                runs.append(Run("。" if re.search(r"[\u3040-\u9fff]$", last.text) else "."))
            elif len(message.text) > 3:
                runs[-1] = replace(last, text=last.text.rstrip(".?!。"))
        return replace(message, runs=tuple(runs))


def is_english(message: Message) -> bool:
    return message.text.isascii() and not re.search("languages|multilingual", message.source)


def _spans(messages: Sequence[Message], names: Sequence[str]) -> list[Runs]:
    """The spans that read well alone."""
    spans = (span for message in messages for span in message.spans() if span[0].label in names)
    return [span for span in spans if all(r.mark != "x" for r in span) and sum(len(r.text) for r in span) > 12]


def _disowned(runs: Runs) -> Runs:
    """Someone else's words: nothing in them is kept or obeyed, and what is blocked stays blocked."""
    return tuple(run if run.label in BLOCKED else Run(run.text) for run in runs)


def _mistyped(text: str, rng: random.Random) -> str:
    words = list(re.finditer(r"[a-z]{5,}", text))
    if not words:
        return text
    word = rng.choice(words)
    at = rng.randrange(word.start() + 1, word.end() - 1)
    return text[:at] + rng.choice((text[at + 1], text[at + 1] + text[at])) + text[at + 2 :]
