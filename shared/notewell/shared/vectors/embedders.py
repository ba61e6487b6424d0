"""The models that can make an index's vectors: one on this machine, or a provider's."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from notewell.shared.inference import SLICE, Inference
from notewell.shared.models.checkpoint import Checkpoint
from notewell.shared.models.embedder import DEFAULT_EMBEDDER, LocalEmbedder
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
_DEFAULT_BASELINE = 0.5


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def fingerprint(self) -> str:
        """Equal for two embedders exactly when their vectors can be compared."""

    async def embed(self, texts: Sequence[str], inference: Inference) -> tuple[Vector, list[int]]: ...

    async def close(self) -> None: ...


class OnThisMachine:
    def __init__(self, model: str, cache_dir: Path) -> None:
        checkpoint, folder = Checkpoint.open(model), Path(model).expanduser()
        self.name = str(folder.resolve()) if folder.is_dir() else model
        self.fingerprint = checkpoint.fingerprint()
        self._model = LocalEmbedder(model, checkpoint, cache_dir)

    async def embed(self, texts: Sequence[str], inference: Inference) -> tuple[Vector, list[int]]:
        slices = [texts[start : start + SLICE] for start in range(0, len(texts) or 1, SLICE)]
        parts = await asyncio.gather(*(inference.run(self._model.embed, some) for some in slices))
        return np.concatenate([vectors for vectors, _ in parts]), [count for _, tokens in parts for count in tokens]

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

    @property
    def is_a_providers(self) -> bool:
        return self.name.startswith(PROVIDER)


async def measure(embedder: Embedder, inference: Inference) -> Model:
    vectors, _ = await embedder.embed(_UNRELATED, inference)
    baseline = float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())
    scale = 1.0 if embedder.name == DEFAULT_EMBEDDER else (1 - _DEFAULT_BASELINE) / max(1 - baseline, 0.05)
    return Model(embedder.name, embedder.fingerprint, vectors.shape[1], scale)
