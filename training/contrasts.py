"""Examples against the shortcut that "we decided" or "now" makes a replacement."""

import random
from collections.abc import Sequence

from notewell.shared.models.labels import KINDS
from training.augment import is_english
from training.corpus import Message, Pair, Run, parse_message, parse_pairs, read
from training.fillers import Fillers

_FRAMED_LINES, _SAME_SUBJECT, _DECISIONS = 200, 400, 250


def draw_contrasts(messages: Sequence[Message], rng: random.Random) -> tuple[list[Pair], list[Message]]:
    english = [message for message in messages if is_english(message)]
    fillers, lines = Fillers(english, rng), list(read("contrasts", lambda line, source: (source, line)))
    frames, span_frames = ([line for source, line in lines if source == file] for file in ("pairs", "spans"))
    drawn = []
    for frame in rng.choices(frames, k=_FRAMED_LINES):
        drawn += rng.sample(parse_pairs(fillers.fill(frame, consistently=True)), 3)
    spans = [span for message in english for span in message.spans() if span[0].label in KINDS]
    areas = [span for span in spans if any(run.mark == "a" for run in span)]
    decisions = [span for span in spans if span[0].label == "decision"]
    # Two statements drawn at random can almost always both be true, even of one project.
    for laters, count in ((areas, _SAME_SUBJECT), (decisions, _DECISIONS)):
        for _ in range(count):
            stored, later, name = rng.choice(areas), rng.choice(laters), fillers.pick("project")
            if stored != later:
                drawn.append(Pair(_about(name, stored), "+", _about(name, later)))
    return drawn, [parse_message(fillers.fill(frame)) for frame in rng.choices(span_frames, k=50)]


def _about(name: str, span: tuple[Run, ...]) -> str:
    text = "".join(name if run.mark == "a" else run.text for run in span)
    return text[0].upper() + text[1:]
