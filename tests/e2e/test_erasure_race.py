import asyncio
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import asyncpg

from tests.support.machine import wait_until
from tests.support.platform import run_alone

_QUEUE = "INSERT INTO model_queue (key, org_id, user_id, item, leased_until) VALUES ($1, $2, 'sam', '{}', 'infinity')"
_HELD_UP = "SELECT FROM pg_locks WHERE relation = 'approvals'::regclass AND NOT granted"


def test_a_turn_that_is_queued_for_the_model_in_the_middle_of_an_erase_does_not_vanish_unsettled(local):
    key, sam = uuid4(), local.person()

    async def queue_while_the_erase_is_held_up(background):
        connection = await asyncpg.connect(local.deployment.database_url)
        try:
            async with connection.transaction():
                await connection.execute("LOCK approvals IN SHARE MODE")
                erasing = background.submit(sam, "POST", "/v1/me/erase")
                await asyncio.to_thread(wait_until, lambda: local.sql(_HELD_UP), "the erase to reach the approvals")
                await connection.execute(_QUEUE, key, local.org)
        finally:
            await connection.close()
        return erasing

    with ThreadPoolExecutor(1) as background:
        run_alone(queue_while_the_erase_is_held_up(background)).result()
    still_queued = local.sql("DELETE FROM model_queue WHERE key = $1 RETURNING key", key)
    assert still_queued or local.sql("SELECT FROM inbox WHERE key = $1", key)
