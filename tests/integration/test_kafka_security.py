"""SASL and topic creation, on a real broker."""

import pytest
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import KafkaError

from notewell.shared.bus.base import Outgoing
from notewell.shared.bus.kafka import open_kafka
from notewell.shared.bus.kafka_security import KafkaSecurity
from notewell.shared.config import Config
from notewell.shared.errors import SetupError
from notewell.shared.events.topics import MEMORY_CHANGED
from tests.support import servers


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with servers.kafka_broker(tmp_path_factory.mktemp("sasl"), sasl=True) as running:
        yield running


@pytest.fixture
def config(broker, monkeypatch):
    monkeypatch.setenv("NOTEWELL_KAFKA_USERNAME", broker.username)
    monkeypatch.setenv("NOTEWELL_KAFKA_PASSWORD", broker.password)
    monkeypatch.setenv("NOTEWELL_KAFKA_CA_FILE", str(broker.ca_file))
    return Config(kafka_brokers=broker.bootstrap, topic_prefix="eu.", kafka_partitions=2)


async def test_with_the_password_topics_are_made_as_stated_and_take_records(config):
    async with open_kafka(config) as bus:
        await bus.publish([Outgoing(MEMORY_CHANGED.name, "key", b"{}", "1")])
    name = f"eu.{MEMORY_CHANGED.name}"
    admin = AIOKafkaAdminClient(bootstrap_servers=config.kafka_brokers, **KafkaSecurity().for_aiokafka())
    await admin.start()
    try:
        [topic] = await admin.describe_topics([name])
        [described] = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name)])
    finally:
        await admin.close()
    settings = {entry[0]: entry[1] for entry in described.resources[0][4]}
    assert len(topic["partitions"]) == 2
    assert (settings["retention.ms"], settings["message.timestamp.type"]) == ("86400000", "LogAppendTime")


async def test_a_wrong_password_is_refused(config, monkeypatch):
    monkeypatch.setenv("NOTEWELL_KAFKA_PASSWORD", "wrong")
    with pytest.raises(KafkaError):
        async with open_kafka(config):
            pass


async def test_a_broker_with_an_untrusted_certificate_is_refused(config, monkeypatch):
    monkeypatch.delenv("NOTEWELL_KAFKA_CA_FILE")
    monkeypatch.setenv("NOTEWELL_KAFKA_TLS", "true")
    with pytest.raises(KafkaError):
        async with open_kafka(config):
            pass


def test_a_missing_file_is_named():
    with pytest.raises(SetupError, match="TLS files"):
        KafkaSecurity(kafka_ca_file="absent.pem").for_aiokafka()
