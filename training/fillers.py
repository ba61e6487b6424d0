"""Fills a frame's word slots, from the lists in `corpus/fillers` or at random."""

import random
import re
import string
from collections.abc import Sequence

from training.corpus import Message, read

SLOT = re.compile(r"\{(\w+)\}")


class Fillers:
    def __init__(self, english: Sequence[Message], rng: random.Random) -> None:
        self._rng = rng
        names = {run.text for message in english for run in message.runs if run.mark == "p" and run.text.istitle()}
        self._words = sorted({word for message in english for word in re.findall(r"\b[a-z]{3,}", message.text)})
        self._lists = {"name": sorted(names)}
        for slot, line in read("fillers", lambda line, source: (source, line)):
            self._lists.setdefault(slot, []).append(line)

    def fill(self, frame: str, *, consistently: bool = False) -> str:
        """Leaves the slots that it has no words for. Consistently, `{city}` is one city and `{city2}` another."""
        chosen: dict[str, str] = {}

        def words(slot: re.Match[str]) -> str:
            if not consistently:
                return self.pick(slot[1]) or slot[0]
            while slot[1] not in chosen:
                if (pick := self.pick(slot[1].removesuffix("2"))) not in chosen.values():
                    chosen[slot[1]] = pick
            return chosen[slot[1]]

        return re.sub(r"\b([Aa]) (?=[AEIOaeio])", r"\1n ", SLOT.sub(words, frame))

    def pick(self, slot: str) -> str:
        rng = self._rng
        match slot:
            case "number":
                return str(rng.randrange(1, 10 ** rng.randint(1, 3)))
            case "digits":
                return str(rng.randrange(10, 10 ** rng.randint(3, 6)))
            case "code":
                return "".join(rng.choices(string.ascii_uppercase, k=rng.randint(1, 4))) + f"-{rng.randrange(9999)}"
            case "secret":
                noise = "".join(rng.choices(string.ascii_letters + string.digits, k=rng.randint(4, 14)))
                parts = [noise, str(rng.randrange(9999)), self.pick("name"), *rng.choices(self._words, k=3)]
                return rng.choice(("", "-", "_", "!")).join(rng.sample(parts, rng.randint(1, 3)))
        return rng.choice(self._lists.get(slot, [""]))
