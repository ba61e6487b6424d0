"""Fits the weights in `notewell.recall.relevance`: python -m training.relevance

Each file in `recall/` is one person's store, model-written and model-labelled. A line is a memory and then the queries
that should find it, split by " | ". A query starts with "=" if it is a name or code, "~" if it is in another language
than the memory or not in English, and "+" if it shares words with the memory; the rest are paraphrases. A line that
starts with "? " holds queries that should find nothing. The embedder is never trained on these files.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from notewell.recall.ordinary import QUERIES, Ordinary
from notewell.recall.probe import Probe
from notewell.recall.relevance import SEARCH_BAR, UNTUNED_EXCESS, Candidate, Judge, Signals
from notewell.shared.config import Config
from notewell.shared.models.checkpoint import GRANITE, Checkpoint
from notewell.shared.models.embedder import AS_QUERY, AS_STORED, TUNED, LocalEmbedder
from notewell.shared.text.words import terms
from notewell.shared.vectors.base import Vector

_GROUPS = {"=": "exact", "~": "multilingual", "+": "shared words"}
_SIZES = {"1": 1, "5": 5, "own": None, "all": 1000}
_CANDIDATES = 8
# Most real queries share words with their memory, and few of these do.
_SHARES = {"shared words": 2.5, "unrelated": 1.25}


@dataclass(frozen=True)
class Case:
    group: str
    wanted: str | None
    probe: Probe
    nearest: list[float]
    candidates: dict[str, Candidate]


def read_store(file: Path) -> tuple[list[str], list[tuple[str, str, str | None]]]:
    """The memories, and each query with its group and the memory that it should find."""
    memories: list[str] = []
    queries: list[tuple[str, str, str | None]] = []
    for line in file.read_text("utf-8").splitlines():
        memory, *asked = line.split(" | ")
        if line.startswith("? "):
            queries += [(query, "unrelated", None) for query in (memory[2:], *asked)]
        else:
            memories.append(memory)
            queries += [(query.lstrip("=~+"), _GROUPS.get(query[0], "meaning"), memory) for query in asked]
    return memories, queries


@cache
def _embedder(tuned: bool) -> LocalEmbedder:
    return LocalEmbedder(Checkpoint.open(GRANITE), Config().cache_dir, TUNED if tuned else None)


@cache
def _vector(text: str, tuned: bool, role: int = AS_STORED) -> Vector:
    vector: Vector = _embedder(tuned).embed([text], role)[0][0]
    return vector


@cache
def _aim(query: str, tuned: bool) -> tuple[Vector, float]:
    return Ordinary.of(np.array([_vector(text, tuned) for text in QUERIES])).aim(_vector(query, tuned, AS_QUERY))


def _closeness(query: str, memories: Sequence[str], tuned: bool) -> dict[str, float]:
    (direction, factor), excess = _aim(query, tuned), 0 if tuned else UNTUNED_EXCESS
    return {memory: float(_vector(memory, tuned) @ direction) * factor - excess for memory in memories}


def _case(query: str, group: str, wanted: str | None, memories: Sequence[str], tuned: bool) -> Case:
    probe, closeness = Probe.of(query), _closeness(query, memories, tuned)
    every = {memory: Candidate.of(probe, memory, closeness[memory]) for memory in memories}
    best = sorted(every, key=lambda memory: -every[memory].closeness - 0.2 * len(every[memory].held))[:_CANDIDATES]
    candidates = {memory: every[memory] for memory in best}
    if names := candidates[best[0]].held & probe.names:
        rest = _closeness(probe.without(names), best, tuned)
        candidates = {memory: replace(c, owed_to_names=c.closeness - rest[memory]) for memory, c in candidates.items()}
    return Case(group, wanted, probe, sorted(closeness.values(), reverse=True), candidates)


def _cases(file: Path, size: int | None, others: Sequence[str], tuned: bool) -> Iterator[Case]:
    """A store is cut down around the memory that matters, or filled up from the other stores."""
    memories, queries = read_store(file)
    for query, group, wanted in queries:
        names = Probe.of(query).names
        shuffled = random.Random(query).sample(memories, len(memories))
        shuffled.sort(key=lambda memory: (memory != wanted, names.isdisjoint(terms(memory))))
        yield _case(query, group, wanted, [*shuffled, *others][: size or len(memories)], tuned)


def _fit(cases: Sequence[Case]) -> Signals:
    """Logistic regression of each wanted memory against the best two for each query that should find nothing."""
    rows, labels, shares = [], [], []
    for case in cases:
        judge = Judge(case.probe, case.nearest)
        for place, (memory, candidate) in enumerate(case.candidates.items()):
            if not judge.is_exact(candidate) and (memory == case.wanted or (case.wanted is None and place < 2)):
                rows.append(judge.signals(candidate))
                labels.append(memory == case.wanted)
                shares.append(_SHARES.get(case.group, 1.0) if case.wanted or not place else 0.3)
    x, y, share = np.array(rows, float), np.array(labels, float), np.array(shares)
    weights, penalty = np.zeros(x.shape[1]), np.diag(3 * x.var(axis=0) + 1e-6)
    for _ in range(20):
        odds = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * (share * odds * (1 - odds))) @ x + penalty
        weights -= np.linalg.solve(curvature, x.T @ (share * (odds - y)) + penalty @ weights)
    return Signals(*weights.round(2).tolist())


def _passes(case: Case, weights: Signals, bar: float) -> bool:
    chosen = Judge(case.probe, case.nearest, weights).chosen(list(case.candidates.values()), bar)
    found = [list(case.candidates)[position] for position, _ in chosen]
    return case.wanted in found[: 1 if case.group == "exact" else 3] if case.wanted else not found


def main() -> None:
    files = sorted((Path(__file__).parent / "recall").glob("*.txt"))
    others = {file: [memory for other in files if other != file for memory in read_store(other)[0]] for file in files}
    # One set of weights serves the tuned model and, through the base model that stands for them, all other embedders.
    stores = {
        f"{name}{'' if tuned else ', untuned'}": (size, tuned)
        for tuned in (True, False)
        for name, size in _SIZES.items()
    }
    cases = {
        (file, name): list(_cases(file, size, others[file], tuned))
        for file in files
        for name, (size, tuned) in stores.items()
    }
    passed: defaultdict[tuple[float, str], defaultdict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for left_out in files:
        weights = _fit([case for (file, _), some in cases.items() if file != left_out for case in some])
        for bar in (SEARCH_BAR - 0.5, SEARCH_BAR, SEARCH_BAR + 0.5):
            for size in stores:
                for case in cases[left_out, size]:
                    passed[bar, size][case.group].append(_passes(case, weights, bar))
    print("Each store scored with weights fitted on the others:")
    for (bar, size), groups in passed.items():
        print(
            f"bar {bar:+.2f}, store {size:>3}:",
            *(f"{g} {np.mean(r):.0%} of {len(r)};" for g, r in sorted(groups.items())),
        )
    print(_fit([case for some in cases.values() for case in some]))


if __name__ == "__main__":
    main()
