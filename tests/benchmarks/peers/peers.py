"""Sets up each peer in an environment of its own, with telemetry off and no language model, and times it."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from notewell.cli.tether import tethered
from tests.benchmarks.timing import Wire, latencies, took
from tests.support.deployments import ROOT
from tests.support.machine import CACHE, free_ports, wait_until

HOME = CACHE / "peers"
UV = shutil.which("uv") or str(ROOT / ".tools" / "bin" / "uv")
MEM0, HINDSIGHT = "mem0ai==2.2.1", "hindsight-api-slim[local-onnx]==1.2.0"
QUIET = {
    "MEM0_TELEMETRY": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "HINDSIGHT_API_OTEL_TRACES_ENABLED": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    # mem0 builds an OpenAI client that is never called.
    "OPENAI_API_KEY": "unused",
    "OPENAI_BASE_URL": "http://127.0.0.1:9",
}


def _made(name, *commands):
    folder = HOME / name  # or the name itself, if it is an absolute path
    if not (folder / "made").exists():
        shutil.rmtree(folder, ignore_errors=True)
        for command in commands:
            subprocess.run([str(folder) if word == "HERE" else word for word in command], check=True)
        (folder / "made").touch()
    return folder


def _python(name, *packages):
    return _made(name, [UV, "venv", "-q", "HERE"], [UV, "pip", "install", "-q", "--python", "HERE", *packages]) / "bin"


def _conda(name, *packages):
    return _made(name, ["micromamba", "create", "-q", "-y", "-p", "HERE", "-c", "conda-forge", *packages])


def mem0(work, mode):
    """`plain` is mem0 as pip installs it; `hybrid` adds its BM25 and spaCy extras."""
    extras = ["spacy", "fastembed"] if mode == "hybrid" else []
    programs = _python(f"mem0-{mode}", MEM0, "onnxruntime", "tokenizers", "huggingface-hub", *extras)
    path = [ROOT, _conda("spacy-model", "--no-deps", "spacy-model-en_core_web_sm")] if extras else [ROOT]
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | QUIET | {"PYTHONPATH": os.pathsep.join(map(str, path)), "MEM0_DIR": folder}
        command = [programs / "python", "-m", "tests.benchmarks.peers.run_mem0", mode]
        done = subprocess.run(command, input=json.dumps(asdict(work)), env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout.splitlines()[-1])


def _postgres_with_pgvector(folder, port):
    """The command that runs it. Postgres refuses root, so it is installed where `nobody` can reach it."""
    programs, as_user = _conda(folder / "programs", "postgresql", "pgvector"), []
    if os.geteuid() == 0:
        shutil.chown(folder, "nobody")
        as_user = ["setpriv", "--reuid=nobody", "--clear-groups", "--regid=nogroup"]
    data = ["-D", str(folder / "data")]
    subprocess.run(
        [*as_user, programs / "bin/initdb", *data, "-U", "peer", "-E", "UTF8"], check=True, capture_output=True
    )
    return [*as_user, str(programs / "bin/postgres"), *data, "-p", str(port), "-k", str(folder), "-c", "timezone=UTC0"]


def hindsight(work):
    """Over HTTP, with the same int8 embedder, and rank fusion in place of its slower cross-encoder."""
    programs, (database_port, port) = _python("hindsight", HINDSIGHT), free_ports(2)
    settings = {
        "DATABASE_URL": f"postgresql://peer@127.0.0.1:{database_port}/postgres",
        "HOST": "127.0.0.1",
        "PORT": str(port),
        "LOG_LEVEL": "warning",
        "LLM_PROVIDER": "none",
        "RERANKER_PROVIDER": "rrf",
        "EMBEDDINGS_PROVIDER": "onnx",
        "EMBEDDINGS_ONNX_MODEL_ID": "Xenova/all-MiniLM-L6-v2",
        "EMBEDDINGS_ONNX_FILE": "onnx/model_quantized.onnx",
        "EMBEDDINGS_ONNX_QUERY_PREFIX": "",
        "EMBEDDINGS_ONNX_PASSAGE_PREFIX": "",
    }
    environment = os.environ | QUIET | {f"HINDSIGHT_API_{name}": value for name, value in settings.items()}
    with tempfile.TemporaryDirectory() as folder, open(HOME / "hindsight.log", "w") as log:  # noqa: PTH123
        output = {"stdout": log, "stderr": log, "cwd": folder}
        with (
            tethered(_postgres_with_pgvector(Path(folder), database_port), "INT", **output),
            tethered([str(programs / "hindsight-api")], "TERM", env=environment, **output) as server,
        ):

            def is_up():
                assert server.poll() is None, f"Hindsight did not start: see {log.name}"
                with suppress(OSError):
                    return Wire(f"http://127.0.0.1:{port}")("GET", "/health")

            wait_until(is_up, "Hindsight")
            return _time_hindsight(Wire(f"http://127.0.0.1:{port}"), work)


def _time_hindsight(wire, work):
    def retain(bank, texts):
        for start in range(0, len(texts), 100):
            items = [{"content": text} for text in texts[start : start + 100]]
            wire("POST", f"/v1/default/banks/{bank}/memories", {"items": items})

    def recall(query):
        body = {"query": query, "budget": "low", "max_tokens": 150}
        return wire("POST", "/v1/default/banks/statements/memories/recall", body)["results"]

    retain("statements", work.statements)
    assert work.statements[0] in [found["text"] for found in recall(work.statements[0])]
    search = latencies(recall, work.queries)
    return {"search": search, "adds_per_second": len(work.messages) / took(retain, "messages", work.messages)}
