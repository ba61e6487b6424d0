"""The platform's side of the bus: a plain aiokafka producer and consumer, or the embedded log's table."""

import json

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

from tests.support.machine import wait_until
from tests.support.platform import run_alone


def produce(platform, topic, values, key="key"):
    deployment = platform.deployment
    values = [value if isinstance(value, bytes) else json.dumps(value).encode() for value in values]

    async def send():
        async with AIOKafkaProducer(bootstrap_servers=deployment.bootstrap, max_request_size=2**23) as producer:
            for value in values:
                await producer.send_and_wait(deployment.topic_prefix + topic, value, key=key.encode())

    if deployment.bootstrap:
        run_alone(send())
    else:
        platform.sql("INSERT INTO bus_log (topic, key, value) SELECT $1, $2, unnest($3::bytea[])", topic, key, values)


def published(platform, topic, traces=False):
    """The value of everything on the topic so far, or its trace."""
    deployment = platform.deployment

    async def read():
        name, values = deployment.topic_prefix + topic, []
        async with AIOKafkaConsumer(name, bootstrap_servers=deployment.bootstrap, auto_offset_reset="earliest") as c:
            for partition, end in (await c.end_offsets(list(c.assignment()))).items():
                while await c.position(partition) < end:
                    record = await c.getone(partition)
                    values.append(dict(record.headers).get("traceparent", b"").decode() if traces else record.value)
        return values

    if deployment.bootstrap:
        return run_alone(read())
    rows = platform.sql('SELECT value, trace_id FROM bus_log WHERE topic = $1 ORDER BY "offset"', topic)
    return [(trace_id or "") if traces else value for value, trace_id in rows]


def events_on(platform, topic, at_least=1, seconds=60):
    """This organization's events, once there are enough of them."""
    found = []

    def enough():
        found[:] = [event for event in map(json.loads, published(platform, topic)) if event["org_id"] == platform.org]
        return len(found) >= at_least

    wait_until(enough, f"{at_least} events on {topic}", seconds)
    return found
