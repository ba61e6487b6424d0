import asyncio
import ssl

import asyncpg
import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

from tests.support.machine import unavailable
from tests.support.servers import kafka_broker, postgres_server


async def test_postgres_keeps_its_address_and_databases_across_a_restart(tmp_path):
    with postgres_server(tmp_path) as server:
        dsn = server.new_database()
        server.restart()
        connection = await asyncpg.connect(dsn)
        assert (await connection.fetchval("SELECT current_database()")).startswith("test_")
        await connection.close()


async def test_kafka_with_sasl_keeps_its_address_and_records_across_a_restart(tmp_path):
    with kafka_broker(tmp_path, sasl=True) as broker:
        options = {
            "bootstrap_servers": broker.bootstrap,
            "security_protocol": "SASL_SSL",
            "ssl_context": ssl.create_default_context(cafile=broker.ca_file),
            "sasl_plain_username": broker.username,
            "sasl_plain_password": broker.password,
        }
        async with AIOKafkaProducer(**options) as producer:
            await producer.send_and_wait("notes", b"kept")
        broker.restart()
        async with AIOKafkaConsumer("notes", group_id="g", auto_offset_reset="earliest", **options) as consumer:
            assert (await asyncio.wait_for(consumer.getone(), 60)).value == b"kept"


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)])
def test_a_missing_server_skips_on_a_laptop_and_fails_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises(outcome, match="no Java"):
        unavailable("no Java")
