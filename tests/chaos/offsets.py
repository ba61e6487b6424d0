"""Notewell's consumer groups, seen from outside."""

from contextlib import suppress

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import CommitFailedError

from tests.support.machine import wait_until
from tests.support.platform import run_alone


async def _groups(deployment):
    """For each group and partition, how far it has got and where the partition ends."""
    admin = AIOKafkaAdminClient(bootstrap_servers=deployment.bootstrap)
    await admin.start()
    try:
        names = [group[0] for group in await admin.list_consumer_groups()]
        found = {}
        async with AIOKafkaConsumer(bootstrap_servers=deployment.bootstrap) as reader:
            for name in (name for name in names if name.startswith(deployment.topic_prefix)):
                partitions = range(int(deployment.environment["NOTEWELL_KAFKA_PARTITIONS"]))
                ends = await reader.end_offsets([TopicPartition(name.rpartition(".")[0], n) for n in partitions])
                done = await admin.list_consumer_group_offsets(name)
                found[name] = {p: (max(done[p].offset, 0) if p in done else 0, end) for p, end in ends.items()}
        return found
    finally:
        await admin.close()


def lag(deployment):
    return sum(end - done for group in run_alone(_groups(deployment)).values() for done, end in group.values())


def rewind(deployment):
    """Call with the consumers stopped. Kafka refuses until their sessions have run out."""

    async def commit_zero():
        for name, partitions in (await _groups(deployment)).items():
            options = {"bootstrap_servers": deployment.bootstrap, "group_id": name, "enable_auto_commit": False}
            async with AIOKafkaConsumer(**options) as consumer:
                consumer.assign(list(partitions))
                await consumer.commit(dict.fromkeys(partitions, 0))

    def is_rewound():
        with suppress(CommitFailedError):
            run_alone(commit_zero())
            return True

    wait_until(is_rewound, "the consumer groups to be empty")
