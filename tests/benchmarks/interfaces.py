"""Times the proxy's added delay, the SDK, MCP and the command line: `python -m tests.benchmarks.interfaces`."""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import httpx2
import openai
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from notewell.client import Notewell
from tests.support import deployments
from tests.support.guides import environment_in
from tests.support.platform import platform_on
from tests.support.upstream import scripted_upstream

_MEMORIES, _WARM_UP = 200, 3
_ROUNDS = int(sys.argv[1]) if sys.argv[1:] else 200
# Longer than a published turn takes, so that each request is timed alone, as one person's would be.
_PAUSE_SECONDS = 0.15
_QUESTIONS = (f"What did we agree about pallet order {number}?" for number in count())


def report(name, seconds):
    kept = sorted(1000 * s for s in seconds[_WARM_UP:])
    print(f"{name:<46} median {statistics.median(kept):7.1f} ms   p95 {kept[int(len(kept) * 0.95)]:7.1f} ms")


def timed(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def first_token(client):
    messages, started = [{"role": "user", "content": next(_QUESTIONS)}], time.perf_counter()
    response = client.chat.completions.with_raw_response.create(model="scripted", messages=messages, stream=True)
    with response.parse() as stream:
        next(stream)
        seconds = time.perf_counter() - started
        list(stream)
    assert response.headers.get("Notewell-Memory", "added") == "added"
    time.sleep(_PAUSE_SECONDS)
    return seconds


def time_proxy(deployment, upstream, headers):
    with (
        openai.OpenAI(base_url=upstream.url, api_key="unused") as direct,
        openai.OpenAI(base_url=f"{deployment.url}/v1", api_key=deployment.key, default_headers=headers) as proxied,
    ):
        pairs = [(first_token(direct), first_token(proxied)) for _ in range(_ROUNDS)]
    report("first token, straight from the upstream", [alone for alone, _ in pairs])
    report("proxy: added before the first token", [through - alone for alone, through in pairs])


async def time_mcp(deployment, headers):
    async with (
        httpx2.AsyncClient(headers=headers | {"Authorization": f"Bearer {deployment.key}"}) as http,
        Client(streamable_http_client(f"{deployment.url}/mcp", http_client=http)) as client,
    ):
        seconds = []
        for _ in range(_ROUNDS):
            started = time.perf_counter()
            assert not (await client.call_tool("memory_search", {"query": next(_QUESTIONS)})).is_error
            seconds.append(time.perf_counter() - started)
    report("MCP over HTTP: memory_search", seconds)


def time_sdk(platform):
    with Notewell(platform.deployment.url, platform.deployment.key) as client:
        chat = client.chat("c1", org=platform.org, user="sam", visibility="private")
        calls = {
            "context": lambda: chat.context(next(_QUESTIONS), required=True),
            "run_tool memory_search": lambda: chat.run_tool("memory_search", {"query": next(_QUESTIONS)}),
            "publish": lambda: chat.publish([{"role": "user", "content": next(_QUESTIONS)}], required=True),
        }
        for name, call in calls.items():
            report(f"SDK: {name}", [timed(call) for _ in range(_ROUNDS)])


def time_commands(platform, folder):
    environment = environment_in(folder, platform)
    commands = {
        "python, doing nothing": [sys.executable, "-c", "pass"],
        "python, importing the SDK": [sys.executable, "-c", "import notewell.client"],
        "notewell --help": [*deployments.NOTEWELL, "--help"],
        "notewell search": [*deployments.NOTEWELL, "search", "bay 7", "--org", platform.org, "--user", "sam"],
    }
    for name, command in commands.items():

        def run(command=command):
            subprocess.run(command, env=environment, cwd=folder, capture_output=True, check=True)

        report(name, [timed(run) for _ in range(_WARM_UP + 1 + _ROUNDS // 20)])


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        scripted_upstream() as upstream,
        deployments.embedded(Path(folder), proxy_upstream_url=upstream.url) as deployment,
        platform_on(deployment) as platform,
    ):
        person = platform.person()
        for number in range(_MEMORIES):
            person.add(f"Bay {number} holds order PX-{1000 + number}")
        print(f"One person with {len(person.texts())} memories, on notewell serve")
        named = {"Org": platform.org, "User": "sam", "Chat": "c1", "Visibility": "private"}
        headers = {f"Notewell-{name}": value for name, value in named.items()}
        time_commands(platform, Path(folder))
        time_proxy(deployment, upstream, headers)
        asyncio.run(time_mcp(deployment, headers))
        time_sdk(platform)


if __name__ == "__main__":
    main()
