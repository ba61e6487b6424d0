"""Everything that the tagger learns from in one epoch."""

import random

from notewell.shared.models.vocabulary import Pieces
from training.augment import Messages, is_english
from training.contrasts import draw_contrasts
from training.corpus import held_out, parse_message, parse_pairs, read
from training.examples import Example, message_example, note_example, pair_example
from training.fillers import Fillers
from training.notes import Notes, written_statements
from training.pairs import Pairs
from training.queries import entries
from training.reversals import draw_reversals


class Curriculum:
    def __init__(self, pieces: Pieces, rng: random.Random) -> None:
        self._pieces, self._rng = pieces, rng
        self._corpus = [message for message in read("spans", parse_message) if not held_out(message.text)]
        lines = [line for line in read("pairs", parse_pairs) if not held_out(line[0].stored)]
        # A line with a name in it is filled several times, and once is enough here.
        searched = list({entry.line: entry for entry in entries(rng)}.values())
        self._written = written = written_statements(lines, searched)
        self.messages = Messages(self._corpus, written, rng)
        self._pairs = Pairs(lines, self._corpus, searched, rng)
        self._notes = Notes(written, self._corpus, searched, rng)

    def draw(self) -> list[Example]:
        pairs, messages = draw_contrasts(self._corpus, self._rng)
        pairs += self._pairs.draw() + self._notes.pairs()
        messages += self.messages.draw() + self._notes.tagged()
        return [
            *(message_example(message, self._pieces) for message in messages),
            *(pair_example(pair, self._pieces) for pair in pairs),
            *(note_example(text, self._pieces) for text in self._notes.harmless()),
        ]

    def draw_closing(self) -> list[Example]:
        """Reversals, among enough of the usual examples to keep the rest as it is."""
        usual, fillers = self.draw(), Fillers(list(filter(is_english, self._corpus)), self._rng)
        reversals = [pair_example(pair, self._pieces) for pair in draw_reversals(self._written, fillers, self._rng)]
        return reversals + self._rng.sample(usual, len(usual) // 3)
