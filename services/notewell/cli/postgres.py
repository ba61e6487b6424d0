"""A private Postgres for one machine, alive exactly as long as its owner."""

import fcntl
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from notewell.cli.postgres_install import MAJOR, PostgresError, open_to_all, postgres_bin
from notewell.cli.tether import tethered

__all__ = ["DataFolderInUse", "PostgresError", "embedded_postgres", "postgres_bin"]

_ROLE = "notewell"
_HOST = "127.0.0.1"
_PATIENCE_SECONDS = 300

_SETTINGS = {
    "listen_addresses": _HOST,
    # A socket's path may hold only about 100 bytes, which a data folder can exceed.
    "unix_socket_directories": "",
    "shared_buffers": "128MB",
    "max_connections": "100",
    "max_wal_size": "256MB",
    "min_wal_size": "32MB",
    "random_page_cost": "1.1",
    "io_method": "sync",
    "jit": "off",
    "fsync": "on",
    "timezone": "UTC",
    "log_timezone": "UTC",
    # Errors quote the values that caused them. For the server's log, "log" ranks above "error".
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_parameter_max_length": "0",
    "log_checkpoints": "off",
}


class DataFolderInUse(PostgresError):
    """Another process owns this data folder."""


@dataclass(frozen=True)
class _Launcher:
    """How to start a Postgres program: from where, as whom, holding which lock and writing to which log."""

    programs: Path
    account: pwd.struct_passwd | None
    lock: int
    log: int

    def command(self, program: str, cluster: Path, *arguments: str) -> list[str]:
        return [str(self.programs / program), *arguments, "-D", self._path_to(cluster)]

    def options(self, cluster: Path) -> dict[str, Any]:
        # No PG* variable of the user's may redirect the server, and macOS needs a locale to be set.
        environment = {"PATH": os.environ.get("PATH", "") + os.pathsep + os.defpath, "LC_ALL": "C", "TZ": "UTC"}
        options = {"cwd": cluster, "env": environment, "pass_fds": [self.lock], "stdout": self.log, "stderr": self.log}
        if self.account:
            options |= {"user": self.account.pw_uid, "group": self.account.pw_gid, "extra_groups": []}
        return options

    def _path_to(self, cluster: Path) -> str:
        if self.account is None or open_to_all(cluster.parent):
            return str(cluster)
        if sys.platform != "linux":
            raise PostgresError(f"Postgres cannot reach {cluster} when started by root. Run as an ordinary user.")
        # The child enters the folder while still root. This link leads there without passing through its parents.
        return "/proc/self/cwd"


@contextmanager
def embedded_postgres(data_dir: Path, cache_dir: Path) -> Iterator[str]:
    """Runs Postgres on the files in `data_dir`, and gives its DSN. The DSN holds a password: never log it."""
    data_dir = data_dir.resolve()
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    cluster, log = data_dir / "cluster", data_dir / "postgres.log"
    with ExitStack() as stack:
        # An owner that was just killed takes a moment to let go.
        if not _lock(stack.enter_context(_private_file(data_dir / "owner.lock")), seconds=1):
            raise DataFolderInUse(f"Another Notewell process is using {data_dir}. Stop it, or choose another folder.")
        # Every server process inherits this lock, so taking it proves that the previous server is gone.
        server_lock = stack.enter_context(_private_file(data_dir / "server.lock"))
        if not _lock(server_lock, seconds=60):
            raise DataFolderInUse(f"An earlier Postgres is still running on {data_dir}. Stop it, then run again.")

        launcher = _Launcher(
            postgres_bin(cache_dir), _account(cluster), server_lock, stack.enter_context(_private_file(log))
        )
        if not cluster.exists():
            _create_cluster(launcher, cluster, log)
        _prepare(cluster, launcher.account)
        _ensure_password(launcher, cluster, log)
        port = _port(data_dir / "port")
        settings = [f"--{name}={value}" for name, value in (_SETTINGS | {"port": str(port)}).items()]
        # SIGINT is Postgres's fast shutdown: it disconnects clients and writes a checkpoint.
        command = launcher.command("postgres", cluster, *settings)
        server = stack.enter_context(tethered(command, "INT", **launcher.options(cluster)))
        _wait_until_ready(server, cluster, log)
        yield running_dsn(data_dir)


