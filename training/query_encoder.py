"""Tunes the default embedder to read queries for memories: `python -m training.query_encoder`.

Memories keep the base model's vectors. Refit the relevance weights afterwards, with `python -m training.relevance`.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from notewell.recall.ordinary import QUERIES
from notewell.recall.query_model import SHIPPED
from notewell.shared.models.checkpoint import GRANITE, Checkpoint, Floats
from notewell.shared.models.embedder import LocalEmbedder
from notewell.shared.models.vocabulary import vocabulary_in
from notewell.shared.models.weights import write_weights
from training.network import Network
from training.queries import Entry, entries, entries_from_pairs

_BATCH, _MOST_TOKENS, _WARM_UP = 48, 48, 0.1
# Above this cosine, two memories may well answer the same query.
_ALIKE = 0.8


@dataclass(frozen=True)
class Recipe:
    epochs: int = 3
    rate: float = 2.5e-4
    head_rate: float = 3e-4
    # Log-odds for each unit of closeness, and the closeness that divides an answer from the rest.
    sharpness: float = 15.0
    bar: float = 0.27
    bar_weight: float = 0.5
    # How hard a query's vector is held to the base model's, so that unseen topics keep their meaning.
    anchor: float = 2.0
    store_size: int = 60
    word_noise: float = 0.4
    # The share of each weight's change that is kept. Going part of the way back helps on unseen topics.
    kept: float = 0.8


class QueryNetwork(Network):
    """The encoder's opening state, through a square head that starts by changing nothing."""

    def __init__(self, base: Checkpoint) -> None:
        super().__init__(base)
        width = base.config["hidden_size"]
        self.weights["head.weight"].data, self.weights["head.bias"].data = torch.eye(width), torch.zeros(width)
        self.weights["roles"].requires_grad = False
        self._base, self._vocabulary = base, vocabulary_in(base.folder)

    def ids(self, text: str) -> list[int]:
        return self._vocabulary.encode(text, _MOST_TOKENS)

    def vectors(self, texts: Sequence[str], noise: float = 0.0) -> Tensor:
        rows = [torch.from_numpy(self._base.word_vectors(self.ids(text))) for text in texts]
        words = nn.utils.rnn.pad_sequence(rows, batch_first=True)
        present = torch.arange(words.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
        words += torch.randn_like(words) * words.std() * noise
        with torch.autocast("cpu", torch.bfloat16):
            states = self(words, torch.zeros_like(present, dtype=torch.long), present)
        return functional.normalize(states[:, 0])


class Lessons:
    """Each query with the base model's vector for it, its memory, and the memories that do not answer it."""

    def __init__(self, every: Sequence[Entry], embedder: LocalEmbedder) -> None:
        stored = [entry for entry in every if entry.memory]
        asked = [(query, entry) for entry in every for query in entry.queries]
        self.queries = [query for query, _ in asked]
        self.anchors = torch.from_numpy(embedder.embed(self.queries)[0])
        self.memories = torch.from_numpy(embedder.embed([str(entry.memory) for entry in stored])[0])
        self.centre = torch.from_numpy(embedder.embed(QUERIES)[0]).mean(0)
        places = {entry: place for place, entry in enumerate(stored)}
        self.wanted = torch.tensor([places.get(entry, -1) for _, entry in asked])

        def shared(field: str) -> Tensor:
            values = [getattr(entry, field) for entry in (*stored, *(entry for _, entry in asked))]
            numbers = torch.from_numpy(np.unique(values, return_inverse=True)[1])
            return numbers[len(stored) :, None] == numbers[: len(stored)]

        names_someone = torch.tensor([bool(entry.name) and entry.name in query for query, entry in asked])[:, None]
        alike = (self.memories @ self.memories.T > _ALIKE)[self.wanted] & (self.wanted >= 0)[:, None]
        self.namesakes = shared("name") & names_someone & ~shared("line")
        self.wrong = ~(shared("line") | alike) | self.namesakes
        rows = defaultdict(list)
        for row, query in enumerate(self.queries):
            rows[query].append(row)
        for place, entry in enumerate(stored):
            self.wrong[[row for query in (*entry.queries, *entry.also_answers) for row in rows[query]], place] = False
        self.neighbours = shared("file")

    def loss(self, vectors: Tensor, batch: Tensor, recipe: Recipe) -> Tensor:
        closeness = (vectors - self.centre) @ self.memories.T / (1 - self.centre @ self.centre)
        odds, wanted = (closeness - recipe.bar) * recipe.sharpness, self.wanted[batch]
        right, wrong, answerable = odds.gather(1, wanted.clamp(0)[:, None])[:, 0], self.wrong[batch], wanted >= 0
        ranking = functional.softplus(odds.masked_fill(~wrong, -1e4).logsumexp(1) - right)
        # With its memory taken away, any query is one that should find nothing in a store of the usual size.
        chances = self.neighbours[batch] / self.neighbours[batch].sum(1, keepdim=True).clamp(1) + 1 / odds.shape[1]
        store = wrong & ((torch.rand_like(odds) < chances * recipe.store_size / 2) | self.namesakes[batch])
        passing = functional.softplus(odds.masked_fill(~store, -1e4).logsumexp(1))
        barred = functional.softplus(-right) * answerable + passing
        drift = (vectors - self.anchors[batch]).square().sum(1)
        return (ranking * answerable + recipe.bar_weight * barred + recipe.anchor * drift).mean()


def tune(base: Checkpoint, lessons: Lessons, recipe: Recipe, rng: random.Random) -> dict[str, Floats]:
    torch.manual_seed(rng.getrandbits(32))
    network = QueryNetwork(base)
    initial = network.arrays()
    lengths = [len(network.ids(query)) for query in lessons.queries]
    batches: list[Tensor] = []
    for _ in range(recipe.epochs):
        # Queries of like length go together, so that little is padding.
        epoch = torch.tensor([length + 2 * rng.random() for length in lengths]).argsort().split(_BATCH)
        batches += rng.sample(epoch, len(epoch))
    groups = [
        {"params": [weight], "lr": recipe.head_rate if name.startswith("head.") else recipe.rate}
        for name, weight in network.weights.items()
    ]
    optimizer = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
    steps = len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: min((n + 1) / steps / _WARM_UP, 1 - n / steps))
    for batch in batches:
        vectors = network.vectors([lessons.queries[row] for row in batch], recipe.word_noise)
        torch.autograd.backward(lessons.loss(vectors, batch, recipe))
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    tuned = network.arrays()
    return {name: start + recipe.kept * (tuned[name] - start) for name, start in initial.items() if name != "roles"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", default=GRANITE, help="a hub name or a folder")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    rng, base = random.Random(arguments.seed), Checkpoint.open(arguments.base)
    with TemporaryDirectory() as cache_dir:
        lessons = Lessons([*entries(rng), *entries_from_pairs()], LocalEmbedder(arguments.base, base, Path(cache_dir)))
    print(f"{len(lessons.queries)} queries, {len(lessons.memories)} memories", flush=True)
    arrays: dict[str, Any] = tune(base, lessons, Recipe(), rng)
    halved = {name: arrays[name].astype(np.float16) for name in ("positions", "head.weight")}
    write_weights(arguments.output, arrays | halved, base.fingerprint())


if __name__ == "__main__":
    main()
