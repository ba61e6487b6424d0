"""Reminders under load, on real Kafka and Postgres: `python -m tests.benchmarks.reminders`.

Three replicas fire 10,000 commitments that fall due within a minute, and one replica is killed at a random moment.
Then the poll is timed with and without a million open commitments in the future. Rows are loaded with SQL, since the
pipeline that makes them is not what is measured.
"""

import asyncio
import json
import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path

from aiokafka import AIOKafkaConsumer

from notewell.reminder import store
from notewell.shared.events.topics import NOTIFICATIONS
from notewell.shared.postgres import open_pool, transaction
from notewell.writer import store as writer_store
from tests.support import servers
from tests.support.commitments import add_commitments
from tests.support.deployments import NOTEWELL, Process
from tests.support.machine import free_ports

OPEN, CLOSED, FUTURE, SECONDS, REPLICAS = 10_000, 1_000, 1_000_000, 60, 3


async def close_some(pool, closed):
    """While the others fire, each about a second before it falls due, with the writer's own statement."""
    async with pool.acquire() as connection:
        for memory in await writer_store.where(connection, "m.org_id = 'closing' ORDER BY m.due_at"):
            await asyncio.sleep(memory.due_at.timestamp() - 1 - time.time())
            await writer_store.update(connection, memory, state="done")
            closed[str(memory.id)] = time.time()


async def kill_one(replicas, after):
    await asyncio.sleep(after)
    random.choice(replicas).kill()


async def kill_run(pool, bootstrap, replicas):
    """Lateness runs from the due time to the first arrival at a plain Kafka consumer."""
    arrivals, records, closed, lead = {}, 0, {}, 10
    async with AIOKafkaConsumer(NOTIFICATIONS.name, bootstrap_servers=bootstrap, auto_offset_reset="earliest") as topic:
        for org_id, count in (("acme", OPEN), ("closing", CLOSED)):
            await add_commitments(pool, org_id, count, timedelta(seconds=lead), timedelta(seconds=SECONDS))
        killed_at, end = random.uniform(1, SECONDS - 1), time.monotonic() + lead + SECONDS + 5
        beside = asyncio.gather(close_some(pool, closed), kill_one(replicas, lead + killed_at))
        while time.monotonic() < end:
            for batch in (await topic.getmany(timeout_ms=200)).values():
                records += len(batch)
                for event in (json.loads(record.value) for record in batch):
                    arrivals.setdefault(event["id"], (event, time.time()))
        await beside
    expected = {str(row[0]) for row in await pool.fetch("SELECT id FROM memories WHERE org_id = 'acme'")}
    fired = [(event, at) for event, at in arrivals.values() if event["org_id"] == "acme"]
    late = sorted(at - datetime.fromisoformat(event["due_at"]).timestamp() for event, at in fired)
    stale = sum(event["memory_id"] in closed for event, _ in arrivals.values())
    p99 = late[int(len(late) * 0.99)]
    print(f"Killed one of {REPLICAS} replicas {killed_at:.1f} s into the minute")
    print(f"  distinct ids: {len(fired):,} of {OPEN:,}; redelivered records: {records - len(arrivals)}")
    print(f"  for the {len(closed):,} closed commitments: {stale}")
    print(f"  lateness: p50 {statistics.median(late):.2f} s, p99 {p99:.2f} s, max {late[-1]:.2f} s")
    return len(fired) == OPEN and {event["memory_id"] for event, _ in fired} == expected and not stale and p99 < 2


async def poll_milliseconds(pool):
    times = []
    for _ in range(500):
        started = time.perf_counter()
        async with transaction(pool) as connection:
            assert len(await store.take_due(connection, 250, woken=False)) == 10
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


async def poll_check(pool):
    """Each poll finds and locks the same ten due reminders."""
    await add_commitments(pool, "due", 10, timedelta(minutes=-2), timedelta(minutes=1))
    before = await poll_milliseconds(pool)
    await add_commitments(pool, "future", FUTURE, timedelta(days=1), timedelta(days=365))
    after = await poll_milliseconds(pool)
    print(f"Poll, median of 500: {before:.2f} ms alone, {after:.2f} ms beside {FUTURE:,} future commitments")
    return after < 2 * before


async def measure(database_url, bootstrap, replicas):
    async with open_pool(database_url) as pool:
        print(f"Load average before: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
        once_each = await kill_run(pool, bootstrap, replicas)
        print(f"Load average during: {os.getloadavg()[0]:.1f}", flush=True)
        for replica in replicas:
            replica.stop()
        return await poll_check(pool) and once_each


def main():
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        database_url = running.enter_context(servers.postgres_server(folder)).new_database()
        bootstrap = running.enter_context(servers.kafka_broker(folder)).bootstrap
        environment = {"NOTEWELL_DATABASE_URL": database_url, "NOTEWELL_KAFKA_BROKERS": bootstrap}
        replicas = []
        for port in free_ports(REPLICAS):
            command = [*NOTEWELL, "run", "reminder", "--port", str(port)]
            replicas.append(Process(command, port, environment, folder / f"{port}.log"))
            running.callback(replicas[-1].stop)
        for replica in replicas:
            replica.wait_until_ready()
        return 0 if asyncio.run(measure(database_url, bootstrap, replicas)) else 1


if __name__ == "__main__":
    sys.exit(main())
