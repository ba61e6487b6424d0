"""Trains the tagger from the corpus, writes its weights and scores them: `python -m training.train`."""

import argparse
import random
from pathlib import Path

from notewell.shared.models.checkpoint import Checkpoint
from notewell.shared.models.tagger import DEFAULT_BASE
from notewell.shared.models.vocabulary import Pieces
from notewell.shared.models.weights import SHIPPED, Weights, write_weights
from training.augment import Messages
from training.contrasts import draw_contrasts
from training.corpus import Message, Pair, held_out, parse_message, parse_pairs, read
from training.examples import Example, message_example, note_example, pair_example
from training.fit import fit
from training.notes import Notes
from training.pairs import Pairs
from training.sieve import fit_sieve
from training.validate import report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", default=DEFAULT_BASE, help="a hub name or a folder")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--rate", type=float, default=3e-4)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    rng = random.Random(arguments.seed)
    base = Checkpoint.open(arguments.base)
    pieces = Pieces(base.folder / "sentencepiece.bpe.model")
    corpus, lines = _training_lines()
    messages = Messages(corpus, rng)
    pairs = Pairs(lines, corpus, rng)

    def draw() -> list[Example]:
        spans = [message_example(message, pieces) for message in messages.draw()]
        return spans + [pair_example(pair, pieces) for pair in pairs.draw()]

    arrays = fit(base, draw, arguments.epochs, arguments.rate, rng).arrays()
    write_weights(arguments.output, arrays | fit_sieve(messages.draw(), base, pieces, rng), base.fingerprint())
    refine(base, arguments.output, random.Random(arguments.seed))
    close(base, arguments.output, random.Random(arguments.seed))
    report(base, arguments.output)


def refine(base: Checkpoint, file: Path, rng: random.Random) -> None:
    """Two epochs on bare notes, with half of the usual examples so that nothing is unlearned."""
    pieces = Pieces(base.folder / "sentencepiece.bpe.model")
    corpus, lines = _training_lines()
    messages, pairs, notes = Messages(corpus, rng), Pairs(lines, corpus, rng), Notes(lines, corpus, rng)

    def draw() -> list[Example]:
        spans = [message for message in messages.draw() if rng.random() < 0.5] + notes.blocked()
        compared = [pair for pair in pairs.draw() if rng.random() < 0.5] + notes.pairs()
        return [
            *(message_example(message, pieces) for message in spans),
            *(pair_example(pair, pieces) for pair in compared),
            *(note_example(text, pieces) for text in notes.harmless()),
        ]

    start = Weights(file).all()
    write_weights(file, start | fit(base, draw, 2, 1e-4, rng, start).arrays(), base.fingerprint())


def close(base: Checkpoint, file: Path, rng: random.Random) -> None:
    """One short epoch on contrasting pairs, among enough of the usual examples to keep the rest as it is."""
    pieces = Pieces(base.folder / "sentencepiece.bpe.model")
    corpus, lines = _training_lines()
    pairs, messages = draw_contrasts(corpus, rng)
    pairs += rng.sample(Pairs(lines, corpus, rng).draw(), 2200)
    messages += rng.sample(Messages(corpus, rng).draw(), 3000)
    examples = [pair_example(pair, pieces) for pair in pairs]
    examples += [message_example(message, pieces) for message in messages]
    start = Weights(file).all()
    write_weights(file, start | fit(base, lambda: examples, 1, 6e-5, rng, start).arrays(), base.fingerprint())


def _training_lines() -> tuple[list[Message], list[list[Pair]]]:
    messages = [message for message in read("spans", parse_message) if not held_out(message.text)]
    return messages, [line for line in read("pairs", parse_pairs) if not held_out(line[0].stored)]


if __name__ == "__main__":
    main()
