"""For tests of the vector index: points, a stand-in server, a stopped shard, and a disk that can be filled."""

import errno
import subprocess
from collections import Counter
from contextlib import closing, contextmanager
from uuid import uuid4

import numpy as np

from notewell.shared.vectors.base import FIRST_ID, Point, Search
from notewell.shared.vectors.shard import Shard
from tests.support.deployments import Process, stand_in_command
from tests.support.machine import free_ports, wait_until

# They share no word, so only a vector can lead from one to the other.
STATEMENT, BY_MEANING = "I prefer short answers", "Ich bevorzuge kurze Antworten"


def points_in_shard(data):
    [folder] = data.glob("vectors/*/[0-9]*")
    with closing(Shard.load(folder)) as shard:
        return Counter(shard.page(FIRST_ID, len(shard) + 1))


@contextmanager
def small_disk(folder, megabytes):
    """Mounts a tmpfs on the folder, and says whether that was allowed."""
    folder.mkdir(parents=True, exist_ok=True)
    command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", str(folder)]
    is_mounted = subprocess.run(command, capture_output=True).returncode == 0
    try:
        yield is_mounted
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", str(folder)], check=True)


@contextmanager
def filled(folder):
    assert folder.is_mount(), "only a disk of the test's own may be filled"
    filler = folder / "filler"
    try:
        with filler.open("wb", buffering=0) as file:
            try:
                while True:
                    file.write(bytes(2**20))
            except OSError as error:
                assert error.errno == errno.ENOSPC
        yield
    finally:
        filler.unlink()


@contextmanager
def stand_in(folder, **environment):
    [port] = free_ports(1)
    process = Process(stand_in_command(port, folder), port, environment, folder / "qdrant.log")
    try:
        process.wait_until_ready()
        yield process
    finally:
        process.stop()


def points(count, tenant, dimensions=8, seed=0):
    vectors = np.random.default_rng(seed).standard_normal((count, dimensions), np.float32)
    return [Point(uuid4(), tenant, vector / np.linalg.norm(vector)) for vector in vectors]


def search(platform, query):
    """The mode, and the ids found."""
    found = platform.person()("POST", "/v1/memories/search", {"query": query})
    return found["mode"], [hit["memory"]["id"] for hit in found["results"]]


def wait_until_found_by_meaning(platform, memory, query=BY_MEANING):
    def is_first():
        mode, ids = search(platform, query)
        return (mode, ids[:1]) == ("semantic", [memory["id"]])

    wait_until(is_first, "search by meaning", 120)


async def nearest(store, tenants, vector, limit):
    [found] = await store.nearest([Search(tenants, vector)], limit)
    return found
