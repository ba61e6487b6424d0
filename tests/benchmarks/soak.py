"""Steady mixed traffic, with the server's memory sampled: `python -m tests.benchmarks.soak [MINUTES]`."""

import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import psutil

from tests.benchmarks.ours import NEW_CHAT, Driver
from tests.benchmarks.workload import turns, workload
from tests.support import deployments

TURNS_A_LAP, PEOPLE = 10, 50


def lap(driver, work, number):
    """A few turns and reads; now and then an export, and an erase that keeps the store a steady size."""
    who = f"person-{number % PEOPLE}"
    said = [f"{work.messages[(number * TURNS_A_LAP + n) % len(work.messages)]} {number}" for n in range(TURNS_A_LAP)]
    batch = [turn | {"id": f"{number}-{turn['id']}", "user": {"id": who}} for turn in turns(driver.org, said, 1)]
    driver.platform()("POST", "/v1/turns/batch?wait=true", {"turns": batch})
    assistant, person, query = driver.assistant(who), driver.person(who), work.queries[number % len(work.queries)]
    assistant("POST", "/v1/context", {"chat": NEW_CHAT, "message": query})
    assistant("POST", "/v1/memories/search", {"chat": NEW_CHAT, "query": query})
    assistant("POST", "/v1/chats/search", {"chat": NEW_CHAT, "query": query})
    person("GET", "/v1/subjects")
    if number % 7 == 0:
        person("GET", "/v1/export")
        person("POST", "/v1/me/erase")
        person("PATCH", "/v1/me/settings", {"memory": True, "chat_search": True})


def main(minutes=30):
    work = workload(messages=3000)
    with tempfile.TemporaryDirectory() as folder, deployments.embedded(Path(folder)) as deployment:
        driver, server = Driver(deployment), psutil.Process(deployment.processes["serve"].child.pid)
        started, sampled = time.monotonic(), 0
        for number in count():
            lap(driver, work, number)
            if (minute := (time.monotonic() - started) // 60) > sampled:
                sampled, memory = minute, server.memory_info().rss / 2**20
                print(f"minute {minute:.0f}: {number * TURNS_A_LAP} turns, {memory:.0f} MB, {server.num_fds()} files")
            if minute >= float(minutes):
                return
            time.sleep(max(0, started + number + 1 - time.monotonic()))


if __name__ == "__main__":
    main(*sys.argv[1:])
