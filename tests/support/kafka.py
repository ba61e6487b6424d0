"""One Apache Kafka node in KRaft mode, from its image or from its jars, with the same settings."""

import fcntl
import hashlib
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from notewell.cli.tether import tethered
from tests.support.machine import CACHE, unavailable, wait_until

USERNAME, PASSWORD = "notewell", "test-only"

_POM = Path(__file__).with_name("pom.xml")
_VERSION = re.findall(r"kafka_2\.13</artifactId>\s*<version>(.+?)<", _POM.read_text())[0]
_CLUSTER_ID = "bm90ZXdlbGwtdGVzdHMtMQ"
_READY = b"Kafka Server started"
_QUICK_JVM = ["-Xms64m", "-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]


def _settings(interface: str, port: int, controller_port: int, tls: tuple[Path, Path] | None) -> dict[str, str]:
    settings = {
        "process.roles": "broker,controller",
        "node.id": "1",
        "controller.quorum.voters": f"1@127.0.0.1:{controller_port}",
        "controller.listener.names": "CONTROLLER",
        "inter.broker.listener.name": "CLIENT",
        "listeners": f"CLIENT://{interface}:{port},CONTROLLER://127.0.0.1:{controller_port}",
        "advertised.listeners": f"CLIENT://127.0.0.1:{port}",
        "listener.security.protocol.map": f"CLIENT:{'SASL_SSL' if tls else 'PLAINTEXT'},CONTROLLER:PLAINTEXT",
        "group.initial.rebalance.delay.ms": "0",
        "group.min.session.timeout.ms": "1000",
        "offsets.topic.num.partitions": "1",
        "offsets.topic.replication.factor": "1",
        "transaction.state.log.num.partitions": "1",
        "transaction.state.log.replication.factor": "1",
        "transaction.state.log.min.isr": "1",
        # The default alone takes 128 MB of the heap.
        "log.cleaner.dedupe.buffer.size": "2097152",
        "num.io.threads": "2",
        "num.network.threads": "2",
    }
    if tls:
        certificate, key = (path.read_text().replace("\n", " ") for path in tls)
        settings |= {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.certificate.chain": certificate,
            "ssl.keystore.key": key,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.certificates": certificate,
            "sasl.enabled.mechanisms": "PLAIN",
            "sasl.mechanism.inter.broker.protocol": "PLAIN",
            "listener.name.client.plain.sasl.jaas.config": (
                "org.apache.kafka.common.security.plain.PlainLoginModule required "
                f'username="{USERNAME}" password="{PASSWORD}" user_{USERNAME}="{PASSWORD}";'
            ),
        }
    return settings


@contextmanager
def in_docker(port: int, controller_port: int, tls: tuple[Path, Path] | None) -> Iterator[Callable[[], None]]:
    """Runs the broker, and gives the function that restarts it."""
    from testcontainers.core.container import DockerContainer

    settings = _settings("0.0.0.0", port, controller_port, tls)
    container = DockerContainer(f"apache/kafka:{_VERSION}").with_envs(
        CLUSTER_ID=_CLUSTER_ID,
        KAFKA_HEAP_OPTS="-Xms64m -Xmx384m",
        **{f"KAFKA_{name.upper().replace('.', '_')}": value for name, value in settings.items()},
    )
    # The same port inside and out, so that the advertised address works for the broker too.
    with container.with_bind_ports(port, ("127.0.0.1", port)):

        def starts() -> int:
            return b"".join(container.get_logs()).count(_READY)

        def restart() -> None:
            before = starts()
            container.get_wrapped_container().restart()
            wait_until(lambda: starts() > before, "Kafka to restart")

        wait_until(starts, "Kafka to start")
        yield restart


@contextmanager
def from_jars(
    folder: Path, port: int, controller_port: int, tls: tuple[Path, Path] | None
) -> Iterator[Callable[[], None]]:
    """Runs the broker, and gives the function that restarts it."""
    java = ["java", *_QUICK_JVM, "-cp", f"{_jars()}/*"]
    properties, log = folder / "server.properties", folder / "kafka.log"
    settings = _settings("127.0.0.1", port, controller_port, tls) | {"log.dirs": str(folder / "data")}
    properties.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    _run([*java, "kafka.tools.StorageTool", "format", "-t", _CLUSTER_ID, "-c", str(properties)])

    with ExitStack() as running:

        def restart() -> None:
            running.close()
            output = running.enter_context(log.open("wb"))
            command = [*java, "kafka.Kafka", str(properties)]
            broker = running.enter_context(tethered(command, "TERM", stdout=output, stderr=output))
            wait_until(lambda: broker.poll() is not None or _READY in log.read_bytes(), "Kafka to start")
            if broker.poll() is not None:
                raise RuntimeError(f"Kafka did not start:\n{log.read_text()[-3000:]}")

        restart()
        yield restart


def _jars() -> Path:
    jars = CACHE / f"kafka-{hashlib.sha256(_POM.read_bytes()).hexdigest()[:12]}"
    if _java_version() < 17 or not (jars.exists() or shutil.which("mvn")):
        unavailable("Kafka tests need a Docker engine, or Java 17+ and Maven")
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "kafka.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not jars.exists():
            draft = jars.with_suffix(".new")
            shutil.rmtree(draft, ignore_errors=True)
            goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
            _run(["mvn", "-B", "-q", "-f", str(_POM), goal, f"-DoutputDirectory={draft}"])
            draft.rename(jars)
    return jars


def _java_version() -> int:
    if not shutil.which("java"):
        return 0
    found = re.search(r'version "(\d+)', subprocess.run(["java", "-version"], capture_output=True, text=True).stderr)
    return int(found[1]) if found else 0


def _run(command: list[str]) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
