"""The examples in the guides run, and print what the guides show."""

import pytest

from tests.support.guides import follow
from tests.support.platform import platform_on
from tests.support.upstream import scripted_upstream


@pytest.mark.parametrize("page", ["quickstart.md", "http.md", "sdk.md", "mcp.md", "cli.md"])
def test_a_guide_does_what_it_says(local, tmp_path, page):
    with scripted_upstream() as upstream:
        follow(page, local, tmp_path, upstream.url)


def test_the_kafka_guide_does_what_it_says(kafka_deployment, tmp_path):
    with platform_on(kafka_deployment) as platform:
        follow("kafka.md", platform, tmp_path)
