"""Tunes the default embedder to put a query near what answers it: `python -m training.embedder`.

New weights make a new model: every index then needs a reindex, and `python -m training.relevance` refits the signals.
"""

import argparse
import random
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from notewell.recall.ordinary import QUERIES
from notewell.shared.models.checkpoint import GRANITE, Checkpoint, Floats
from notewell.shared.models.embedder import AS_QUERY, AS_STORED, TUNED, LocalEmbedder
from notewell.shared.models.vocabulary import vocabulary_in
from notewell.shared.models.weights import write_weights
from training.lessons import Lesson, Lessons
from training.network import Network

_RATE, _ROLE_RATE, _WARM_UP, _WORD_NOISE, _MOST_TOKENS = 2e-4, 3e-3, 0.1, 0.3, 96
# Log-odds for each unit of closeness, and the closeness that divides an answer from the rest.
_SHARPNESS, _BAR, _BAR_WEIGHT = 15.0, 0.27, 0.5
# How hard vectors are held to the base model's, so that unseen topics and languages keep their meaning.
_QUERY_ANCHOR, _STORED_ANCHOR = 0.5, 0.7
# The share of each weight's change that is kept. Going part of the way back helps on unseen topics.
_KEPT = 0.85
# Above this cosine, two texts may well answer the same query.
_ALIKE = 0.8

Untuned = Callable[[Sequence[str]], Tensor]


class EmbeddingNetwork(Network):
    """The encoder's opening state, through a square head that starts by changing nothing."""

    def __init__(self, base: Checkpoint) -> None:
        super().__init__(base)
        width = base.config["hidden_size"]
        self.weights["head.weight"].data, self.weights["head.bias"].data = torch.eye(width), torch.zeros(width)
        self._base, self._vocabulary = base, vocabulary_in(base.folder)

    def vectors(self, texts: Sequence[str], role: int) -> Tensor:
        """The longest third goes apart from the rest, so that little is padding."""
        ids = [self._vocabulary.encode(text, _MOST_TOKENS) for text in texts]
        order = torch.tensor([len(row) for row in ids]).argsort()
        parts = [self._padded([ids[at] for at in part], role) for part in order.tensor_split([len(ids) * 2 // 3])]
        return torch.cat(parts)[order.argsort()]

    def _padded(self, ids: list[list[int]], role: int) -> Tensor:
        words = nn.utils.rnn.pad_sequence([torch.from_numpy(self._base.word_vectors(row)) for row in ids], True)
        present = torch.arange(words.shape[1]) < torch.tensor([len(row) for row in ids])[:, None]
        words += torch.randn_like(words) * words.std() * _WORD_NOISE
        with torch.autocast("cpu", torch.bfloat16):
            states = self(words, torch.full(present.shape, role), present)
        return functional.normalize(states[:, 0])


def _loss(network: EmbeddingNetwork, lesson: Lesson, untuned: Untuned) -> Tensor:
    texts, count = [*lesson.stored, *lesson.bystanders], len(lesson.stored)
    stored, queries = network.vectors(texts, AS_STORED), network.vectors(lesson.queries, AS_QUERY)
    were, centre, answers = untuned(texts), untuned(QUERIES).mean(0), torch.tensor(lesson.answers)
    odds = ((queries - centre) @ stored[:count].T / (1 - centre @ centre) - _BAR) * _SHARPNESS
    answered = answers >= 0
    may_answer = (were[:count] @ were[:count].T > _ALIKE)[answers] & answered[:, None]
    right, rest = odds.gather(1, answers.clamp(0)[:, None])[:, 0], odds.masked_fill(may_answer, -1e4).logsumexp(1)
    ranking = functional.softplus(rest - right) * answered
    # With its answer taken away, any query is one that should find nothing.
    barred = (functional.softplus(-right) * answered + functional.softplus(rest)) * lesson.abstains
    drift = _QUERY_ANCHOR * (queries - untuned(lesson.queries)).square().sum(1).mean()
    return (ranking + _BAR_WEIGHT * barred).mean() + drift + _STORED_ANCHOR * (stored - were).square().sum(1).mean()


def tune(base: Checkpoint, untuned: Untuned, steps: int, rng: random.Random) -> dict[str, Floats]:
    torch.manual_seed(rng.getrandbits(32))
    network, lessons = EmbeddingNetwork(base), Lessons(rng)
    initial = network.arrays()
    groups = [{"params": [w], "lr": _ROLE_RATE if name == "roles" else _RATE} for name, w in network.weights.items()]
    optimizer = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: min((n + 1) / steps / _WARM_UP, 1 - n / steps))
    for step in range(1, steps + 1):
        torch.autograd.backward(loss := _loss(network, lessons.draw(), untuned))
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        if step % 100 == 0:
            print(f"step {step} of {steps}: loss {loss.item():.3f}", flush=True)
    tuned = network.arrays()
    return {name: start + _KEPT * (tuned[name] - start) for name, start in initial.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", default=GRANITE, help="a hub name or a folder")
    parser.add_argument("--output", type=Path, default=TUNED)
    parser.add_argument("--steps", type=int, default=1800)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    base = Checkpoint.open(arguments.base)
    with TemporaryDirectory() as cache_dir:
        embedder = LocalEmbedder(base, Path(cache_dir), tuned=None)
    vector_of = cache(lambda text: torch.from_numpy(embedder.embed([text])[0][0]))
    rng = random.Random(arguments.seed)
    arrays = tune(base, lambda texts: torch.stack([vector_of(text) for text in texts]), arguments.steps, rng)
    halved = {name: arrays[name].astype(np.float16) for name in ("positions", "head.weight")}
    write_weights(arguments.output, arrays | halved, base.fingerprint())


if __name__ == "__main__":
    main()
