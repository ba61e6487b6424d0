"""However `notewell serve` ends, nothing is left running and the next start has the data."""

import signal

import psutil
import pytest

from tests.support import deployments
from tests.support.machine import wait_until
from tests.support.platform import platform_on
from tests.support.vectors import STATEMENT, wait_until_found_by_meaning


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with deployments.embedded(tmp_path_factory.mktemp("stopping"), vector_purge_seconds=0) as deployment:
        yield deployment


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=lambda ending: ending.name)
def test_no_process_is_left_and_a_restart_finds_the_data_by_meaning(served, ending):
    serve = served.processes["serve"]
    with platform_on(served) as platform:
        memory = platform.person().add(STATEMENT)
        children = psutil.Process(serve.child.pid).children(recursive=True)
        assert any("postgres" in child.name() for child in children if is_alive(child))
        serve.child.send_signal(ending)
        assert serve.child.wait(60) == (0 if ending == signal.SIGINT else -ending)
        wait_until(lambda: not any(map(is_alive, children)), "its children to end", 60)
        serve.start()
        serve.wait_until_ready()
        assert platform.person().texts() == [STATEMENT]
        wait_until_found_by_meaning(platform, memory)
    assert "Traceback" not in served.logs()


def test_an_erased_persons_points_leave_the_disk(served):
    with platform_on(served) as platform:
        platform.person().add(STATEMENT)
        [(space,)] = platform.sql("SELECT space FROM memories WHERE org_id = $1", platform.org)

        def is_on_disk():
            try:
                return any(space.hex.encode() in file.read_bytes() for file in served.data.glob("vectors/**/page_*"))
            except FileNotFoundError:
                return True

        wait_until(is_on_disk, "the point to be written")
        platform.person()("POST", "/v1/me/erase")
        wait_until(lambda: not is_on_disk(), "the shard to be rebuilt", 120)
