"""Texts for the benchmarks, sampled from the training corpus. Speed does not depend on having seen a text."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

CORPUS = Path(__file__).parents[2] / "training" / "corpus"
_MARKUP = re.compile(r"</?[a-z]+(?: (?:me|life|work))?>|\[\[\w:|\]\]")
_KEEPABLE = re.compile(r"<(?:fact|preference|rule|decision|advice|commitment|entity)\b")


def _lines(pattern):
    return [line for path in sorted(CORPUS.glob(pattern)) for line in path.read_text("utf-8").splitlines() if line]


@dataclass
class Workload:
    # Short statements, as memories are; short queries about them; and whole chat messages.
    statements: list[str]
    queries: list[str]
    messages: list[str]


def workload(statements=600, messages=600, share_keepable=0.2, seed=1):
    chance = random.Random(seed)
    pairs = chance.sample(_lines("pairs/*.txt"), statements)
    asked = [field[2:] for line in pairs for field in line.split(" | ")[1:] if field[0] in "!~"]
    said = [line for line in _lines("spans/*.txt") if not line.startswith("A: ")]
    keepable = chance.sample([line for line in said if _KEEPABLE.search(line)], round(messages * share_keepable))
    mixed = keepable + chance.sample([line for line in said if not _MARKUP.search(line)], messages - len(keepable))
    chance.shuffle(mixed)
    return Workload(
        statements=[line.split(" | ")[0] for line in pairs],
        queries=list(dict.fromkeys(asked))[:300],
        messages=[_MARKUP.sub("", line).replace("\\n", "\n") for line in mixed],
    )


def turns(org, messages, people=20):
    return [
        {
            "id": f"turn-{number}",
            "org_id": org,
            "user": {"id": f"person-{number % people}"},
            "chat": {"id": f"chat-{number % people}-{number // people // 10}", "visibility": "private"},
            "messages": [{"role": "user", "content": text}],
        }
        for number, text in enumerate(messages)
    ]
