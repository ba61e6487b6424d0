"""`notewell backup` and `restore`, and the move from one machine to external servers."""

import json
import stat

import pytest

from tests.support import deployments
from tests.support.deployments import notewell
from tests.support.machine import wait_until
from tests.support.platform import platform_on
from tests.support.vectors import STATEMENT, wait_until_found_by_meaning

TURNS = "notewell.chat-turns.v1"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A backup taken while serving, with two turns unhandled: one of them is older than its person's reset."""
    folder = tmp_path_factory.mktemp("source")
    with deployments.embedded(folder) as deployment, platform_on(deployment) as platform:
        platform.memory = platform.person().add(STATEMENT)
        platform.turn = platform.chat("ivo").turn("I run the Leeds depot.")
        platform.publish(platform.turn)
        for user in ("noor", "reset"):
            platform.sql(
                "INSERT INTO bus_log (topic, key, value, parked) VALUES ($1, $2, $3, true)",
                *(TURNS, user, json.dumps(platform.chat(user).turn("I lead the payments team.")).encode()),
            )
        platform.person("reset")("POST", "/v1/me/reset")
        platform.file = folder / "notewell.backup"
        done = deployment.command("backup", platform.file)
        assert done.returncode == 0, done.stderr
        yield platform


def carries_on(source, deployment):
    with platform_on(deployment) as platform:
        platform.org = source.org
        assert platform.person().memories() == source.person().memories()
        wait_until_found_by_meaning(platform, source.memory)
        assert platform.publish(source.turn)["outcome"] == "changed"
        assert [len(memory["evidence"]) for memory in platform.person("ivo").memories()] == [1]
        if deployment.bootstrap:
            handled = "SELECT FROM inbox"
            wait_until(lambda: len(platform.sql(handled)) == len(source.sql(handled)) + 2, "the moved turns", 120)
            assert platform.person("noor").texts() == ["I lead the payments team"]
            assert platform.person("reset").texts() == []


def test_a_backup_restores_into_a_new_folder(source, tmp_path):
    assert stat.S_IMODE(source.file.stat().st_mode) == 0o600
    assert "Restored 2 memories" in notewell("restore", source.file, "--data", tmp_path / "data").stdout
    again = notewell("restore", source.file, "--data", tmp_path / "data")
    assert (again.returncode, "There is data in" in again.stderr) == (1, True)
    with deployments.embedded(tmp_path) as deployment:
        carries_on(source, deployment)


def test_a_backup_moves_to_postgres_kafka_and_qdrant_with_its_unhandled_turns(source, tmp_path, postgres, kafka):
    url, topics = postgres.new_database(), {"topic_prefix": "moved.", "kafka_partitions": 3}
    done = notewell("restore", source.file, database_url=url, kafka_brokers=kafka.bootstrap, **topics)
    assert done.returncode == 0, done.stderr
    with deployments.on_kafka(tmp_path, url, kafka.bootstrap, **topics) as deployment:
        carries_on(source, deployment)


def test_neither_a_backup_nor_a_running_folder_is_overwritten(source):
    before = source.file.read_bytes()
    assert "exists already" in source.deployment.command("backup", source.file).stderr
    assert "is running" in source.deployment.command("restore", source.file).stderr
    assert source.file.read_bytes() == before


def test_a_damaged_backup_is_refused_and_the_folder_can_still_take_a_good_one(source, tmp_path):
    (cut := tmp_path / "cut").write_bytes(source.file.read_bytes()[:-300])
    (other := tmp_path / "other").write_text("not a backup")
    for file in (cut, other):
        refused = notewell("restore", file, "--data", tmp_path / "data")
        assert (refused.returncode, refused.stderr.startswith("notewell: pg_restore: error")) == (1, True)
    assert notewell("restore", source.file, "--data", tmp_path / "data").returncode == 0
