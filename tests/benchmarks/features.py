"""Each feature at a usual size and at ten times that: `python -m tests.benchmarks.features`."""

import asyncio
import os
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlsplit

from tests.benchmarks.ours import Driver, cpu_seconds
from tests.benchmarks.seeding import seed
from tests.benchmarks.timing import took
from tests.benchmarks.workload import turns, workload
from tests.support import deployments
from tests.support.platform import run_alone

SIZES = (1000, 10_000)


def usually(call, *arguments):
    return statistics.median(took(call, *arguments) for _ in range(7))


def reads(driver, work):
    person = driver.person()
    subject = person("GET", "/v1/subjects")["subjects"][0]["id"]
    yield "Search", driver.searches("/v1/memories/search", work.queries)["p50"] / 1000
    yield "Context", driver.contexts([None] * 100)["p50"] / 1000
    for name, path in {
        "List a page of 100": "/v1/memories?limit=100",
        "Counts": "/v1/memories/counts",
        "List subjects": "/v1/subjects",
        "Open a subject": f"/v1/subjects/{subject}",
    }.items():
        yield name, usually(person, "GET", path)
    for form in ("json", "csv", "markdown"):
        yield f"Export as {form}", took(person, "GET", f"/v1/export?format={form}")


def writes(driver, work, size):
    person, texts = driver.person(), iter(workload(seed=9).statements)
    yield "Add by hand", usually(lambda: person("POST", "/v1/memories", {"text": f"{next(texts)} now"}, 422))
    ids = [memory["id"] for memory in person("GET", f"/v1/memories?limit={size // 20}")["memories"]]
    yield "Drop a twentieth at once", took(person, "POST", "/v1/memories/review", {"action": "drop", "ids": ids})
    yield "Keep them at once", took(person, "POST", "/v1/memories/review", {"action": "keep", "ids": ids})
    person("PATCH", "/v1/me/settings", {"daily_suggestions": True})
    driver.ingest(work.messages[: size // 10], people=1)
    yield "Past-chat search, a tenth as many turns", driver.searches("/v1/chats/search", work.queries)["p50"] / 1000
    yield "Daily suggestions", took(person, "POST", "/v1/me/suggestions/runs?wait=true")
    yield "Delete one", usually(lambda: person("DELETE", f"/v1/memories/{ids.pop()}"))


def turn_with_a_reply(driver, work, length):
    """The server's CPU time for each."""
    server, sent = driver.deployment.processes["serve"], turns(f"{driver.org}-replies", work.messages[:200])
    prose = " ".join(work.messages[200:])
    for number, turn in enumerate(sent):
        turn["messages"].append({"role": "assistant", "content": prose[number * 97 :][:length]})
    before = cpu_seconds(server)
    driver.platform()("POST", "/v1/turns/batch?wait=true", {"turns": sent})
    return (cpu_seconds(server) - before) / len(sent)


async def fan_out(driver, listeners):
    """From saving a workspace memory until every member's stream has the event."""
    address, team, streams = urlsplit(driver.deployment.url), {"team": "member"}, []
    for number in range(listeners):
        claims = {"org_id": driver.org, "user_id": f"listener-{number}", "workspaces": team}
        token = driver.platform()("POST", "/v1/tokens", claims)["token"]
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        writer.write(f"GET /v1/events HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {token}\r\n\r\n".encode())
        await reader.readuntil(b"retry")
        streams.append((reader, writer))
    author, started = driver.person(workspaces=team), time.perf_counter()
    author("POST", "/v1/memories", {"text": "Deploys are on Tuesdays", "scope": "workspace", "workspace_id": "team"})
    await asyncio.gather(*(reader.readuntil(b"memory-changed") for reader, _ in streams))
    seconds = time.perf_counter() - started
    for _, writer in streams:
        writer.close()
    return seconds


def measured(size, folder):
    work = workload(statements=1100, messages=1000)
    with deployments.embedded(folder) as deployment:
        driver = Driver(deployment)
        seed(deployment, folder / "data", driver.org, {"person-0": size}, work.statements)
        yield from reads(driver, work)
        yield from writes(driver, work, size)
        yield "An event to a tenth as many listeners", run_alone(fan_out(driver, size // 10))
        reindex = [*deployments.NOTEWELL, "reindex", "--data", str(folder / "data")]
        environment = os.environ | deployment.environment
        yield "Reindex", took(lambda: subprocess.run(reindex, env=environment, check=True, capture_output=True))
        yield "CPU for a turn whose reply has half as many characters", turn_with_a_reply(driver, work, size // 2)
        yield "Erase", took(driver.person(), "POST", "/v1/me/erase")


def main():
    table = defaultdict(list)
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            for name, seconds in measured(size, Path(folder)):
                table[name].append(f"{seconds * 1000:,.1f}")
    print(f"| ms, for a person with | {SIZES[0]:,} memories | {SIZES[1]:,} |")
    for name, cells in table.items():
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
