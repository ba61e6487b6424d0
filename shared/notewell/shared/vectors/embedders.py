"""The models that can make an index's vectors: one on this machine, or a provider's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np

from notewell.shared.inference import Inference
from notewell.shared.models.embedder import AS_QUERY, TUNED_MARK, LocalEmbedder
from notewell.shared.vectors.base import Vector

PROVIDER = "provider:"

_UNRELATED = (
    "I prefer short answers with bullet points",
    "The warehouse in Lyon closes for inventory in March",
    "Which database does the billing service use?",
    "My sister plays the cello",
    "We chose the blue logo for the spring campaign",
    "How long should rice be boiled?",
    "Send the renewal quote to the customer by Friday",
    "Penguins live in the southern hemisphere",
)
# The default model's mean cosine between those sentences.
_DEFAULT_BASELINE = 0.42


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def fingerprint(self) -> str:
        """Equal for two embedders exactly when their vectors can be compared."""

    async def embed(self, texts: Sequence[str], inference: Inference) -> tuple[Vector, list[int]]: ...

    async def embed_query(self, text: str, inference: Inference, *, at_once: bool) -> tuple[Vector, list[int]]:
        """One row. `at_once` allows a model on this machine to run on the event loop."""

    async def close(self) -> None: ...


class OnThisMachine:
    def __init__(self, model: str, cache_dir: Path) -> None:
        self._model, folder = LocalEmbedder.load(cache_dir, model), Path(model).expanduser()
        self.name = str(folder.resolve()) if folder.is_dir() else model
        self.fingerprint = self._model.fingerprint

    async def embed(self, texts: Sequence[str], inference: Inference) -> tuple[Vector, list[int]]:
        parts = await inference.in_slices(self._model.embed, texts) or [self._model.embed([])]
        return np.concatenate([vectors for vectors, _ in parts]), [count for _, tokens in parts for count in tokens]

    async def embed_query(self, text: str, inference: Inference, *, at_once: bool) -> tuple[Vector, list[int]]:
        embed = partial(self._model.embed, [text], AS_QUERY)
        return embed() if at_once else await inference.run(embed)

    async def close(self) -> None:
        """It holds only memory."""


@dataclass(frozen=True)
class Model:
    """What an index records of the model that built it."""

    name: str
    fingerprint: str
    dimensions: int
    # Models differ widely in the cosine that they give unrelated texts, and every threshold is set for the default
    # one. A distance from this model, times the scale, is about the distance that the default would give.
    scale: float

    def rescaled(self, cosine: float) -> float:
        return 1 - (1 - cosine) * self.scale

    @property
    def is_a_providers(self) -> bool:
        return self.name.startswith(PROVIDER)

    @property
    def is_tuned(self) -> bool:
        return TUNED_MARK in self.fingerprint and not self.is_a_providers


async def measure(embedder: Embedder, inference: Inference) -> Model:
    vectors, _ = await embedder.embed(_UNRELATED, inference)
    baseline = float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())
    model = Model(embedder.name, embedder.fingerprint, vectors.shape[1], scale=1.0)
    return model if model.is_tuned else replace(model, scale=(1 - _DEFAULT_BASELINE) / max(1 - baseline, 0.05))
