"""Two replicas of each service on real Kafka and Postgres, under faults."""

import itertools
import json
import random
import signal
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from uuid import UUID

import httpx

from notewell.shared.events import topics
from notewell.shared.vectors.server import collection_name
from tests.chaos import offsets, state
from tests.chaos.play import count_down, play, say, wait_for_the_indexer
from tests.chaos.provider import refusing_provider
from tests.support import deployments, servers
from tests.support.machine import wait_until
from tests.support.platform import platform_on
from tests.support.topics import produce, published

_CONSUMERS = ("extractor", "privacy-filter", "writer", "reminder")
_POISON = [b'{"cut', b"\xff\xfe", b'{"id": 7}']
_POISONED = (topics.TURNS, topics.COMMITMENTS, topics.DIRECTORY, topics.CANDIDATES, topics.CLEARED)
_SESSION_SECONDS = 4


class Faults:
    def __init__(self, platform, postgres, kafka, provider, seed):
        self.platform, self.processes, self.chance = platform, platform.deployment.processes, random.Random(seed)
        self.poisoned = 0
        self.kinds = {f"SIGKILL {service}": partial(self.kill, service) for service in deployments.SERVICES} | {
            "broker restart": partial(self.restart_server, kafka),
            "Postgres restart": partial(self.restart_server, postgres),
            "vector store killed": self.kill_vector_store,
            "vector store frozen": partial(self.freeze, self.processes["qdrant"]),
            "model provider down": partial(provider.outage, 4),
            "rebalance": self.rebalance,
            "replica frozen past its session": lambda: self.freeze(self.replica(self.chance.choice(_CONSUMERS[:3]))),
            "poison messages": self.poison,
        }

    def schedule(self, count):
        """Every kind once before any comes again."""
        rounds = (self.chance.sample(list(self.kinds.items()), len(self.kinds)) for _ in itertools.count())
        return list(itertools.islice(itertools.chain.from_iterable(rounds), count))

    def replica(self, service):
        process = self.processes[self.chance.choice([service, f"{service}-2"])]
        process.wait_until_ready()
        return process

    def kill(self, service):
        process = self.replica(service)
        process.kill()
        process.start()

    def rebalance(self):
        process = self.replica(self.chance.choice(_CONSUMERS))
        process.stop()
        process.start()

    def restart_server(self, server):
        # A service that starts while a server is away exits, and here nothing would start it again.
        for process in self.processes.values():
            process.wait_until_ready()
        server.restart()

    def kill_vector_store(self):
        self.processes["qdrant"].kill()
        time.sleep(2)
        self.processes["qdrant"].start()

    def freeze(self, process):
        process.child.send_signal(signal.SIGSTOP)
        try:
            time.sleep(_SESSION_SECONDS + 2)
        finally:
            process.child.send_signal(signal.SIGCONT)

    def poison(self):
        for topic in _POISONED:
            produce(self.platform, topic.name, _POISON, key=str(self.poisoned))
            self.poisoned += len(_POISON)


def points_in_qdrant(platform):
    [(index_id,)] = platform.sql("SELECT id FROM vector_indexes")
    url = f"{platform.deployment.environment['NOTEWELL_QDRANT_URL']}/collections/{collection_name(index_id)}"
    found = httpx.post(f"{url}/points/scroll", json={"limit": 10**6}, timeout=120).json()["result"]["points"]
    return [(UUID(point["id"]), UUID(point["payload"]["tenant"])) for point in found]


def _settle(platform):
    for process in platform.deployment.processes.values():
        if process.child.returncode is None:
            process.wait_until_ready()
    # Twice, since a record can move on to a topic whose lag was read a moment before.
    for _ in range(2):
        count_down(partial(offsets.lag, platform.deployment), "records unread")
        wait_for_the_indexer(platform)


def _lasting_index_differences(platform):
    """Only the writer that wrote a point knows to look for its row, and nothing shows when each of them has."""

    def differences():
        return state.index_differences(platform, points_in_qdrant(platform))

    with suppress(TimeoutError):
        wait_until(lambda: not differences(), "the index to match", 60)
    return differences()


def _verdict(platform, script, reference, poisoned):
    found = state.outcome(platform, script)
    problems = state.differences(reference, found) + state.erased_words(platform)
    problems += _lasting_index_differences(platform)
    if len(letters := platform.sql("SELECT cause FROM dead_letters")) != poisoned:
        problems.append(
            f"{len(letters)} dead letters for {poisoned} poison messages: {sorted({r[0] for r in letters})}"
        )
    # An event may be delivered again, but only under the same id.
    announced = {(e["id"], e["memory_id"]) for e in map(json.loads, published(platform, topics.NOTIFICATIONS.name))}
    if sorted(memory for _, memory in announced) != sorted(str(row[1]) for row in found["reminders fired"]):
        problems.append("the reminders on Kafka are not those in Postgres, once each")
    return problems


def _side_effects(platform):
    outbound = (topics.MEMORY_CHANGED, topics.NOTIFICATIONS)
    return {
        "events": Counter(value for topic in outbound for value in published(platform, topic.name)),
        "usage": state.rows(platform, "SELECT * FROM usage"),
        "feed": state.rows(platform, "SELECT id FROM feed"),
    }


def _replay(platform):
    processes = platform.deployment.processes
    for name, suffix in itertools.product(_CONSUMERS, ("", "-2")):
        processes[name + suffix].kill()
    offsets.rewind(platform.deployment)
    unread = offsets.lag(platform.deployment)
    assert unread, "the consumer groups were not rewound"
    say(f"replaying every topic from the start: {unread:,} records")
    for name in _CONSUMERS:
        processes[name].start()
    _settle(platform)


def under_faults(folder, script, reference, fault_count, seed):
    """Gives the problems found."""
    settings = {"replicas": 2, "kafka_session_seconds": _SESSION_SECONDS, "database_connections": 6}
    # Shorter than a freeze, so that a frozen vector store is given up on.
    settings["qdrant_seconds"] = _SESSION_SECONDS / 2
    with (
        refusing_provider() as provider,
        servers.postgres_server(folder) as postgres,
        servers.kafka_broker(folder) as kafka,
        deployments.on_kafka(
            folder, postgres.new_database(), kafka.bootstrap, **settings, **provider.settings
        ) as deployment,
        platform_on(deployment) as platform,
    ):
        faults = Faults(platform, postgres, kafka, provider, seed)
        play(platform, [deployment.url, deployment.processes["gateway-2"].url], script, faults.schedule(fault_count))
        _settle(platform)
        problems = _verdict(platform, script, reference, faults.poisoned)
        say(f"after the faults: {problems or 'equal to the fault-free run'}")
        after_faults, before = state.outcome(platform, script), _side_effects(platform)
        _replay(platform)
        changes = _verdict(platform, script, after_faults, faults.poisoned)
        changes += state.differences(before, _side_effects(platform))
        say(f"after the replay: {changes or 'no change'}")
        return problems + [f"after the replay, {change}" for change in changes]
