"""Trains the sieve, which picks the sentences of a long text that the tagger must read for secrets."""

import random
from collections.abc import Sequence

import torch
from torch.nn import functional

from notewell.shared.models.checkpoint import Checkpoint, Floats
from notewell.shared.models.vocabulary import Pieces
from training.corpus import Message

_FEATURES, _STEPS, _BATCH, _LENGTH = 32, 600, 32, 48


def fit_sieve(messages: Sequence[Message], base: Checkpoint, pieces: Pieces, rng: random.Random) -> dict[str, Floats]:
    """Each feature is its highest value over a sentence's word vectors, so one telling word is enough."""
    secret = [
        "".join(run.text for run in span) for m in messages for span in m.spans() if span[0].label in ("secret", "id")
    ]
    harmless = [message.text for message in messages if not message.labels & {"secret", "id"}]
    hidden = (torch.randn(base.config["hidden_size"], _FEATURES) * 0.1).requires_grad_()
    output = (torch.rand(_FEATURES, 1) * 0.1).requires_grad_()
    bias = torch.zeros(1, requires_grad=True)
    optimizer = torch.optim.AdamW([hidden, output, bias], lr=0.01, weight_decay=0.05)
    targets = torch.tensor([1.0] * _BATCH + [0.0] * _BATCH)
    for _ in range(_STEPS):
        texts = rng.choices(secret, k=_BATCH) + rng.choices(harmless, k=_BATCH)
        ids = [token for text in texts for token in (pieces.encode(text, _LENGTH) * _LENGTH)[:_LENGTH]]
        words = torch.from_numpy(base.word_vectors(ids)).view(len(texts), _LENGTH, -1)
        scores = ((words @ hidden).amax(1) @ output + bias)[:, 0]
        torch.autograd.backward(functional.binary_cross_entropy_with_logits(scores, targets))
        optimizer.step()
        optimizer.zero_grad()
        # More words must never make a secret less likely.
        output.data.clamp_(min=0)
    return {f"sieve.{name}": t.detach().numpy() for name, t in (("hidden", hidden), ("output", output), ("bias", bias))}
