"""Turns due reminders into notifications. A reminder's row goes in the transaction that announces it, so once."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from prometheus_client import Counter, Histogram

from notewell.reminder import queue, store
from notewell.reminder.addressing import has_lapsed, held_by
from notewell.shared import directory, feed, outbox
from notewell.shared.audience import space_of
from notewell.shared.bus.base import Outgoing
from notewell.shared.events.outbound import Notification
from notewell.shared.events.topics import NOTIFICATIONS
from notewell.shared.ids import derived, lane
from notewell.shared.memory import Scope
from notewell.shared.metrics import SECONDS
from notewell.shared.postgres import Connection, Pool, transaction

BATCH = 250
FIRED = Counter("notewell_reminders_total", "Reminders fired")
LATENESS = Histogram("notewell_reminder_lateness_seconds", "From due to fired, unless held", buckets=SECONDS)


@dataclass(frozen=True)
class Firing:
    pool: Pool
    has_webhook: bool
    on_fired: Callable[[], None]

    async def fire(self, *, woken: bool = False) -> bool:
        """One batch of the newly due, or of those whose switch was turned. Says whether there may be more."""
        async with transaction(self.pool) as connection:
            if not (due := await store.take_due(connection, BATCH, woken=woken)):
                return False
            situations = await directory.situations(connection, [commitment.setting for commitment in due.values()])
            holders, notifications = {}, []
            for (reminder_id, commitment), situation in zip(due.items(), situations, strict=True):
                if has_lapsed(commitment, situation):
                    continue
                if holder := held_by(commitment, situation):
                    holders[commitment] = holder
                    continue
                assert commitment.recipient_id is not None
                notifications.append(
                    Notification(
                        id=reminder_id,
                        org_id=commitment.org_id,
                        recipient_id=commitment.recipient_id,
                        memory_id=commitment.memory_id,
                        due_at=commitment.due_at,
                        channels=sorted(set(situation.member.settings.channels)),
                    )
                )
            await store.hold(connection, holders)
            await store.end(connection, [c.memory_id for c in due.values() if c not in holders])
            await self._announce(connection, notifications)
        self.on_fired()
        FIRED.inc(len(notifications))
        for notification in () if woken else notifications:
            LATENESS.observe(time.time() - notification.due_at.timestamp())
        return len(due) == BATCH

    async def _announce(self, connection: Connection, notifications: Sequence[Notification]) -> None:
        await store.add_notifications(connection, notifications)
        await queue.add(connection, [letter for n in notifications for letter in self._letters(n)])
        await outbox.add(
            connection, [Outgoing.of(NOTIFICATIONS, lane(n.org_id, n.recipient_id), n, n.id) for n in notifications]
        )
        await feed.add(connection, [_feed_item(n) for n in notifications if "in_app" in n.channels])

    def _letters(self, n: Notification) -> list[queue.Letter]:
        # A mailbox is one lane, so that a slow one takes up one connection however much it is sent.
        lanes = {queue.EMAIL: derived("mailbox", n.org_id, n.recipient_id)} if "email" in n.channels else {}
        lanes |= {NOTIFICATIONS.name: n.id} if self.has_webhook else {}
        return [
            queue.Letter(target, n.id, n.org_id, n.recipient_id, its_lane, n.model_dump(mode="json"))
            for target, its_lane in lanes.items()
        ]


def _feed_item(n: Notification) -> feed.Item:
    space = space_of(n.org_id, Scope.PERSONAL, n.recipient_id)
    return feed.Item(n.org_id, space, None, "notification", n.memory_id, n.model_dump_json())