def running_dsn(data_dir: Path) -> str:
    """The DSN of the server that runs, or last ran, on `data_dir`."""
    password, port = ((data_dir / name).read_text().strip() for name in ("password", "port"))
    return f"postgresql://{_ROLE}:{password}@{_HOST}:{port}/postgres?sslmode=disable"


@contextmanager
def _private_file(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _lock(descriptor: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        time.sleep(0.01)
    return False


def _account(cluster: Path) -> pwd.struct_passwd | None:
    """Whom root runs the server as. A cluster stays with its owner, so one run under sudo does not take it away."""
    if os.geteuid() != 0:
        return None
    if cluster.exists() and (owner := cluster.stat().st_uid) != 0:
        with suppress(KeyError):
            return pwd.getpwuid(owner)
    for name in ("notewell", "nobody"):
        with suppress(KeyError):
            return pwd.getpwnam(name)
    raise PostgresError("Postgres cannot run as root. Create an account named notewell, or run as an ordinary user.")


def _create_cluster(launcher: _Launcher, cluster: Path, log: Path) -> None:
    """Builds it aside and renames it, so that an interrupted first run leaves no half-made cluster."""
    draft = cluster.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    _hand_over(draft, launcher.account)
    command = launcher.command("initdb", draft, "-U", _ROLE, "--auth=reject", "--encoding=UTF8", "--locale=C")
    if subprocess.run(command, stdin=subprocess.DEVNULL, **launcher.options(draft)).returncode != 0:
        raise _failure("Postgres could not create its files", log)
    (draft / "pg_hba.conf").write_text(f"host all all {_HOST}/32 scram-sha-256\n")
    cluster.with_name("password").unlink(missing_ok=True)
    draft.rename(cluster)


def _prepare(cluster: Path, account: pwd.struct_passwd | None) -> None:
    """Undoes what a crash, or a copy of the folder, leaves behind."""
    _hand_over(cluster, account)
    cluster.chmod(0o700)
    version = cluster / "PG_VERSION"
    if version.exists() and (found := version.read_text().strip()) != str(MAJOR):
        raise PostgresError(f"{cluster} was made by Postgres {found}; this version of Notewell runs Postgres {MAJOR}.")
    # The process that it names is gone, but its id may have been reused.
    (cluster / "postmaster.pid").unlink(missing_ok=True)


def _hand_over(folder: Path, account: pwd.struct_passwd | None) -> None:
    if account and folder.stat().st_uid != account.pw_uid:
        for path in (*folder.rglob("*"), folder):
            os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)


def _ensure_password(launcher: _Launcher, cluster: Path, log: Path) -> None:
    path = cluster.with_name("password")
    if path.exists() and path.read_text().strip():
        return
    password = secrets.token_hex(32)
    # Stretching adds nothing to 256 random bits, and would slow every connection.
    settings = ["--scram_iterations=16", "--exit_on_error=on", "--log_min_error_statement=panic"]
    command = [*launcher.command("postgres", cluster, "--single", *settings), "postgres"]
    statement = f"ALTER ROLE {_ROLE} PASSWORD '{password}'\n".encode()
    if subprocess.run(command, input=statement, **launcher.options(cluster)).returncode != 0:
        raise _failure("Postgres could not set its password", log)
    with _private_file(path) as descriptor:
        os.write(descriptor, password.encode())


def _port(path: Path) -> int:
    """The last run's port while it is free, so that clients can reconnect after a restart; otherwise any."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((_HOST, int(path.read_text())))
        except (OSError, ValueError, OverflowError):
            probe.bind((_HOST, 0))
        port: int = probe.getsockname()[1]
    path.write_text(str(port))
    return port


def _wait_until_ready(server: subprocess.Popen[bytes], cluster: Path, log: Path) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        # The eighth line is the server's status; pg_ctl waits on it too.
        with suppress(FileNotFoundError, IndexError):
            if (cluster / "postmaster.pid").read_bytes().splitlines()[7].strip() == b"ready":
                return
        time.sleep(0.005)
    raise _failure("Postgres did not start", log)


def _failure(what: str, log: Path) -> PostgresError:
    ending = "\n".join(log.read_text(errors="replace").splitlines()[-8:])
    return PostgresError(f"{what}. The end of {log}:\n{ending}")
