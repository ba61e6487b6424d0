"""Records that no retry will help: noted for the operator, and answered with a failed receipt."""

import json
from uuid import UUID

from pydantic import BaseModel

from notewell.shared import metrics, receipts
from notewell.shared.bus.base import Bus, Outgoing, Record
from notewell.shared.events.outbound import DeadLetter
from notewell.shared.events.pipeline import Learn, Work
from notewell.shared.events.topics import COMMITMENTS, DEAD_LETTERS, DIRECTORY, TURNS
from notewell.shared.fields import Id
from notewell.shared.ids import derived
from notewell.shared.postgres import Pool, transaction

_KEY_KINDS = {TURNS.name: "turn", DIRECTORY.name: "directory", COMMITMENTS.name: "commitment-event"}


class _Speaker(BaseModel):
    id: Id


class _Named(BaseModel):
    """As much of an inbound record as a receipt needs."""

    id: Id
    org_id: Id
    user: _Speaker | None = None


def _unfinished(record: Record) -> receipts.Unfinished | None:
    try:
        value = json.loads(record.value)
        if record.topic in _KEY_KINDS:
            named = _Named.model_validate(value)
            key: UUID = derived(_KEY_KINDS[record.topic], named.org_id, named.id)
            return receipts.Unfinished(key, named.org_id, named.user.id if named.user else None, named.id)
        work = Work.model_validate(value)
    except (ValueError, RecursionError):
        return None
    turn_id = work.command.turn_id if isinstance(work.command, Learn) else str(work.key)
    return receipts.Unfinished(work.key, work.caller.org_id, work.caller.user_id, turn_id)


async def bury(pool: Pool, bus: Bus, service: str, record: Record, cause: str) -> None:
    letter = DeadLetter(
        topic=record.topic, partition=record.partition, offset=record.offset, service=service, cause=cause
    )
    letter_id = derived(record.topic, record.partition, record.offset, service)
    await bus.publish([Outgoing.of(DEAD_LETTERS, record.topic, letter, letter_id, record.trace_id)])
    async with transaction(pool) as connection:
        await connection.execute(
            """INSERT INTO dead_letters (topic, partition, "offset", service, cause) VALUES ($1, $2, $3, $4, $5)
               ON CONFLICT DO NOTHING""",
            *letter.model_dump().values(),
        )
        if unfinished := _unfinished(record):
            await receipts.mark_failed(connection, unfinished, cause)
            metrics.OUTCOMES.labels("failed").inc()
