import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from notewell.recall.ordinary import QUERIES, Ordinary
from notewell.shared.models.checkpoint import Checkpoint, ModelError
from notewell.shared.models.embedder import AS_QUERY, DEFAULT_EMBEDDER, LocalEmbedder
from tests.support.models import embedder
from training.relevance import read_store


def test_meaning_carries_across_languages():
    vectors, _ = embedder().embed(["Who runs the warehouse?", "Petra leitet das Lager", "I like green tea"])
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.1


@pytest.mark.parametrize("text", ["", " ", "\x00", "\ud83d", "🙂", "word " * 50_000], ids=range(6))
def test_any_text_gives_a_unit_vector(text):
    vectors, [tokens] = embedder().embed([text])
    assert vectors.shape == (1, embedder().dimensions)
    assert np.linalg.norm(vectors) == pytest.approx(1, abs=1e-5)
    assert 2 <= tokens <= 512


def test_no_texts_give_no_rows():
    vectors, tokens = embedder().embed([])
    assert (vectors.shape, tokens) == ((0, embedder().dimensions), [])


def test_a_vector_is_the_same_alone_in_a_batch_and_from_any_thread():
    texts = [f"Shelf {number} holds " + "spare parts " * number for number in range(12)]
    with ThreadPoolExecutor(4) as threads:
        alone = np.concatenate([vectors for vectors, _ in threads.map(lambda text: embedder().embed([text]), texts)])
    assert np.array_equal(alone, embedder().embed(texts)[0])


def test_the_tuned_model_tells_answerable_queries_from_the_rest_better_than_its_base(tmp_path):
    memories, queries = read_store(Path(__file__).parents[2] / "training" / "recall" / "software.txt")

    def separation(model):
        ordinary, stored = Ordinary.of(model.embed(QUERIES)[0]), model.embed(memories)[0]
        right, stray = [], []
        for query, _, wanted in queries:
            direction, factor = ordinary.aim(model.embed([query], AS_QUERY)[0][0])
            closeness = stored @ direction * factor
            if wanted:
                right.append(closeness[memories.index(wanted)])
            else:
                stray.append(closeness.max())
        return np.greater.outer(right, stray).mean()

    base = LocalEmbedder(Checkpoint.open(DEFAULT_EMBEDDER), tmp_path, tuned=None)
    assert separation(embedder()) > separation(base) + 0.02
    assert embedder().fingerprint != base.fingerprint


def test_a_folder_serves_as_well_as_the_hub(tmp_path):
    from_folder = LocalEmbedder.load(tmp_path, str(Checkpoint.open(DEFAULT_EMBEDDER).folder))
    assert np.array_equal(from_folder.embed(["The rota"])[0], embedder().embed(["The rota"])[0])


def test_a_model_with_word_pieces_and_mean_pooling_works_too(tmp_path):
    other = LocalEmbedder.load(tmp_path, "sentence-transformers/all-MiniLM-L6-v2")
    vectors, _ = other.embed(["Who runs the warehouse?", "Petra manages the depot", "I like green tea " * 200])
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.1


def test_a_folder_without_a_model_says_what_it_lacks(tmp_path):
    with pytest.raises(ModelError, match=r"model\.safetensors"):
        LocalEmbedder.load(tmp_path, str(tmp_path))


@pytest.mark.parametrize(("model_type", "complaint"), [("gpt2", "not a BERT"), ("bert", "damaged")])
def test_a_model_that_cannot_run_is_refused(tmp_path, model_type, complaint):
    shutil.copy(Checkpoint.open(DEFAULT_EMBEDDER).folder / "sentencepiece.bpe.model", tmp_path)
    (tmp_path / "config.json").write_text(json.dumps({"model_type": model_type, "hidden_act": "gelu"}))
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match=complaint):
        LocalEmbedder.load(tmp_path, str(tmp_path))
