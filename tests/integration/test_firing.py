"""Replicas share the due reminders between them, on a real Postgres."""

import asyncio
from datetime import timedelta

import pytest

from notewell.reminder import store
from notewell.reminder.firing import BATCH, Firing
from notewell.shared import directory
from notewell.shared.postgres import migrate, open_pool, transaction
from notewell.writer import store as writer_store
from tests.support.commitments import add_commitments

AGO, MINUTE = timedelta(minutes=-2), timedelta(minutes=1)


@pytest.fixture
async def pool(postgres):
    async with open_pool(postgres.new_database()) as pool:
        await migrate(pool)
        yield pool


async def drain(pool, **lane):
    while await Firing(pool, False, lambda: None).fire(**lane):
        pass


async def announced(pool):
    return tuple(await pool.fetchrow("SELECT count(*), count(DISTINCT event_id) FROM outbox"))


async def test_three_replicas_fire_each_once_and_take_over_from_one_that_dies(pool):
    await add_commitments(pool, "acme", 2000, AGO, MINUTE)
    async with pool.acquire() as dying:
        await dying.execute("BEGIN")
        await store.take_due(dying, BATCH, woken=False)
        await asyncio.gather(*(drain(pool) for _ in range(3)))
        assert await announced(pool) == (2000 - BATCH, 2000 - BATCH)
        await dying.execute("ROLLBACK")
    await drain(pool)
    assert await announced(pool) == (2000, 2000)


async def test_a_commitment_that_is_being_closed_as_it_falls_due_does_not_fire(pool):
    await add_commitments(pool, "acme", 2, AGO, MINUTE)
    async with transaction(pool) as connection:
        closing, other = await writer_store.where(connection, "true")
        await writer_store.update(connection, closing, state="done")
        await drain(pool)
    await drain(pool)
    assert [row[0] for row in await pool.fetch("SELECT memory_id FROM notifications")] == [other.id]


async def test_reminders_that_wait_are_not_polled_and_all_fire_once_woken(pool):
    await directory.update(pool, "paused", "org", "", {"settings": {"enabled": False}})
    await add_commitments(pool, "paused", 2 * BATCH, 2 * AGO, MINUTE)
    await add_commitments(pool, "acme", 1, AGO, MINUTE)
    await drain(pool)
    assert await announced(pool) == (1, 1)

    # Any change wakes them, and they go back to waiting if it was not the switch.
    await directory.update(pool, "paused", "org", "", {"name": "Paused"})
    await drain(pool, woken=True)
    assert await pool.fetchval("SELECT count(*) FROM reminders WHERE recheck_at = 'infinity'") == 2 * BATCH

    await directory.update(pool, "paused", "org", "", {"settings": {"enabled": True}})
    await drain(pool, woken=True)
    assert await announced(pool) == (2 * BATCH + 1, 2 * BATCH + 1)


async def test_a_switch_turned_on_while_a_reminder_is_being_held_still_gets_it_fired(pool):
    await directory.update(pool, "acme", "org", "", {"settings": {"enabled": False}})
    await add_commitments(pool, "acme", 1, AGO, MINUTE)
    async with transaction(pool) as connection:
        [commitment] = (await store.take_due(connection, BATCH, woken=False)).values()
        await directory.update(pool, "acme", "org", "", {"settings": {"enabled": True}})
        await store.hold(connection, {commitment: "org:"})
    await pool.execute("UPDATE reminders SET recheck_at = recheck_at - interval '5 seconds'")
    await drain(pool, woken=True)
    assert await announced(pool) == (1, 1)
