"""Brings the vector index in line with Postgres for the points in the backlog."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

import structlog

from notewell.shared import metrics, usage
from notewell.shared.errors import Unavailable
from notewell.shared.events.outbound import TokensUsed
from notewell.shared.inference import Inference
from notewell.shared.postgres import Connection, Pool, transaction
from notewell.shared.text.passages import gist
from notewell.shared.vectors import catalog
from notewell.shared.vectors.base import Point
from notewell.shared.vectors.builds import Build
from notewell.shared.vectors.index import Index, within_budget
from notewell.writer import index_store

_BATCH = 256
_BUDGET_LOOKED_AT_AGAIN = timedelta(hours=1)
log = structlog.get_logger()


async def drain(pool: Pool, index: Index) -> bool:
    await _queue_what_never_committed(pool, index.store.unconfirmed)
    metrics.INDEX_BACKLOG.set(behind := await index_store.backlog_size(pool))
    if not behind:
        return False
    async with transaction(pool) as connection:
        if not await index_store.take_turn(connection):
            return False
        ids = await index_store.take_backlog(connection, _BATCH)
        # A build that began a moment ago must get these points too.
        await index.store.builds.refresh()
        postponed: set[UUID] = set()
        for build in index.store.builds.in_use:
            postponed |= await align(connection, build, ids, index.inference)
        # To the back of the queue, so that a model that is down holds up no delete.
        await index_store.queue(connection, postponed)
    return postponed != ids


async def _queue_what_never_committed(pool: Pool, unconfirmed: set[UUID]) -> None:
    if not (ids := set(unconfirmed)):
        return
    if missing := await index_store.absent(pool, ids):
        await index_store.wait_for_writes(pool)
        await index_store.queue(pool, await index_store.absent(pool, missing))
    unconfirmed -= ids


async def align(connection: Connection, build: Build, ids: Collection[UUID], inference: Inference) -> set[UUID]:
    """Makes these points what Postgres says they are. Gives those that must wait for the model to come back."""
    if gone := await index_store.absent(connection, ids):
        await build.collection.delete(list(gone))
        # One of them may be a writer's whose row is yet to commit. If so, it is read below and put back.
        await index_store.wait_for_writes(connection)
    items = await index_store.items(connection, ids)
    allowed = {org for org in {item.org_id for item in items} if await within_budget(connection, build, org)}
    wanted = [item for item in items if item.org_id in allowed]
    if len(wanted) < len(items):
        await catalog.ask_for_check(connection, _BUDGET_LOOKED_AT_AGAIN)
    points = await _embedded(connection, build, wanted, inference) if wanted else []
    if points:
        await build.collection.upsert(points)
    # A vector that could not be renewed may be of words that were since taken out.
    if stale := {item.id for item in items} - {point.id for point in points}:
        await build.collection.delete(list(stale))
    return stale & {item.id for item in wanted}


async def _embedded(
    connection: Connection, build: Build, items: Sequence[index_store.Item], inference: Inference
) -> list[Point]:
    try:
        vectors, tokens = await build.embed([gist(item.role, item.text) for item in items], inference)
    except Unavailable as error:
        log.warning("embedding_postponed", points=len(items), cause=str(error))
        return []
    if build.entry.model.is_a_providers:
        spent: Counter[str] = Counter()
        for item, count in zip(items, tokens, strict=True):
            spent[item.org_id] += count
        await usage.record(connection, [_use(org_id, count) for org_id, count in spent.items()])
    return [Point(item.id, item.tenant, vector) for item, vector in zip(items, vectors, strict=True)]


def _use(org_id: str, tokens: int) -> TokensUsed:
    return TokensUsed(
        id=uuid4(),
        org_id=org_id,
        user_id=None,
        workspace_id=None,
        cause="index",
        at=datetime.now(UTC),
        embedding_tokens=tokens,
    )
