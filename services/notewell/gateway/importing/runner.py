"""Feeds running imports to the pipeline, a batch of each in turn. Any replica can carry on any import."""

from collections.abc import Sequence
from uuid import UUID

from notewell.gateway.call import Gateway
from notewell.gateway.importing import store
from notewell.gateway.importing.report import note_result
from notewell.gateway.importing.store import Queued, Running
from notewell.gateway.importing.work import BATCH_ITEMS, batch_of, restoring_key, turn_id_of, why_stopped, work_for
from notewell.shared import directory, receipts
from notewell.shared.postgres import Pool
from notewell.shared.tracing import new_trace_id
from notewell.shared.transfer import ImportReport, LeftOut


async def advance(gateway: Gateway) -> bool:
    pool = gateway.runtime.pool
    if (running := await store.lease_next(pool)) is None:
        return False
    stopped = why_stopped(await directory.situation(pool, running.caller, None), running.started_at)
    if stopped or not (waiting := await store.next_items(pool, running.id, BATCH_ITEMS)):
        await store.finish(pool, running.id, stopped)
    else:
        await store.settle(pool, running.id, await _judged(gateway, running, batch_of(waiting)))
    return True


async def _judged(gateway: Gateway, running: Running, batch: Sequence[Queued]) -> list[tuple[Queued, ImportReport]]:
    """Leaves out what is still pending, which is then sent again under the same key."""
    pool = gateway.runtime.pool
    stored_ids = await _stored_ids(pool, running, batch)
    works = {queued.position: work_for(running, queued, stored_ids) for queued in batch}
    judged = []
    for queued in await _learned_before(pool, running, batch, {at: work.key for at, work in works.items()}):
        judged.append((queued, ImportReport(left_out={LeftOut.ALREADY_KNOWN: 1})))
        del works[queued.position]
    results = await gateway.door.submit(list(works.values()), new_trace_id()) if works else []
    for queued, result in zip((queued for queued in batch if queued.position in works), results, strict=True):
        if result.receipt.outcome != "pending":
            note_result(report := ImportReport(), queued.item.where, result)
            judged.append((queued, report))
    return judged


async def _learned_before(pool: Pool, running: Running, batch: Sequence[Queued], keys: dict[int, UUID]) -> list[Queued]:
    """Messages that an earlier import learned from. Judged again among later memories, they could come out anew."""
    messages = [(queued, turn_id_of(running, queued)) for queued in batch if queued.item.chat]
    if not messages or not (cited := await store.turns_with_evidence(pool, running.caller, [t for _, t in messages])):
        return []
    # Those that this import sent before a restart have their own results.
    sent = await receipts.settled(pool, list(keys.values()))
    return [queued for queued, turn_id in messages if turn_id in cited and keys[queued.position] not in sent]


async def _stored_ids(pool: Pool, running: Running, batch: Sequence[Queued]) -> dict[UUID | None, UUID]:
    targets = [one.points_at for queued in batch if (one := queued.item.exported) and one.points_at]
    keys = {restoring_key(running, target): target for target in targets}
    found = await receipts.load(pool, list(keys)) if keys else {}
    return {keys[key]: one.result.memory_ids[0] for key, one in found.items() if one.result.memory_ids}
