"""Reads the corpus, whose format `corpus/README.md` describes."""

import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from notewell.shared.models.labels import ABOUTS, KINDS, LABELS, MARKS

CORPUS = Path(__file__).parent / "corpus"
# The label of a statement that is worth keeping and was given no kind.
ANY_KIND = "keep"

_MARKUP = re.compile(
    rf"<(?P<open>{'|'.join(LABELS[1:])})(?: (?P<about>\w+))?>|</(?P<close>{'|'.join(LABELS[1:])})>"
    r"|\[\[(?P<mark>[a-z]):(?P<words>.+?)\]\]"
)
_SIGNS = ">=+!~"
_ONE_HELD_OUT_IN = 16

T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    """A stretch of text with one label and one mark."""

    text: str
    label: str = "none"
    about: str | None = None
    mark: str = "none"
    opens: bool = False
    # From a file without marks, cues or requests other than `forget`.
    seed: bool = False


@dataclass(frozen=True)
class Message:
    runs: tuple[Run, ...]
    assistant: bool = False
    source: str = ""

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    @property
    def labels(self) -> set[str]:
        return {run.label for run in self.runs} - {"none"}

    def spans(self) -> list[tuple[Run, ...]]:
        spans: list[tuple[Run, ...]] = []
        for run in self.runs:
            if run.opens:
                spans.append((run,))
            elif run.label != "none":
                spans[-1] += (run,)
        return spans

    def rewritten(self, change: Callable[[str], str]) -> "Message":
        return replace(self, runs=tuple(replace(run, text=change(run.text)) for run in self.runs))


@dataclass(frozen=True)
class Pair:
    stored: str
    sign: str
    later: str


def parse_message(line: str, source: str = "") -> Message:
    seed, assistant = source.startswith("seed-"), line.startswith("A: ")
    line = line.removeprefix("A: ").replace("\\n", "\n")
    runs: list[Run] = []
    style, position = Run("", seed=seed), 0
    for found in _MARKUP.finditer(line):
        for text, mark in ((line[position : found.start()], "none"), (found["words"], found["mark"])):
            if text:
                if mark not in MARKS or _MARKUP.search(text):
                    raise ValueError("an unknown or nested mark")
                runs.append(replace(style, text=text, mark=mark))
                style = replace(style, opens=False)
        position = found.end()
        if found["open"]:
            if style.label != "none":
                raise ValueError("nested tags")
            if found["about"] not in (ABOUTS if found["open"] in KINDS and not seed else (None,)):
                raise ValueError("a missing or misplaced ABOUT")
            style = Run("", found["open"], found["about"], opens=True, seed=seed)
        elif found["close"]:
            if found["close"] != style.label:
                raise ValueError("a closing tag that was not opened")
            style = Run("", seed=seed)
    if style.label != "none":
        raise ValueError("an unclosed tag")
    if line[position:]:
        runs.append(replace(style, text=line[position:]))
    return Message(tuple(runs), assistant, source)


def parse_pairs(line: str, source: str = "") -> list[Pair]:
    stored, *fields = line.split(" | ")
    if not fields or any(len(field) < 3 or field[0] not in _SIGNS or field[1] != " " for field in fields):
        raise ValueError("a field without a sign")
    return [Pair(stored, field[0], field[2:]) for field in fields]


def read(folder: str, parse: Callable[[str, str], T]) -> Iterator[T]:
    """Each distinct line of a folder's files."""
    seen = {""}
    for file in sorted((CORPUS / folder).glob("*.txt")):
        for number, line in enumerate(file.read_text("utf-8").split("\n"), 1):
            if line.strip() not in seen:
                seen.add(line.strip())
                try:
                    yield parse(line.strip(), file.stem)
                except ValueError as error:
                    raise ValueError(f"{file.name}:{number}: {error}") from None


def held_out(text: str) -> bool:
    """Decided by the text alone, so that a line stays on its side as the corpus grows."""
    return zlib.crc32(re.sub(r"\W", "", text.casefold()).encode()) % _ONE_HELD_OUT_IN == 0
