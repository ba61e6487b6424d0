"""`python -m tests.chaos` in small: each kind of fault once."""

import pytest

from tests.chaos import on_kafka, on_one_machine
from tests.chaos.script import write_script

SCRIPT = write_script(turns=700, people=20, seed=1)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    outcome, problems = on_one_machine.without_faults(tmp_path_factory.mktemp("reference"), SCRIPT)
    assert problems == []
    return outcome


def test_serve_loses_nothing_to_sigkill_or_a_full_disk(tmp_path, reference):
    assert on_one_machine.under_faults(tmp_path, SCRIPT, reference, fault_count=3) == []


def test_services_on_kafka_lose_nothing_to_faults_and_a_replay_changes_nothing(tmp_path, reference):
    assert on_kafka.under_faults(tmp_path, SCRIPT, reference, fault_count=14, seed=1) == []
