import os
import signal
import stat
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from notewell.cli.postgres import DataFolderInUse, embedded_postgres, postgres_bin
from tests.support.machine import CACHE, wait_until

OWNER = """
import signal, sys
from pathlib import Path
from notewell.cli.postgres import embedded_postgres
signal.signal(signal.SIGINT, lambda *_: print("draining", flush=True))
with embedded_postgres(Path(sys.argv[1]), Path(sys.argv[2])) as dsn:
    print(dsn, flush=True)
    sys.stdin.read()
"""


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    closed = tmp_path_factory.mktemp("closed")
    closed.chmod(0o700)
    yield closed / ("a long näme " * 15).strip() / "postgres"
    assert stat.S_IMODE(closed.stat().st_mode) == 0o700


def sql(dsn, statement):
    done = subprocess.run([postgres_bin(CACHE) / "psql", "-XwAtc", statement, dsn], capture_output=True, text=True)
    return (done.stdout or done.stderr).strip()


@contextmanager
def owner_of(data):
    command = [sys.executable, "-c", OWNER, data, CACHE]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as owner:
        yield owner, owner.stdout.readline().strip()


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_an_interrupted_first_run_is_started_over(tmp_path):
    (tmp_path / "cluster.new" / "base").mkdir(parents=True)
    with embedded_postgres(tmp_path, CACHE) as dsn:
        assert sql(dsn, "SHOW server_encoding") == "UTF8"


def test_only_the_password_opens_it_and_no_value_reaches_its_log(data):
    with embedded_postgres(data, CACHE) as dsn:
        assert "authentication failed" in sql(dsn.replace("@", "x@"), "SELECT 1")
        assert "marker" in sql(dsn, "SELECT 'marker'::uuid")
    assert "marker" not in (data / "postgres.log").read_text()
    assert stat.S_IMODE((data / "password").stat().st_mode) == 0o600


def test_a_second_owner_is_told_that_the_folder_is_in_use(data):
    with owner_of(data), pytest.raises(DataFolderInUse, match="Another Notewell"), embedded_postgres(data, CACHE):
        pass


def test_ctrl_c_leaves_the_server_up_while_its_owner_drains(data):
    with owner_of(data) as (owner, dsn):
        os.killpg(owner.pid, signal.SIGINT)
        assert owner.stdout.readline() == "draining\n"
        assert sql(dsn, "SELECT 1") == "1"


@pytest.mark.parametrize("server_too", [False, True])
def test_a_killed_owner_leaves_no_process_and_restarts_at_once_with_its_data(data, server_too):
    with owner_of(data) as (owner, dsn):
        sql(dsn, f"CREATE TABLE kept_{server_too} AS SELECT 7")
        family = psutil.Process(owner.pid).children(recursive=True)
        if server_too:
            os.kill(int((data / "cluster" / "postmaster.pid").read_text().split()[0]), signal.SIGKILL)
        owner.kill()
        with embedded_postgres(data, CACHE) as again:
            assert sql(again, f"TABLE kept_{server_too}") == "7"
    wait_until(lambda: all(map(gone, family)), "the old processes to end", seconds=5)
