"""`notewell reindex`, and models that do not match the index."""

import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from notewell.shared.models.checkpoint import GRANITE
from tests.support import deployments
from tests.support.deployments import notewell
from tests.support.machine import free_ports, wait_until
from tests.support.platform import platform_on
from tests.support.vectors import BY_MEANING, STATEMENT, points_in_shard, search, wait_until_found_by_meaning

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def builds(platform):
    return [tuple(row) for row in platform.sql("SELECT id, model FROM vector_indexes")]


def reindex_while_in_use(platform, *arguments):
    """Searches and writes all the while."""
    memory, before = platform.person().add(STATEMENT), builds(platform)
    wait_until_found_by_meaning(platform, memory)
    with ThreadPoolExecutor(1) as thread:
        command, answers = thread.submit(platform.deployment.command, "reindex", *arguments), []
        while not command.done():
            answers.append(search(platform, f"{STATEMENT}?")[1][:1])
            platform.chat("noor").say(f"What is {len(answers)} squared?")
            time.sleep(0.2)
    assert command.result().returncode == 0, command.result().stderr
    assert "Indexed " in command.result().stderr
    assert answers == [[memory["id"]]] * len(answers)
    [(index_id, _)] = builds(platform)
    assert index_id != before[0][0]
    wait_until_found_by_meaning(platform, memory)
    return memory


def test_a_served_folder_moves_to_another_model_and_a_stopped_one_back(tmp_path):
    with deployments.embedded(tmp_path) as deployment, platform_on(deployment) as platform:
        memory = reindex_while_in_use(platform, "--model", MINILM)
        assert builds(platform)[0][1] == MINILM
        assert search(platform, "Welcher Planet ist der größte?") == ("semantic", [])
        wait_until(lambda: not platform.sql("SELECT FROM index_backlog"), "the backlog")
        wanted = {row[0] for row in platform.sql("SELECT id FROM memories UNION SELECT id FROM passages")}
        serve = deployment.processes["serve"]
        serve.stop()
        assert {point_id for point_id, _ in points_in_shard(deployment.data)} == wanted

        refused = deployment.command("serve", "--port", *free_ports(1), embedding_model=GRANITE)
        assert refused.returncode == 1
        assert f"built with {MINILM}" in refused.stderr and "notewell reindex" in refused.stderr

        assert deployment.command("reindex", embedding_model=GRANITE).returncode == 0
        assert {point_id for point_id, _ in points_in_shard(deployment.data)} == wanted
        serve.start()
        serve.wait_until_ready()
        assert search(platform, BY_MEANING) == ("semantic", [memory["id"]])


def test_services_on_kafka_follow_a_reindex_and_refill_a_collection_that_was_lost(tmp_path, postgres, kafka):
    with (
        deployments.on_kafka(tmp_path, postgres.new_database(), kafka.bootstrap) as deployment,
        platform_on(deployment) as platform,
    ):
        memory = reindex_while_in_use(platform, "--model", MINILM)
        qdrant = deployment.processes["qdrant"].url
        [name] = httpx.get(f"{qdrant}/stand-in/collections", timeout=120).json()
        httpx.delete(f"{qdrant}/collections/{name}", timeout=120).raise_for_status()
        wait_until_found_by_meaning(platform, memory)


@pytest.mark.parametrize(
    ("model", "cause"),
    [("provider:any", "NOTEWELL_PROVIDER_EMBEDDINGS"), (str(deployments.ROOT / "tests"), "must hold config.json")],
)
def test_a_model_that_cannot_be_used_changes_nothing(local, model, cause):
    before = builds(local)
    refused = local.deployment.command("reindex", "--model", model)
    assert (refused.returncode, cause in refused.stderr, builds(local)) == (1, True, before)


def test_a_folder_without_data_is_named_and_left_alone(tmp_path):
    refused = notewell("reindex", "--data", tmp_path / "typo")
    assert (refused.returncode, "holds no Notewell data" in refused.stderr) == (1, True)
    assert not (tmp_path / "typo").exists()
