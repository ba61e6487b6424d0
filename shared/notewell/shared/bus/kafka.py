"""The production bus: Kafka through FastStream, set up so that nothing is acknowledged before it is handled."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from itertools import chain
from typing import Any

import structlog
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import KafkaError, TopicAlreadyExistsError, for_code
from faststream import AckPolicy, Context
from faststream.kafka import KafkaBroker
from faststream.message import StreamMessage

from notewell.shared.bus.base import BATCH_SIZE, BatchHandler, Outgoing, Record
from notewell.shared.bus.kafka_security import KafkaSecurity
from notewell.shared.config import Config
from notewell.shared.errors import SetupError, Unavailable
from notewell.shared.events.topics import TOPICS
from notewell.shared.tracing import trace_id_in, traceparent

LARGEST_RECORD = 8 * 1024 * 1024
_PRODUCED_AT_ONCE = 256 * 1024
_PUBLISH_SECONDS = 30
# A batch of the largest turns outlasts the default five minutes, and each next owner would start it again.
_LONGEST_BATCH_SECONDS = 3600
_FIRST_RECEIVED = "notewell_received_at"
log = structlog.get_logger()


class KafkaBus:
    def __init__(self, broker: KafkaBroker, config: Config) -> None:
        self._broker, self._config, self._prefix = broker, config, config.topic_prefix

    async def publish(self, messages: Sequence[Outgoing]) -> None:
        try:
            async with asyncio.timeout(_PUBLISH_SECONDS):
                sent = [
                    await self._broker.publish(
                        message.value,
                        self._prefix + message.topic,
                        key=message.key.encode(),
                        headers=_cloud_event_headers(message),
                        partition=message.partition,
                        no_confirm=True,
                    )
                    for message in messages
                ]
                await asyncio.gather(*sent)
        except (KafkaError, TimeoutError) as error:
            raise Unavailable("Kafka") from error

    async def fetch(self, topic: str, partition: int, offset: int) -> Outgoing | None:
        """A record as it can be published again, or None once Kafka has dropped it."""
        where = TopicPartition(self._prefix + topic, partition)
        try:
            async with (
                asyncio.timeout(_PUBLISH_SECONDS),
                AIOKafkaConsumer(**connection_options(self._config), auto_offset_reset="earliest") as consumer,
            ):
                consumer.assign([where])
                first, end = await consumer.beginning_offsets([where]), await consumer.end_offsets([where])
                if not first[where] <= offset < end[where]:
                    return None
                consumer.seek(where, offset)
                consumed = await consumer.getone()
        except (KafkaError, TimeoutError) as error:
            raise Unavailable("Kafka") from error
        record, key = _record(topic, consumed), (consumed.key or b"").decode(errors="replace")
        event_id = _header(consumed, "ce_id") or f"{partition}-{offset}"
        return Outgoing(topic, key, record.value, event_id, record.trace_id, record.received_at, partition)

    @asynccontextmanager
    async def consuming(self, topic: str, group: str, handler: BatchHandler) -> AsyncIterator[None]:
        subscriber = self._broker.subscriber(
            self._prefix + topic,
            # A group for each topic, so that a slow batch on one does not hold up a rebalance on another.
            group_id=f"{self._prefix}{topic}.{group}",
            ack_policy=AckPolicy.MANUAL,
            auto_offset_reset="earliest",
            max_partition_fetch_bytes=LARGEST_RECORD,
            session_timeout_ms=self._config.kafka_session_seconds * 1000,
            heartbeat_interval_ms=self._config.kafka_session_seconds * 250,
            max_poll_interval_ms=_LONGEST_BATCH_SECONDS * 1000,
            parser=_unparsed,
            decoder=_undecoded,
        )

        @subscriber
        async def handle(first: Any = Context("message.raw_message")) -> None:  # noqa: B008
            assert subscriber.consumer is not None
            # Not FastStream's batch mode, which sleeps through half of the time that a topic is quiet.
            batch = [first, *await _already_fetched(subscriber.consumer)]
            await handler([_record(topic, consumed) for consumed in batch])
            try:
                await subscriber.consumer.commit({TopicPartition(r.topic, r.partition): r.offset + 1 for r in batch})
            except KafkaError as error:
                # A later commit covers the batch, or its next owner handles it again to no effect.
                log.warning("commit_failed", topic=topic, cause=type(error).__name__)

        await subscriber.start()
        _fetch_partitions_together(subscriber.consumer)
        try:
            yield
        finally:
            await subscriber.stop()


def _fetch_partitions_together(consumer: Any) -> None:
    """No fetch goes to a broker while records from it are waiting here. aiokafka has no public setting for this.

    Such a fetch leaves their partition out, and the partition then stalls for as long as the others are quiet.
    """
    consumer._fetcher._prefetch_backoff += _LONGEST_BATCH_SECONDS


async def _already_fetched(consumer: AIOKafkaConsumer) -> list[ConsumerRecord]:
    """A fault here must not drop the record in hand. The next fetch meets it again."""
    with suppress(KafkaError):
        return list(chain(*(await consumer.getmany(max_records=BATCH_SIZE - 1)).values()))
    return []


async def _unparsed(consumed: Any) -> StreamMessage[Any]:
    """FastStream's own parser would drop a record with a bad header or body, which must become a dead letter."""
    return StreamMessage(consumed, b"")


