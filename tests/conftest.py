"""Real servers, started once and shared by all tests."""

import pytest

from tests.support import deployments, servers
from tests.support.platform import platform_on


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with servers.postgres_server(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    with servers.kafka_broker(tmp_path_factory.mktemp("kafka")) as broker:
        yield broker


@pytest.fixture(scope="session")
def embedded_deployment(tmp_path_factory):
    with deployments.embedded(tmp_path_factory.mktemp("embedded")) as deployment:
        yield deployment


@pytest.fixture(scope="session")
def kafka_deployment(tmp_path_factory, postgres, kafka):
    with deployments.on_kafka(tmp_path_factory.mktemp("services"), postgres.new_database(), kafka.bootstrap) as running:
        yield running


@pytest.fixture(params=["embedded", "kafka"])
def platform(request):
    """A new organization, on each bus in turn. `-k embedded` leaves Kafka out."""
    with platform_on(request.getfixturevalue(f"{request.param}_deployment")) as platform:
        yield platform


@pytest.fixture
def local(embedded_deployment):
    """A new organization on `notewell serve` alone, for what does not depend on the bus."""
    with platform_on(embedded_deployment) as platform:
        yield platform
