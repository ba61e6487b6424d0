"""Schemathesis makes requests from the served OpenAPI document. FUZZ_EXAMPLES=200 makes it search for longer."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import deployments
from tests.support.platform import platform_on
from tests.support.upstream import scripted_upstream

_LONGER = os.environ.get("FUZZ_EXAMPLES")
_CHECKS = "not_a_server_error,response_schema_conformance"


@pytest.fixture(scope="module")
def fuzzed(tmp_path_factory):
    """A server of its own, since the requests invent organizations and delete them."""
    with (
        scripted_upstream() as upstream,
        deployments.embedded(tmp_path_factory.mktemp("fuzzed"), proxy_upstream_url=upstream.url) as deployment,
        platform_on(deployment) as platform,
    ):
        yield platform


def fuzz(platform, caller, folder, *selection):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{platform.deployment.url}/openapi.json"]
    command += ["--checks", _CHECKS, "--seed", "1", "--max-examples", _LONGER or "6", "--request-timeout", "150"]
    command += ["--phases", "examples,coverage,fuzzing" if _LONGER else "examples,fuzzing"]
    command += ["--suppress-health-check", "all", "--generation-database", "none", "--no-color", *selection]
    command += [part for name, value in caller.headers.items() for part in ("--header", f"{name}: {value}")]
    # The seed does not fix the order of sets.
    environment = os.environ | {"PYTHONHASHSEED": "0"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    print(done.stdout[-12_000:], done.stderr)
    return done.returncode


def test_no_request_from_the_platform_gets_a_server_error(fuzzed, tmp_path):
    tags = [part for tag in ("platform", "recall", "assistant", "memories") for part in ("--include-tag", tag)]
    assert fuzz(fuzzed, fuzzed.assistant("sam"), tmp_path, *tags) == 0


def test_no_request_from_a_person_gets_a_server_error(fuzzed, tmp_path):
    admin = fuzzed.admin(workspaces={"ops": "owner"})
    admin.add("I prefer short answers")
    # The event stream has no end to wait for.
    assert fuzz(fuzzed, admin, tmp_path, "--exclude-tag", "platform", "--exclude-path", "/v1/events") == 0
