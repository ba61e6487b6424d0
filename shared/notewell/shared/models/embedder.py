"""Turns texts into vectors with a local sentence-transformers model. The default one is tuned for search."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from notewell.shared.models.checkpoint import GRANITE, Checkpoint, Floats
from notewell.shared.models.encoder import Encoder, Input
from notewell.shared.models.vocabulary import vocabulary_in
from notewell.shared.models.weights import Weights

DEFAULT_EMBEDDER = GRANITE
TUNED = Path(__file__).parent / "embedder.safetensors"
# Each selects a learned vector that the tuned model adds to a text's word vectors.
AS_STORED, AS_QUERY = 0, 1
TUNED_MARK = "+"
_MOST_TOKENS = 512
# No token is longer than this, so the rest of a long text need not be tokenized.
_LONGEST_TOKEN = 16


class LocalEmbedder:
    """Safe to share between threads. A text's vector does not depend on the texts beside it."""

    def __init__(self, checkpoint: Checkpoint, cache_dir: Path, tuned: Path | None = TUNED) -> None:
        """The tuned weights take the place of the checkpoint's own, if it is the one that they were made from."""
        self.dimensions: int = checkpoint.config["hidden_size"]
        self.fingerprint = checkpoint.fingerprint()
        self._vocabulary = vocabulary_in(checkpoint.folder)
        trained_for = checkpoint.settings("sentence_bert_config.json").get("max_seq_length") or _MOST_TOKENS
        self._limit = min(trained_for, checkpoint.config["max_position_embeddings"], _MOST_TOKENS)
        first_only = bool(checkpoint.settings("1_Pooling/config.json").get("pooling_mode_cls_token"))
        arrays, roles = checkpoint.encoder_weights, np.zeros((2, self.dimensions), np.float32)
        if tuned and (weights := Weights(tuned)).base_fingerprint == self.fingerprint:
            arrays, roles, first_only = weights.all, weights["roles"], True
            self.fingerprint += TUNED_MARK + weights.digest()

        def build() -> bytes:
            from notewell.shared.models.graph import encoder_graph

            return encoder_graph(arrays(), checkpoint.config, first_only=first_only)

        name = f"embedder-{self.fingerprint}-{'first' if first_only else 'mean'}"
        self._encoder = Encoder(checkpoint, roles, cache_dir, name, build)

    @classmethod
    def load(cls, cache_dir: Path, model: str = DEFAULT_EMBEDDER) -> "LocalEmbedder":
        """Loads a BERT or XLM-RoBERTa model by its hub name, or from a folder."""
        return cls(Checkpoint.open(model), cache_dir)

    def embed(self, texts: Sequence[str], role: int = AS_STORED) -> tuple[Floats, list[int]]:
        """A unit vector for each text, and the tokens that each took. A text is read up to the model's limit."""
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        encoded = [self._vocabulary.encode(text[: self._limit * _LONGEST_TOKEN], self._limit) for text in texts]
        for row, states in enumerate(self._encoder.run(Input(ids, [role] * len(ids)) for ids in encoded)):
            states.sum(axis=0, out=vectors[row])
        vectors /= np.sqrt(np.square(vectors).sum(axis=1, keepdims=True))
        return vectors, [len(ids) for ids in encoded]