async def _undecoded(_message: StreamMessage[Any]) -> bytes:
    return b""


def _header(consumed: ConsumerRecord, name: str) -> str:
    return (dict(consumed.headers).get(name) or b"").decode(errors="replace")


def _record(topic: str, consumed: ConsumerRecord) -> Record:
    received_at = datetime.fromtimestamp(consumed.timestamp / 1000, UTC)
    with suppress(ValueError, TypeError):
        received_at = min(received_at, datetime.fromisoformat(_header(consumed, _FIRST_RECEIVED)))
    trace_id = trace_id_in(_header(consumed, "traceparent"))
    return Record(topic, consumed.partition, consumed.offset, consumed.value or b"", received_at, trace_id)


def _cloud_event_headers(message: Outgoing) -> dict[str, str]:
    headers = {
        "content-type": "application/json",
        "ce_specversion": "1.0",
        "ce_id": message.event_id,
        "ce_source": "notewell",
        "ce_type": message.topic,
    }
    if message.received_at:
        headers[_FIRST_RECEIVED] = message.received_at.isoformat()
    return headers | ({"traceparent": traceparent(message.trace_id)} if message.trace_id else {})


def connection_options(config: Config) -> dict[str, Any]:
    return {"bootstrap_servers": config.kafka_brokers, **KafkaSecurity.load().for_aiokafka()}


async def create_topics(config: Config) -> None:
    admin = AIOKafkaAdminClient(**connection_options(config))
    try:
        await admin.start()
        present = set(await admin.list_topics())
        replicas = config.kafka_replicas or min(3, len((await admin.describe_cluster())["brokers"]))
        missing = [
            NewTopic(
                config.topic_prefix + topic.name,
                config.kafka_partitions,
                replicas,
                topic_configs={
                    "retention.ms": str(topic.retention_hours * 3_600_000),
                    # Kafka deletes only closed segments, so a quiet topic would otherwise keep text for a week more.
                    "segment.ms": str(3_600_000),
                    # Fences are compared with the record's time, which must not be the producer's to choose.
                    "message.timestamp.type": "LogAppendTime",
                    "max.message.bytes": str(LARGEST_RECORD),
                },
            )
            for topic in TOPICS
            if config.topic_prefix + topic.name not in present
        ]
        for name, code, *_ in (await admin.create_topics(missing)).topic_errors if missing else ():
            if code not in (0, TopicAlreadyExistsError.errno):
                raise SetupError(f"Kafka refused to create the topic {name}: {for_code(code).__name__}")
    finally:
        await admin.close()


@asynccontextmanager
async def open_kafka(config: Config) -> AsyncIterator[KafkaBus]:
    await create_topics(config)
    broker = KafkaBroker(
        config.kafka_brokers.split(","),
        security=KafkaSecurity.load().for_faststream(),
        acks="all",
        enable_idempotence=True,
        max_request_size=LARGEST_RECORD,
        # The default of 16 KB would send one batch of turns in many requests, and hand it on in as many pieces.
        max_batch_size=_PRODUCED_AT_ONCE,
        logger=None,
    )
    await broker.start()
    try:
        yield KafkaBus(broker, config)
    finally:
        await broker.stop()
