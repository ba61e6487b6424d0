"""Starts the embedded Postgres again when it has ended by itself, as it does on a full disk."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import structlog

from notewell.cli.postgres import PostgresError, embedded_postgres

_LOOK_EVERY_SECONDS = 1
log = structlog.get_logger()


def _is_running(data_dir: Path) -> bool:
    try:
        os.kill(int((data_dir / "cluster" / "postmaster.pid").read_bytes().partition(b"\n")[0]), 0)
    except (FileNotFoundError, ProcessLookupError, ValueError):
        return False
    return True


@contextmanager
def watched_postgres(data_dir: Path, cache_dir: Path) -> Iterator[str]:
    """Like `embedded_postgres`. A restart keeps the address, so pools reconnect by themselves."""
    stopping = threading.Event()
    with ExitStack() as running:

        def watch() -> None:
            while not stopping.wait(_LOOK_EVERY_SECONDS):
                if not _is_running(data_dir):
                    # Even the log may be on the full disk.
                    with suppress(OSError):
                        log.error("postgres_ended", see=str(data_dir / "postgres.log"))
                    with suppress(PostgresError, OSError):
                        running.close()
                        running.enter_context(embedded_postgres(data_dir, cache_dir))

        url = running.enter_context(embedded_postgres(data_dir, cache_dir))
        watcher = threading.Thread(target=watch, name="postgres-watch")
        watcher.start()
        try:
            yield url
        finally:
            stopping.set()
            watcher.join()
