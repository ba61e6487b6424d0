"""Fetches conda-forge's Postgres once, into a folder that the server's account can read."""

import asyncio
import fcntl
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

from notewell.shared.errors import SetupError

# A cluster opens only under the major version that made it.
MAJOR = 18

_SYSTEM_CACHE = Path("/Library/Caches/notewell" if sys.platform == "darwin" else "/var/cache/notewell")
_COMPLETE = ".complete"


class PostgresError(SetupError):
    """The embedded Postgres cannot run. The message is written for the user."""


def postgres_bin(cache_dir: Path) -> Path:
    """The folder that holds `postgres`, `pg_dump` and the rest, downloaded on first use."""
    cache_dir = cache_dir.resolve()
    prefix = _install_folder(cache_dir) / f"postgres-{MAJOR}"
    if not _is_complete(prefix):
        with prefix.with_suffix(".lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                print("Waiting for another process to finish downloading Postgres…", file=sys.stderr)
                fcntl.flock(lock, fcntl.LOCK_EX)
            if not _is_complete(prefix):
                _fetch_in_child(prefix, lock.fileno())
    return prefix / "bin"


def open_to_all(folder: Path) -> bool:
    """Whether every account can pass through this folder and all its parents."""
    return all(step.stat().st_mode & stat.S_IXOTH for step in (folder, *folder.parents))


def _install_folder(cache_dir: Path) -> Path:
    cache_dir.mkdir(parents=True, exist_ok=True)
    if os.geteuid() != 0 or open_to_all(cache_dir):
        return cache_dir
    # Postgres refuses to run as root, and finds its own files by their real path, which its account must reach.
    try:
        _SYSTEM_CACHE.mkdir(exist_ok=True)
        found = _SYSTEM_CACHE.lstat()
        if found.st_uid != 0 or not stat.S_ISDIR(found.st_mode):
            raise PermissionError("it is not a folder that root owns")
        if stat.S_IMODE(found.st_mode) != 0o755:
            _SYSTEM_CACHE.chmod(0o755)
    except OSError as error:
        raise PostgresError(
            f"Postgres runs under an account that cannot reach {cache_dir}, and {_SYSTEM_CACHE} is unusable ({error}). "
            "Choose a cache folder that all accounts can read, or run as an ordinary user."
        ) from error
    return _SYSTEM_CACHE


def _is_complete(prefix: Path) -> bool:
    # Installed files have their own path compiled in, so a cache that was moved is installed again.
    marker = prefix / _COMPLETE
    return marker.exists() and marker.read_bytes() == bytes(prefix) and (prefix / "bin" / "postgres").exists()


def _fetch_in_child(prefix: Path, lock: int) -> None:
    """A child has its own event loop and umask, and gives the solver's memory back. It inherits the lock."""
    print(f"Downloading Postgres {MAJOR} from conda-forge (first run only)…", file=sys.stderr)
    command = [sys.executable, "-P", __file__, str(prefix)]
    if subprocess.run(command, stdin=subprocess.DEVNULL, pass_fds=[lock], umask=0o022).returncode != 0:
        raise PostgresError("Could not download Postgres from conda-forge. Check the network, then run again.")


async def _fetch(prefix: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    downloads = prefix.with_name(f"{prefix.name}-downloads")
    for leftover in (prefix, downloads):
        shutil.rmtree(leftover, ignore_errors=True)
    records = await solve(
        ["conda-forge"],
        [f"postgresql {MAJOR}.*"],
        gateway=Gateway(cache_dir=downloads / "index", show_progress=True),
        virtual_packages=VirtualPackage.detect(),
    )
    print(f"{len(records)} packages, {sum(record.size or 0 for record in records) / 1e6:.0f} MB", file=sys.stderr)
    await install(records, prefix, cache_dir=downloads / "packages", execute_link_scripts=False, show_progress=True)
    shutil.rmtree(downloads, ignore_errors=True)
    (prefix / _COMPLETE).write_bytes(bytes(prefix))


if __name__ == "__main__":
    # One line says why, in place of a traceback.
    sys.tracebacklimit = 0
    asyncio.run(_fetch(Path(sys.argv[1])))
    # The installer's native threads can crash an interpreter that is shutting down.
    os._exit(0)
