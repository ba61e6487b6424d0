"""What this machine offers to tests that need a real server."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NoReturn

import pytest

CACHE = Path.home() / ".cache" / "notewell"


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


def free_ports(count: int) -> list[int]:
    probes = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [probe.getsockname()[1] for probe in probes]
    for probe in probes:
        probe.close()
    return ports


def wait_until(condition: Callable[[], object], what: str, seconds: float = 180) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}")
        time.sleep(0.05)
