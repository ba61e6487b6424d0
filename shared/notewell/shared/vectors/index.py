"""An embedding model together with the store that holds its vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

from notewell.shared.inference import Inference
from notewell.shared.models.embedder import LocalEmbedder
from notewell.shared.vectors.base import Vector, VectorStore


@dataclass(frozen=True)
class Index:
    embedder: LocalEmbedder
    store: VectorStore
    inference: Inference

    async def embed(self, texts: Sequence[str]) -> tuple[Vector, list[int]]:
        """Unit vectors, and the tokens that each text cost. Raises `Unavailable` when the model is down."""
        return await self.inference.run(self.embedder.embed, texts)
