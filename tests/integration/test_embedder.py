import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from notewell.shared.models.checkpoint import Checkpoint, ModelError
from notewell.shared.models.embedder import DEFAULT_EMBEDDER, LocalEmbedder
from tests.support.models import embedder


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
