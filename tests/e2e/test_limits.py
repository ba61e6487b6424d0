"""Sizes and rates past the limits are refused quickly, and one organization cannot starve another."""

import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil
import pytest

from tests.support import deployments
from tests.support.machine import wait_until
from tests.support.platform import platform_on

MEMORY_TO_SPARE = 400 * 2**20


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    limits = {"org_requests_per_second": 1, "org_turns_per_second": 50, "org_turns_in_flight": 10}
    with deployments.embedded(tmp_path_factory.mktemp("limits"), **limits) as running:
        server = psutil.Process(running.processes["serve"].child.pid)
        # The kernel refuses the server any more than this, so every limit below is tried under a real cap.
        if hasattr(server, "rlimit"):
            server.rlimit(psutil.RLIMIT_DATA, (server.memory_info().data + MEMORY_TO_SPARE,) * 2)
        yield running


@pytest.fixture
def noisy(deployment):
    with platform_on(deployment) as platform:
        yield platform


@pytest.fixture
def quiet(deployment):
    with platform_on(deployment) as platform:
        yield platform


def test_an_organization_over_its_rate_gets_429_and_another_does_not(noisy, quiet):
    sam = noisy.person()
    refused = next(r for r in (sam.request("GET", "/v1/me") for _ in range(100)) if r.status_code == 429)
    assert (refused.json()["code"], refused.headers["retry-after"]) == ("rate_limited", "1")
    assert quiet.person().status("GET", "/v1/me") == 200


def test_turns_over_the_rate_are_refused_whole(noisy):
    chat = noisy.chat(visibility="public")
    batches = [[chat.turn("ping") for _ in range(500)] for _ in range(2)]
    assert [noisy.status("POST", "/v1/turns/batch", {"turns": turns}) for turns in batches] == [202, 429]
    assert chat.assistant.status("GET", f"/v1/turns/{batches[1][0]['id']}") == 404


def test_a_flood_waits_at_the_door_so_that_another_organizations_turn_is_not_behind_it(noisy, quiet):
    def finished():
        return noisy.sql("SELECT count(*) FROM passages WHERE org_id = $1 AND role = 'user'", noisy.org)[0][0]

    chat = noisy.chat()
    batches = [{"turns": [chat.turn(f"What is {a} times {b}?") for b in range(10)]} for a in range(45)]
    with ThreadPoolExecutor(len(batches)) as senders:
        statuses = senders.map(lambda batch: noisy.status("POST", "/v1/turns/batch", batch), batches)
        wait_until(finished, "the flood to begin")
        quiet.chat().say("What is the capital of Peru?")
        assert finished() < 450
    assert set(statuses) == {202}


def test_an_oversized_body_is_refused_before_it_is_sent(quiet):
    address = urlsplit(quiet.deployment.url)
    with socket.create_connection((address.hostname, address.port)) as connection:
        head = f"POST /v1/turns HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {quiet.deployment.key}\r\n"
        connection.sendall(f"{head}Content-Length: {2**30}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(
    ("chunk", "times", "status"),
    [(b"x" * 2**20, 40, 413), (b"{}," * 2**18, 30, 413), (b'{"a":' * 2**15, 4, 422)],
    ids=["endless", "millions of items", "nested"],
)
def test_a_body_that_would_swell_is_refused_within_a_memory_bound(quiet, chunk, times, status):
    server = psutil.Process(quiet.deployment.processes["serve"].child.pid)
    before = server.memory_info().rss
    assert quiet.request("POST", "/v1/turns", content=iter([b"[", *[chunk] * times])).status_code == status
    assert server.memory_info().rss - before < 100 * 2**20
