"""Wires the reminder service."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import Any

from notewell.reminder import handlers, queue
from notewell.reminder.config import DeliveryConfig
from notewell.reminder.courier import Courier, Send
from notewell.reminder.firing import Firing
from notewell.reminder.mail import Mailer
from notewell.shared.bus.consumer import Delivery
from notewell.shared.events.topics import COMMITMENTS, NOTIFICATIONS, TOPICS
from notewell.shared.retention import prune
from notewell.shared.runtime import Runtime

SERVICE = "reminder"
_POLL_SECONDS = 0.25
_RETENTION = (
    ("notifications", "at", timedelta(days=90)),
    ("deliveries", "state = 'failed' AND at", timedelta(days=90)),
    ("deliveries", "state IN ('delivered', 'withdrawn') AND at", timedelta(days=1)),
    # Nothing has tried these for a month: their webhook is no longer set.
    ("deliveries", "state = 'pending' AND at", timedelta(days=30)),
)


async def start(runtime: Runtime) -> None:
    config = DeliveryConfig.load()
    config.check()
    couriers = [await _courier(runtime, config, queue.EMAIL, Mailer(runtime.pool, config).send)]
    couriers += [await _webhook(runtime, config, topic_name) for topic_name in config.webhooks]

    def on_fired() -> None:
        runtime.outbox_filled.set()
        for courier in couriers:
            courier.woken.set()

    firing = Firing(runtime.pool, NOTIFICATIONS.name in config.webhooks, on_fired)
    await runtime.repeat("reminders", firing.fire, every=_POLL_SECONDS)
    # A loop of their own, so that an organization's backlog does not make anyone else's reminder late.
    await runtime.repeat("held-reminders", partial(firing.fire, woken=True), every=1)
    await runtime.repeat("reminder-pruning", partial(prune, runtime.pool, _RETENTION), every=600)
    await runtime.consume(SERVICE, COMMITMENTS, partial(handlers.forward, runtime.bus))


async def _courier(runtime: Runtime, config: DeliveryConfig, target: str, send: Send) -> Courier:
    courier = Courier(runtime.pool, config, target, send)
    runtime.stack.push_async_callback(courier.close)
    every = min(1, config.delivery_retry_seconds)
    await runtime.repeat(f"courier:{target}", courier.set_out, every=every, woken_by=courier.woken)
    return courier


async def _webhook(runtime: Runtime, config: DeliveryConfig, topic_name: str) -> Courier:
    import httpx

    from notewell.reminder.webhooks import Endpoint, letter_for

    client = await runtime.stack.enter_async_context(httpx.AsyncClient(timeout=config.delivery_timeout_seconds))
    endpoint = Endpoint(runtime.pool, client, config.webhooks[topic_name], config.webhook_keys)
    courier = await _courier(runtime, config, topic_name, endpoint.send)

    async def enqueue(deliveries: Sequence[Delivery[Any]]) -> None:
        await queue.add(runtime.pool, [letter_for(topic_name, delivery.event) for delivery in deliveries])
        courier.woken.set()

    # Notifications are queued as they fire.
    if topic_name != NOTIFICATIONS.name:
        await runtime.consume(SERVICE, next(topic for topic in TOPICS if topic.name == topic_name), enqueue)
    return courier
