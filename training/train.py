"""Trains the tagger from the corpus, writes its weights and scores them: `python -m training.train`."""

import argparse
import random
from pathlib import Path

from notewell.shared.models.checkpoint import Checkpoint
from notewell.shared.models.tagger import DEFAULT_BASE
from notewell.shared.models.vocabulary import Pieces
from notewell.shared.models.weights import SHIPPED, Weights, write_weights
from training.curriculum import Curriculum
from training.fit import fit
from training.sieve import fit_sieve
from training.validate import report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", default=DEFAULT_BASE, help="a hub name or a folder")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--rate", type=float, default=3e-4)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    rng = random.Random(arguments.seed)
    base = Checkpoint.open(arguments.base)
    pieces = Pieces(base.folder / "sentencepiece.bpe.model")
    curriculum = Curriculum(pieces, rng)
    arrays = fit(base, curriculum.draw, arguments.epochs, arguments.rate, rng).arrays()
    arrays |= fit_sieve(curriculum.messages.draw(), base, pieces, rng)
    write_weights(arguments.output, arrays, base.fingerprint())
    close(base, pieces, arguments.output, random.Random(arguments.seed))
    report(base, arguments.output)


def close(base: Checkpoint, pieces: Pieces, file: Path, rng: random.Random) -> None:
    """Two short epochs on reversals."""
    start = Weights(file).all()
    closed = fit(base, Curriculum(pieces, rng).draw_closing, 2, 1.4e-4, rng, start)
    write_weights(file, start | closed.arrays(), base.fingerprint())


if __name__ == "__main__":
    main()
