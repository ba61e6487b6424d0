"""The tuned query model, and when recall uses it."""

from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import numpy as np
import pytest

from notewell.recall.meaning import Meaning
from notewell.recall.ordinary import QUERIES, Ordinary
from notewell.recall.query_model import SHIPPED, QueryModel
from notewell.shared.config import Config
from notewell.shared.inference import Inference
from notewell.shared.models.checkpoint import GRANITE, Checkpoint
from notewell.shared.vectors.embedders import Model
from notewell.shared.vectors.index import Index
from tests.support.models import embedder
from training.relevance import read_store

CACHE_DIR = Config.model_fields["cache_dir"].default
TRAINING = Path(__file__).parents[2] / "training"


@pytest.fixture(scope="module")
def model():
    return QueryModel.load(CACHE_DIR)


def test_it_tells_answerable_queries_from_the_rest_better_than_its_base(model):
    ordinary = Ordinary.of(embedder().embed(QUERIES)[0])
    memories, queries = read_store(TRAINING / "recall" / "software.txt")
    stored = embedder().embed(memories)[0]

    def separation(embed):
        right, stray = [], []
        for query, _, wanted in queries:
            direction, factor = ordinary.aim(embed(query))
            closeness = stored @ direction * factor
            if wanted:
                right.append(closeness[memories.index(wanted)])
            else:
                stray.append(closeness.max())
        return np.greater.outer(right, stray).mean()

    assert separation(lambda q: model.embed(q)[0]) > separation(lambda q: embedder().embed([q])[0][0]) + 0.02


@pytest.mark.parametrize(
    "text", ["", "word " * 2000, "仓库" * 1000, "\ud800"], ids=["empty", "long", "dense", "broken"]
)
def test_any_text_gives_a_unit_vector(model, text):
    assert np.linalg.norm(model.embed(text)[0]) == pytest.approx(1, abs=1e-4)


def test_the_shipped_file_is_small():
    assert SHIPPED.stat().st_size <= 12_000_000


@pytest.mark.parametrize("is_default", [True, False])
async def test_it_reads_queries_only_for_an_index_of_its_base_model(model, is_default):
    async def embed(texts, _inference):
        return embedder().embed(texts)

    fingerprint = Checkpoint.open(GRANITE).fingerprint() if is_default else "another model's"
    build = SimpleNamespace(entry=SimpleNamespace(id=uuid4(), model=Model(GRANITE, fingerprint, 384, 1)), embed=embed)
    store, inference = SimpleNamespace(builds=SimpleNamespace(active=build, pool=None)), Inference(1)
    query = await Meaning(Index(store, inference), 60, CACHE_DIR).embed("my job", "org")
    inference.close()

    vector = model.embed("my job")[0] if is_default else embedder().embed(["my job"])[0][0]
    assert np.allclose(query.direction, Ordinary.of(embedder().embed(QUERIES)[0]).aim(vector)[0], atol=1e-5)
    assert query.direction.index_id == build.entry.id
