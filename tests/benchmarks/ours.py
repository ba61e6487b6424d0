"""What the benchmarks do to a running Notewell."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from uuid import uuid4

import psutil

from tests.benchmarks.timing import Wire, latencies, took
from tests.benchmarks.workload import turns
from tests.support.exports import chatgpt_conversation, start
from tests.support.platform import platform_on

NEW_CHAT = {"id": "new", "visibility": "private"}


class Driver:
    """One organization."""

    def __init__(self, deployment, org=None):
        self.deployment, self.org = deployment, org or f"bench-{uuid4()}"
        self._key = {"Authorization": f"Bearer {deployment.key}"}

    def platform(self):
        return Wire(self.deployment.url, self._key)

    def assistant(self, user="person-0"):
        return Wire(self.deployment.url, self._key | {"Notewell-Org": self.org, "Notewell-User": user})

    def person(self, user="person-0", **claims):
        token = self.platform()("POST", "/v1/tokens", {"org_id": self.org, "user_id": user, **claims})["token"]
        return Wire(self.deployment.url, {"Authorization": f"Bearer {token}"})

    def ingest(self, messages, people=20, batch=100):
        """Turns a second, until the last has its receipt. Up to 600 are under way, which keeps every stage busy."""
        all_turns = turns(self.org, messages, people)

        def send(start):
            body = {"turns": all_turns[start : start + batch]}
            receipts = self.platform()("POST", "/v1/turns/batch?wait=true", body)["receipts"]
            assert {receipt["outcome"] for receipt in receipts} <= {"changed", "nothing"}

        with ThreadPoolExecutor(6) as senders:
            return len(messages) / took(lambda: list(senders.map(send, range(0, len(messages), batch))))

    def add(self, statements):
        def add_some(some):
            assistant = self.person()
            for text in some:
                # The few that the filter refuses are not part of the store.
                assistant("POST", "/v1/memories", {"text": text}, allowing=422)

        with ThreadPoolExecutor(8) as senders:
            list(senders.map(add_some, [statements[start::8] for start in range(8)]))

    def start_import(self, messages):
        """Gives a function that says whether it is still running."""
        chats = [chatgpt_conversation(*messages[n : n + 10], name=f"c{n}") for n in range(0, len(messages), 10)]
        with platform_on(self.deployment) as platform:
            token = platform.token()
            path = f"/v1/imports/{start(platform.bearer(token), chats)['id']}"
        person = Wire(self.deployment.url, {"Authorization": f"Bearer {token}"})
        return lambda: person("GET", path)["state"] == "running"

    def searches(self, path, queries, user="person-0"):
        assistant = self.assistant(user)

        def search(query):
            assert assistant("POST", path, {"query": query, "limit": 10, "chat": NEW_CHAT})["mode"] == "semantic"

        return latencies(search, queries)

    def contexts(self, messages, user="person-0"):
        assistant = self.assistant(user)
        return latencies(lambda text: assistant("POST", "/v1/context", {"chat": NEW_CHAT, "message": text}), messages)

    def bare_route(self, times=300):
        """Readiness: one Postgres query and no more."""
        wire = self.platform()
        return latencies(lambda _: wire("GET", "/readyz"), range(times))

    def receipts(self, messages):
        """With pauses between the turns, since a consumer that polls is slowest on a quiet topic."""
        platform, chance = self.platform(), random.Random(1)

        def unhurried():
            for turn in turns(self.org, messages):
                time.sleep(chance.uniform(0, 0.5))
                yield turn

        return latencies(lambda turn: platform("POST", "/v1/turns?wait=true", turn), unhurried(), warm_up=0)


@contextmanager
def saturated(deployment, messages):
    """Ingest runs flat out, in other organizations, while the block does."""
    stop = threading.Event()

    def flood():
        for lap in count():
            if stop.is_set() or lap == 100:
                return
            Driver(deployment).ingest([f"{text} ({lap})" for text in messages])

    with ThreadPoolExecutor(1) as background:
        flooding = background.submit(flood)
        try:
            stop.wait(1)
            yield
        finally:
            stop.set()
            flooding.result()


def resident_megabytes(process):
    """The process and its children, Postgres among them, with shared pages counted once."""
    parent = psutil.Process(process.child.pid)
    return sum(p.memory_full_info().pss for p in [parent, *parent.children(recursive=True)]) / 2**20


def cpu_seconds(process):
    return sum(psutil.Process(process.child.pid).cpu_times()[:2])
