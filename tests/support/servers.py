"""Real Postgres and Kafka servers for tests: containers where Docker answers, otherwise local processes."""

import asyncio
import secrets
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg

from notewell.cli.postgres import embedded_postgres
from notewell.cli.postgres_install import MAJOR
from tests.support import kafka
from tests.support.machine import CACHE, docker_answers, free_ports, wait_until
from tests.support.tls import certificate


@dataclass(frozen=True)
class PostgresServer:
    """`restart()` keeps the address and the data."""

    dsn: str
    restart: Callable[[], None]

    def new_database(self) -> str:
        """The DSN of a new, empty database."""
        name = f"test_{secrets.token_hex(6)}"
        _execute(self.dsn, f"CREATE DATABASE {name}")
        return urlsplit(self.dsn)._replace(path=f"/{name}").geturl()


@dataclass(frozen=True)
class KafkaBroker:
    """`restart()` keeps the address and the data. With SASL, clients use SASL_SSL and the PLAIN mechanism."""

    bootstrap: str
    restart: Callable[[], None]
    username: str | None = None
    password: str | None = None
    ca_file: Path | None = None


@contextmanager
def postgres_server(tmp: Path) -> Iterator[PostgresServer]:
    with _postgres_in_docker() if docker_answers() else _postgres_embedded(_new_folder(tmp, "postgres")) as server:
        yield server


@contextmanager
def kafka_broker(tmp: Path, sasl: bool = False) -> Iterator[KafkaBroker]:
    port, controller_port = free_ports(2)
    tls = certificate(_new_folder(tmp, "tls")) if sasl else None
    if docker_answers():
        broker = kafka.in_docker(port, controller_port, tls)
    else:
        broker = kafka.from_jars(_new_folder(tmp, "kafka"), port, controller_port, tls)
    with broker as restart:
        yield KafkaBroker(f"127.0.0.1:{port}", restart, *((kafka.USERNAME, kafka.PASSWORD, tls[0]) if tls else ()))


def _new_folder(tmp: Path, name: str) -> Path:
    tmp.mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=tmp))


@contextmanager
def _postgres_embedded(folder: Path) -> Iterator[PostgresServer]:
    (folder / "port").write_text(str(*free_ports(1)))
    with ExitStack() as running:
        dsn = running.enter_context(embedded_postgres(folder, CACHE))

        def restart() -> None:
            running.close()
            if running.enter_context(embedded_postgres(folder, CACHE)) != dsn:
                raise RuntimeError("Another process took Postgres's port during the restart")

        yield PostgresServer(dsn, restart)


@contextmanager
def _postgres_in_docker() -> Iterator[PostgresServer]:
    from testcontainers.core.container import DockerContainer

    [port], password = free_ports(1), secrets.token_hex(16)
    dsn = f"postgresql://postgres:{password}@127.0.0.1:{port}/postgres?sslmode=disable"
    container = DockerContainer(f"postgres:{MAJOR}").with_envs(
        POSTGRES_PASSWORD=password, POSTGRES_INITDB_ARGS="--encoding=UTF8 --locale=C"
    )

    def restart() -> None:
        container.get_wrapped_container().restart()
        wait_until(lambda: _answers(dsn), "Postgres to restart")

    # A port of Docker's choosing would change at each restart.
    with container.with_bind_ports(5432, ("127.0.0.1", port)):
        wait_until(lambda: _answers(dsn), "Postgres to start")
        yield PostgresServer(dsn, restart)


def _answers(dsn: str) -> bool:
    try:
        _execute(dsn, "SELECT 1")
    except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError):
        return False
    return True


def _execute(dsn: str, statement: str) -> None:
    async def execute() -> None:
        connection = await asyncpg.connect(dsn)
        try:
            await connection.execute(statement)
        finally:
            await connection.close()

    # In a thread, because the caller may be inside an event loop.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, execute()).result()
