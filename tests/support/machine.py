"""What this machine offers to tests that need a real server."""

import fcntl
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NoReturn

import pytest

CACHE = Path.home() / ".cache" / "notewell"
# Below those that the kernel hands out, which any other socket could be given before the server binds its own.
_UNUSED_PORTS = iter(range(20_000, 32_000))


@cache
def docker_answers() -> bool:
    # In a child, because the client leaks its socket when nothing answers, and warnings fail tests.
    ping = "import docker; docker.from_env(timeout=3).ping()"
    return subprocess.run([sys.executable, "-c", ping], capture_output=True).returncode == 0


def unavailable(reason: str) -> NoReturn:
    """A laptop may lack a server; in CI a skip would hide that nothing was tested."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@cache
def _port_claims() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    return os.open(CACHE / "ports.lock", os.O_WRONLY | os.O_CREAT, 0o600)


def _claim(port: int) -> bool:
    """A lock on the port's byte keeps it from other test runs until this one ends."""
    try:
        fcntl.lockf(_port_claims(), fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", port))
    except OSError:
        return False
    return True


def free_ports(count: int) -> list[int]:
    """None is given twice, so a server that was stopped finds its port free when it starts again."""
    return list(islice(filter(_claim, _UNUSED_PORTS), count))


def wait_until(condition: Callable[[], object], what: str, seconds: float = 180) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}")
        time.sleep(0.05)
