"""Turns messages and pairs into token ids and targets."""

from dataclasses import dataclass, field

from notewell.shared.models.labels import ABOUTS, BLOCKED, LABELS, MARKS, WINDOW, Role, Task, pair_input
from notewell.shared.models.vocabulary import Pieces
from training.corpus import ANY_KIND, Message, Pair, Run

IGNORED = -100
# In a seed file, untagged text may still be a cue or a request.
UNTAGGED = len(LABELS)
# A note of which it is known only that nothing in it is blocked.
HARMLESS = UNTAGGED + 1
# A statement worth keeping, of any kind.
KEEPABLE = HARMLESS + 1
# Untagged text may hold names and times that nobody marked.
UNMARKED = len(MARKS)
# A pair that is known to replace or repeat, but not which.
RELATED = 3

_TARGETS: dict[str, tuple[Task, int]] = {
    "+": ("statement", 0),
    ">": ("statement", 1),
    "=": ("statement", 2),
    "*": ("statement", RELATED),
    "~": ("request", 0),
    "!": ("request", 1),
}


@dataclass
class Example:
    ids: list[int]
    roles: list[int]
    # For each token: its label, ABOUT, mark and cut.
    tokens: list[tuple[int, int, int, int]] = field(default_factory=list)
    relation: int = IGNORED
    match: int = IGNORED


def message_example(message: Message, pieces: Pieces) -> Example:
    text = message.text
    run_at = [number for number, run in enumerate(message.runs) for _ in run.text]
    ids, offsets = pieces.locate(text)
    tokens = [(IGNORED,) * 4]
    previous = Run("")
    for start, end in offsets[: WINDOW - 2]:
        # A token begins with the space before its word, which belongs to the run before.
        start += len(text[start:end]) - len(text[start:end].lstrip())
        run = message.runs[run_at[min(start, len(text) - 1)]]
        cut = run is not previous and (run.opens or run.label != previous.label)
        tokens.append(
            (
                _label(run),
                ABOUTS.index(run.about) if run.about else IGNORED,
                _mark(run),
                int(cut),
            )
        )
        previous = run
    ids = [Pieces.OPEN, *ids[: WINDOW - 2], Pieces.CLOSE]
    return Example(ids, [Role.ASSISTANT if message.assistant else Role.USER] * len(ids), tokens)


def note_example(text: str, pieces: Pieces) -> Example:
    ids = pieces.encode(text, WINDOW)
    # The closing full stop belongs to no span.
    inside = len(ids) - 2 - text.endswith(".")
    tokens = [(IGNORED,) * 4] + [(HARMLESS, IGNORED, IGNORED, IGNORED)] * inside
    return Example(ids, [Role.USER] * len(ids), tokens)


def _label(run: Run) -> int:
    if run.label == ANY_KIND:
        return KEEPABLE
    return UNTAGGED if run.seed and run.label == "none" else LABELS.index(run.label)


def _mark(run: Run) -> int:
    if run.seed:
        return IGNORED
    return UNMARKED if run.mark == "none" and run.label in ("none", *BLOCKED) else MARKS.index(run.mark)


def pair_example(pair: Pair, pieces: Pieces) -> Example:
    task, target = _TARGETS[pair.sign]
    ids, roles = pair_input(pieces.ids(pair.stored), pieces.ids(pair.later), task)
    return Example(ids, roles, relation=target) if task == "statement" else Example(ids, roles, match=target)
