"""Starts the real product: as `notewell serve`, or as one process for each service on Kafka."""

import os
import secrets
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from notewell.cli.postgres import running_dsn
from tests.support.machine import free_ports, wait_until

SERVICES = ("gateway", "extractor", "privacy-filter", "writer", "recall", "reminder")
NOTEWELL = [sys.executable, "-m", "notewell.cli"]
ROOT = Path(__file__).parents[2]
# Past these a search goes by words alone, as it would now and then on a busy machine.
_PATIENT = {"read_seconds": 120, "qdrant_seconds": 60}


def _inherited():
    return {name: value for name, value in os.environ.items() if not name.startswith("NOTEWELL_")}


def _deadlines():
    """Benchmarks keep the product's own."""
    return _PATIENT if "PYTEST_CURRENT_TEST" in os.environ else {}


def notewell(*arguments, environment=None, **settings):
    """Runs a command to its end."""
    variables = _inherited() | (environment or {}) | _environment(settings)
    return subprocess.run([*NOTEWELL, *map(str, arguments)], env=variables, capture_output=True, text=True, timeout=600)


class Process:
    """A child that answers on /readyz, with its output in a file."""

    def __init__(self, command, port, environment, log):
        self.command, self.port, self.environment, self.log = command, port, environment, log
        self.url = f"http://127.0.0.1:{port}"
        self.start()

    def start(self):
        with self.log.open("ab") as output:
            self.child = subprocess.Popen(
                self.command, env=_inherited() | self.environment, stdout=output, stderr=output, cwd=ROOT
            )

    def is_ready(self):
        assert self.child.poll() is None, f"{self.command} ended:\n{self.log.read_text()[-3000:]}"
        try:
            return httpx.get(f"{self.url}/readyz", verify=False).status_code == 200
        except httpx.TransportError:
            return False

    def wait_until_ready(self):
        wait_until(self.is_ready, f"{self.command} to be ready", seconds=600)

    def kill(self):
        self.child.kill()
        self.child.wait()

    def stop(self):
        self.child.terminate()
        try:
            self.child.wait(120)
        except subprocess.TimeoutExpired:
            self.kill()
            raise


@dataclass
class Deployment:
    url: str
    key: str
    database_url: str
    environment: dict
    processes: dict = field(default_factory=dict)
    # Set on Kafka only.
    bootstrap: str | None = None
    topic_prefix: str = ""
    # Set on `notewell serve` only.
    data: Path | None = None

    def command(self, *arguments, **settings):
        """Runs an operator's command on this deployment."""
        data = {"data": self.data} if self.data else {}
        return notewell(*arguments, environment=self.environment, **data, **settings)

    def logs(self):
        return "".join(process.log.read_text() for process in self.processes.values())


@contextmanager
def embedded(folder, **settings):
    """Settings are given without their prefix: `embedded(folder, quiet_chat_seconds=1)`."""
    folder.mkdir(parents=True, exist_ok=True)
    [port], environment = free_ports(1), _environment({"platform_key": secrets.token_hex(24)} | _deadlines() | settings)
    command = [*NOTEWELL, "serve", "--data", str(folder / "data"), "--port", str(port)]
    process = Process(command, port, environment, folder / "serve.log")
    try:
        process.wait_until_ready()
        key = environment["NOTEWELL_PLATFORM_KEY"].split(",")[0]
        database_url = running_dsn(folder / "data" / "postgres")
        yield Deployment(process.url, key, database_url, environment, {"serve": process}, data=folder / "data")
    finally:
        process.stop()


def _environment(settings):
    return {f"NOTEWELL_{name.upper()}": str(value) for name, value in settings.items()}


def stand_in_command(port, folder):
    return [sys.executable, "-m", "tests.support.qdrant_stand_in", str(port), str(folder / "qdrant")]


@contextmanager
def on_kafka(folder, database_url, bootstrap, replicas=1, **settings):
    """A service's further replicas are named `writer-2` and so on."""
    folder.mkdir(parents=True, exist_ok=True)
    names = {f"{name}-{n}" if n > 1 else name: name for n in range(1, replicas + 1) for name in SERVICES}
    qdrant_port, *ports = free_ports(len(names) + 1)
    port_of, key, prefix = dict(zip(names, ports, strict=True)), secrets.token_hex(24), f"{secrets.token_hex(3)}."
    environment = _environment(
        {
            "platform_key": key,
            "database_url": database_url,
            "kafka_brokers": bootstrap,
            "kafka_partitions": 3,
            "topic_prefix": prefix,
            "qdrant_url": f"http://127.0.0.1:{qdrant_port}",
            "recall_url": f"http://127.0.0.1:{port_of['recall']}",
        }
        | _deadlines()
        | settings
    )
    commands = {"qdrant": (stand_in_command(qdrant_port, folder), qdrant_port)}
    commands |= {name: ([*NOTEWELL, "run", names[name], "--port", str(port)], port) for name, port in port_of.items()}
    with ExitStack() as running:
        processes = {}
        for name, (command, port) in commands.items():
            processes[name] = Process(command, port, environment, folder / f"{name}.log")
            running.callback(processes[name].stop)
        for process in processes.values():
            process.wait_until_ready()
        yield Deployment(processes["gateway"].url, key, database_url, environment, processes, bootstrap, prefix)
