"""The default embedder, tuned to put a query near the memory that answers it and far from all others."""

import hashlib
from pathlib import Path

import numpy as np

from notewell.shared.models.checkpoint import GRANITE, Checkpoint
from notewell.shared.models.encoder import Encoder
from notewell.shared.models.vocabulary import vocabulary_in
from notewell.shared.models.weights import Weights
from notewell.shared.vectors.base import Vector

SHIPPED = Path(__file__).parent / "queries.safetensors"

_MOST_TOKENS = 512


class QueryModel:
    """Its vectors are compared with the base model's, so nothing that is stored depends on it."""

    def __init__(self, base: Checkpoint, weights_file: Path, cache_dir: Path) -> None:
        def build() -> bytes:
            from notewell.shared.models.graph import encoder_graph

            return encoder_graph(Weights(weights_file).all(), base.config, first_only=True)

        with weights_file.open("rb") as stream:
            version = hashlib.file_digest(stream, "sha256").hexdigest()[:16]
        self._encoder = Encoder(cache_dir, f"queries-{version}", build)
        self._base, self._vocabulary = base, vocabulary_in(base.folder)

    @classmethod
    def load(cls, cache_dir: Path, base: str = GRANITE) -> "QueryModel":
        return cls(Checkpoint.open(base), SHIPPED, cache_dir)

    @staticmethod
    def fits(fingerprint: str) -> bool:
        """Whether it was tuned from the model with this fingerprint."""
        return Weights(SHIPPED).base_fingerprint == fingerprint

    def embed(self, text: str) -> tuple[Vector, int]:
        """A unit vector, and the tokens that it took."""
        ids = self._vocabulary.encode(text, _MOST_TOKENS)
        vector = self._encoder.run(self._base.word_vectors(ids))[0]
        return vector / np.linalg.norm(vector), len(ids)
