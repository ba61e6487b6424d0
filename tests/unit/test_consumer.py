"""Retries and dead letters, whichever bus the records come from."""

from datetime import UTC, datetime

import pytest
from pydantic import BaseModel

from notewell.shared.bus import consumer
from notewell.shared.bus.base import Record
from notewell.shared.errors import Unavailable
from notewell.shared.events.topics import Topic


class Numbered(BaseModel):
    number: int


RECORDS = [Record("t", 0, n, b'{"number": %d}' % n, datetime.now(UTC), None) for n in range(8)]


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(consumer, "backoff", lambda _: 0)


def consuming(handler, buried, bury_faults=0):
    faults = iter(range(bury_faults))

    async def bury(record, cause):
        if next(faults, None) is not None:
            raise RuntimeError
        buried.append((record.offset, cause))

    return consumer.Consumer("test", Topic("t", Numbered, "in", 1, ""), handler, bury)


async def test_one_failing_record_is_buried_without_its_text_and_the_rest_keep_their_order():
    handled, buried = [], []

    async def handle(deliveries):
        if 5 in (numbers := [delivery.event.number for delivery in deliveries]):
            raise KeyError("the user's words")
        handled.extend(numbers)

    assert await consuming(handle, buried, bury_faults=5)(RECORDS) == [RECORDS[5]]
    assert handled == [0, 1, 2, 3, 4, 6, 7]
    [(offset, cause)] = buried
    assert (offset, cause.startswith("KeyError"), "words" in cause) == (5, True, False)


async def test_a_passing_fault_is_waited_out_and_shows_as_stuck_meanwhile(monkeypatch):
    monkeypatch.setattr(consumer, "_STUCK_SECONDS", 0)
    stuck, buried = [], []

    async def handle(_deliveries):
        stuck.append(running.is_stuck)
        if len(stuck) < 20:
            raise Unavailable

    running = consuming(handle, buried)
    assert (await running(RECORDS), buried, stuck, running.is_stuck) == ([], [], [True] * 20, False)
