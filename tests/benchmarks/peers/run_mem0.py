"""Times mem0 in process, with no language model. Runs in mem0's own environment: MODE, and the workload on stdin."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from mem0 import Memory
from tokenizers import Tokenizer

from tests.benchmarks.timing import latencies, took

MODEL = "Xenova/all-MiniLM-L6-v2"


class MiniLM:
    """The int8 model, straight on onnxruntime with both cores, which is quicker than any embedder that mem0 ships."""

    def __init__(self):
        self._tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
        self._session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model_quantized.onnx"))

    def embed(self, text, memory_action=None):
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=None).ids[:256]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        return (vector / np.linalg.norm(vector)).tolist()

    def embed_batch(self, texts, memory_action=None):
        return [self.embed(text) for text in texts]


def opened(folder, hybrid):
    store = {"path": f"{folder}/qdrant", "embedding_model_dims": 384}
    memory = Memory.from_config(
        {"vector_store": {"provider": "qdrant", "config": store}, "history_db_path": f"{folder}/history.db"}
    )
    memory.embedding_model = MiniLM()
    if hybrid:
        from fastembed import SparseTextEmbedding
        from spacy.lang.en.stop_words import STOP_WORDS

        # The BM25 "model" is only a list of stop words.
        Path(folder, "english.txt").write_text("\n".join(STOP_WORDS))
        memory.vector_store._bm25_encoder = SparseTextEmbedding("Qdrant/bm25", specific_model_path=folder)
    return memory


def main():
    hybrid, work = sys.argv[1] == "hybrid", json.load(sys.stdin)
    figures = {}
    for name in ("messages", "statements"):
        with tempfile.TemporaryDirectory() as folder:
            memory = opened(folder, hybrid)

            def add(text, memory=memory):
                memory.add(text, user_id="sam", infer=False)

            def search(query, memory=memory):
                return memory.search(query, filters={"user_id": "sam"}, top_k=10)["results"]

            add("warm up")
            if name == "messages":
                figures["adds_per_second"] = len(work[name]) / sum(took(add, text) for text in work[name])
                continue
            for text in work[name]:
                add(text)
            assert search(work[name][0])[0]["memory"] == work[name][0]
            assert bool(memory.vector_store.keyword_search(work[name][0], filters={"user_id": "sam"})) == hybrid
            figures["search"] = latencies(search, work["queries"])
    print(json.dumps(figures))


main()
