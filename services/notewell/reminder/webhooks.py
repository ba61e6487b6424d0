"""Sends outbound topics to the operator's webhooks, signed to the Standard Webhooks scheme."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any
from uuid import UUID

import httpx
import orjson
from standardwebhooks import Webhook

from notewell.reminder import relevance
from notewell.reminder.courier import NotAccepted
from notewell.reminder.queue import Letter
from notewell.shared import receipts
from notewell.shared.events.outbound import DeadLetter, MemoryChanged, Notification, TokensUsed
from notewell.shared.events.topics import MEMORY_CHANGED, NOTIFICATIONS
from notewell.shared.ids import derived
from notewell.shared.postgres import Pool
from notewell.shared.steps import label


def letter_for(topic: str, event: MemoryChanged | TokensUsed | DeadLetter) -> Letter:
    """A label names a subject, which may be deleted while the letter waits, so it is looked up at each attempt."""
    body = event.model_dump(mode="json", exclude={"label"})
    if isinstance(event, DeadLetter):
        letter_id = derived(event.topic, event.partition, event.offset, event.service)
        return Letter(topic, letter_id, None, None, letter_id, body)
    # Tokens are the organization's to account for, so an erase does not take them back.
    user_id = event.audience.user_id if isinstance(event, MemoryChanged) else None
    return Letter(topic, event.id, event.org_id, user_id, event.id, body)


def signed_headers(keys: Sequence[bytes], letter: Letter, body: str, now: datetime) -> dict[str, str]:
    return {
        "webhook-id": str(letter.id),
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(key).sign(str(letter.id), now, body) for key in keys),
        "content-type": "application/json",
        "ce-specversion": "1.0",
        "ce-id": str(letter.id),
        "ce-source": "notewell",
        "ce-type": letter.target,
    }


@dataclass(frozen=True)
class Endpoint:
    pool: Pool
    client: httpx.AsyncClient
    url: str
    keys: Sequence[bytes]

    async def send(self, letter: Letter) -> None:
        body = orjson.dumps(await self._event_in(letter)).decode()
        headers = signed_headers(self.keys, letter, body, datetime.now(UTC))
        async with self.client.stream("POST", self.url, content=body, headers=headers) as response:
            # Read to the end so that the connection can be used again, and never held, whatever its size.
            async for _ in response.aiter_raw():
                pass
        if not response.is_success:
            raise NotAccepted(f"http_{response.status_code}", for_good=response.status_code == HTTPStatus.GONE)

    async def _event_in(self, letter: Letter) -> dict[str, Any]:
        body = letter.body
        if letter.target == NOTIFICATIONS.name:
            await relevance.confirm(self.pool, Notification.model_validate(body))
        if letter.target == MEMORY_CHANGED.name:
            memory_id = UUID(body["memory_id"]) if body["memory_id"] else None
            titles = await receipts.subject_titles(self.pool, [memory_id])
            return body | {"label": label(body["type"], titles.get(memory_id))}
        return body
