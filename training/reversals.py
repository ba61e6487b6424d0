"""Pairs in which one word turns a statement into its opposite, or nearly the same words would count as a repeat."""

import random
import re
from collections.abc import Iterator, Sequence

from training.augment import Runs
from training.corpus import Pair, parse_pairs, read
from training.fillers import Fillers

_FRAMED_LINES, _NEGATED = 600, 2000
_ALREADY_NEGATIVE = re.compile(r"(?i)n't|\b(?:not|no|never|nothing|nobody|only|without|but)\b")
# What to find in a statement, and the ways to deny it. Only the first that fits is used.
_DENIALS = (
    (r"\b[Aa]lways\b", ("never", "do not")),
    (r"^I'm\b", ("I'm not", "I am not")),
    (r"^(I|We) can\b", (r"\1 can't", r"\1 cannot")),
    (
        r"^(I|We) (use|work|like|want|need|have|run|take|drive|own|sell|buy|keep|send) ",
        (r"\1 don't \2 ", r"\1 never \2 "),
    ),
    (r"^(Use|Write|Give|Add|Include|Show|Put|Keep|Send|Ask) ", (r"Don't \1 ", r"Never \1 ", r"Do not \1 ")),
    (r" (is|are|was|must|should) ", (r" \1 not ", r" \1n't ")),
)


def draw_reversals(written: Sequence[Runs], fillers: Fillers, rng: random.Random) -> Iterator[Pair]:
    for frame in rng.choices(list(read("reversals", lambda line, _: line)), k=_FRAMED_LINES):
        yield from parse_pairs(fillers.fill(frame, consistently=True))
    texts = [span[0].text for span in written if not _ALREADY_NEGATIVE.search(span[0].text)]
    deniable = [
        (text, found) for text in texts if (found := next((d for d in _DENIALS if re.search(d[0], text)), None))
    ]
    for text, (pattern, ways) in rng.sample(deniable, _NEGATED):
        first, second = (_sentence(re.sub(pattern, way, text, count=1)) for way in rng.sample(ways, 2))
        yield Pair(text, ">", first) if rng.random() < 0.65 else Pair(first, ">", text)
        if rng.random() < 0.25:
            yield Pair(first, "=", second)


def _sentence(text: str) -> str:
    text = re.sub(r"^(Don't|Never|Do not) \w", lambda found: found[0][:-1] + found[0][-1].lower(), text)
    return text[0].upper() + text[1:]
