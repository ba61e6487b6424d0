"""Embeddings from a provider, against a scripted OpenAI-compatible server."""

import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from tests.support import deployments
from tests.support.machine import free_ports
from tests.support.platform import platform_on
from tests.support.vectors import BY_MEANING, STATEMENT, search, wait_until_found_by_meaning


def vector_of(text):
    """Not of unit length, and alike only for the one statement and its translation."""
    seed = zlib.crc32(text.replace(BY_MEANING, STATEMENT).encode())
    return np.random.default_rng(seed).standard_normal(96).tolist()


class Embeddings(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.texts += texts
        data = [{"index": number, "embedding": vector_of(text)} for number, text in enumerate(texts)]
        body = json.dumps(self.server.answer or {"data": data[::-1], "usage": {"total_tokens": 7 * len(texts)}})
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Embeddings) as server:
        server.texts, server.status, server.answer = [], 200, None
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def deployment(tmp_path_factory, provider):
    settings = {"embedding_model": "provider:scripted", "llm_base_url": provider.url}
    with deployments.embedded(tmp_path_factory.mktemp("provider"), **settings) as running:
        yield running


@pytest.fixture
def platform(deployment):
    with platform_on(deployment) as platform:
        yield platform


def test_search_goes_by_the_providers_vectors_and_no_secret_is_sent(platform, provider):
    wait_until_found_by_meaning(platform, platform.person().add(STATEMENT))
    search(platform, "which card is 4111 1111 1111 1111")
    assert {text for text in provider.texts if "card is" in text or "4111" in text} == {"which card is [id]"}


@pytest.mark.parametrize(("status", "answer"), [(500, None), (200, {"data": []})], ids=["fault", "malformed"])
def test_what_is_saved_while_the_provider_fails_is_found_by_words_and_later_by_meaning(
    platform, provider, status, answer
):
    provider.status, provider.answer = status, answer
    try:
        memory = platform.person().add(STATEMENT)
        assert search(platform, "short answers") == ("keyword", [memory["id"]])
    finally:
        provider.status, provider.answer = 200, None
    wait_until_found_by_meaning(platform, memory)


def test_an_organization_with_its_budget_spent_sends_nothing(platform, provider):
    platform.configure(monthly_token_budget=0)
    platform.chat().say("I run the Tromsø depot.")
    mode, found = search(platform, "Tromsø depot")
    assert (mode, len(found)) == ("keyword", 1)
    assert not any("Tromsø" in text for text in provider.texts)


def test_an_index_that_a_provider_built_is_not_enough_to_turn_the_provider_on(deployment, provider):
    serve = deployment.processes["serve"]
    serve.stop()
    calls = len(provider.texts)
    refused = deployment.command("serve", "--port", *free_ports(1), embedding_model="")
    assert (refused.returncode, "NOTEWELL_PROVIDER_EMBEDDINGS" in refused.stderr) == (1, True)
    assert len(provider.texts) == calls
    serve.start()
    serve.wait_until_ready()
