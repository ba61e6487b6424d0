"""The training loop."""

import random
import time
from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from notewell.shared.models import labels
from notewell.shared.models.checkpoint import Checkpoint, Floats
from training.examples import HARMLESS, IGNORED, KEEPABLE, RELATED, UNMARKED, UNTAGGED, Example
from training.network import Network

_BATCH_TOKENS = 768
_WARM_UP = 0.06
# New weights start from nothing, so they learn faster than pretrained ones.
_NEW_WEIGHTS, _NEW_RATE = ("head.weight", "head.bias", "roles"), 5
# Noise on the frozen word vectors, relative to their spread, makes near-synonyms behave alike.
_WORD_NOISE = 0.3
_PAIR_WEIGHT = 8

# Each row lists the outputs that count as right for a target.
_RIGHT_LABELS = torch.eye(KEEPABLE + 1, UNTAGGED, dtype=torch.bool)
_RIGHT_LABELS[UNTAGGED] = torch.tensor([n in ("none", *labels.CUES, *labels.ACTIONS[1:]) for n in labels.LABELS])
_RIGHT_LABELS[HARMLESS] = torch.tensor([name not in labels.BLOCKED for name in labels.LABELS])
_RIGHT_LABELS[KEEPABLE] = torch.tensor([name in labels.KINDS for name in labels.LABELS])
_RIGHT_MARKS = torch.eye(UNMARKED + 1, UNMARKED, dtype=torch.bool)
_RIGHT_MARKS[UNMARKED] = torch.tensor([name != "r" for name in labels.MARKS])
_RIGHT_RELATIONS = torch.eye(RELATED + 1, RELATED, dtype=torch.bool)
_RIGHT_RELATIONS[RELATED, 1:] = True


def fit(
    base: Checkpoint,
    draw: Callable[[], list[Example]],
    epochs: int,
    rate: float,
    rng: random.Random,
    start: dict[str, Floats] | None = None,
) -> Network:
    """Trains on a fresh draw of examples each epoch, from the base or from earlier weights."""
    torch.manual_seed(rng.getrandbits(32))
    network = Network(base)
    if start:
        for name, weight in network.weights.items():
            weight.data = torch.tensor(start[name])
    groups = [
        {"params": [weight], "lr": rate * _NEW_RATE if name in _NEW_WEIGHTS else rate}
        for name, weight in network.weights.items()
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.01, fused=True)
    peaks, started = [group["lr"] for group in optimizer.param_groups], time.monotonic()
    for epoch in range(epochs):
        batches, total = _batches(draw(), rng), 0.0
        for step, batch in enumerate(batches):
            progress = (epoch + (step + 0.5) / len(batches)) / epochs
            for group, peak in zip(optimizer.param_groups, peaks, strict=True):
                group["lr"] = peak * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
            with torch.autocast("cpu", torch.bfloat16):
                scores = network(*_inputs(batch, base))
            loss = _loss(scores, batch)
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            total += loss.item()
        elapsed = time.monotonic() - started
        print(f"epoch {epoch + 1}: {len(batches)} steps, loss {total / len(batches):.3f}, {elapsed:.0f} s", flush=True)
    return network


def _batches(examples: list[Example], rng: random.Random) -> list[list[Example]]:
    """Examples of like length together, so that little is padding."""
    rng.shuffle(examples)
    batches: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda example: len(example.ids)):
        if (len(batches[-1]) + 1) * len(example.ids) > _BATCH_TOKENS:
            batches.append([])
        batches[-1].append(example)
    rng.shuffle(batches)
    return batches


def _padded(rows: Sequence[list[int]], length: int) -> list[list[int]]:
    return [row + [0] * (length - len(row)) for row in rows]


def _inputs(batch: list[Example], base: Checkpoint) -> tuple[Tensor, Tensor, Tensor]:
    lengths = torch.tensor([len(example.ids) for example in batch])
    longest = int(lengths.max())
    ids = [token for row in _padded([example.ids for example in batch], longest) for token in row]
    words = torch.from_numpy(base.word_vectors(ids)).view(len(batch), longest, -1)
    words += torch.randn_like(words) * words.std() * _WORD_NOISE
    roles = torch.tensor(_padded([example.roles for example in batch], longest))
    return words, roles, torch.arange(longest) < lengths[:, None]


def _loss(scores: Tensor, batch: list[Example]) -> Tensor:
    blank = [(IGNORED,) * 4]
    targets = torch.tensor([e.tokens + blank * (scores.shape[1] - len(e.tokens)) for e in batch]).flatten(0, 1)
    label, about, mark, cut = targets.unbind(1)
    tokens, opening = scores.flatten(0, 1), scores[:, 0]
    per_token = (
        _any_of(tokens[:, labels.LABEL], label, _RIGHT_LABELS)
        + 0.5 * functional.cross_entropy(tokens[:, labels.ABOUT], about, reduction="sum")
        + _any_of(tokens[:, labels.MARK], mark, _RIGHT_MARKS)
        + _yes_or_no(tokens[:, labels.CUT], cut)
    )
    relation, match = torch.tensor([(example.relation, example.match) for example in batch]).unbind(1)
    per_pair = _any_of(opening[:, labels.RELATION], relation, _RIGHT_RELATIONS)
    per_pair += _yes_or_no(opening[:, labels.MATCH], match)
    return (per_token + _PAIR_WEIGHT * per_pair) / _BATCH_TOKENS


def _any_of(scores: Tensor, targets: Tensor, right: Tensor) -> Tensor:
    """Cross-entropy where a target may allow several outputs."""
    known = targets != IGNORED
    return -scores[known].log_softmax(1).masked_fill(~right[targets[known]], -1e4).logsumexp(1).sum()


def _yes_or_no(scores: Tensor, targets: Tensor) -> Tensor:
    known = targets != IGNORED
    return functional.binary_cross_entropy_with_logits(scores[known], targets[known].float(), reduction="sum")
