"""Applies work in transactions: claim, effect, receipt and events together."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

import structlog

from notewell.shared import directory, metrics, postgres
from notewell.shared.audience import May, grant, space_of
from notewell.shared.bus.consumer import Delivery
from notewell.shared.caller import Caller, Via
from notewell.shared.errors import Code, Refused
from notewell.shared.events import pipeline
from notewell.shared.events.inbound import DirectoryEvent
from notewell.shared.events.pipeline import Learn, Parcel, Refusal, Work
from notewell.shared.ids import derived
from notewell.shared.inference import Inference
from notewell.shared.memory import Scope
from notewell.shared.models.tagger import Tagger
from notewell.shared.runtime import Runtime
from notewell.shared.situation import Situation, fenced
from notewell.shared.vectors.index import Index
from notewell.writer import archive, directory_events, erasure, learning, requests, review, saving, store, tracking
from notewell.writer.desk import Desk, Job, embedded
from notewell.writer.lanes import lanes
from notewell.writer.points import Points

log = structlog.get_logger()


def _org_lock(org_id: str) -> UUID:
    """Shared by all writes, and taken alone by a directory event, which therefore never lands in the middle of one."""
    return derived("org", org_id)


def _locks_for(work: Work, parcel: Parcel) -> Iterator[UUID]:
    caller, command = work.caller, work.command
    if caller.user_id:
        yield space_of(caller.org_id, Scope.PERSONAL, caller.user_id)
    if work.chat and work.chat.workspace_id and (work.findings.candidates or parcel.requests):
        yield space_of(caller.org_id, Scope.WORKSPACE, work.chat.workspace_id)
    if isinstance(command, pipeline.Save) and command.workspace_id:
        yield space_of(caller.org_id, Scope.WORKSPACE, command.workspace_id)
    if isinstance(command, pipeline.Save) and (command.scope is Scope.ORG or caller.user_id is None):
        yield space_of(caller.org_id, Scope.ORG)
    if isinstance(command, pipeline.Track):
        yield derived("ref", caller.org_id, command.event.ref)


def _texts(work: Work, parcel: Parcel) -> list[str]:
    """Those that will need a vector."""
    archived = archive.texts_to_embed(parcel.lines) if isinstance(work.command, Learn) else []
    return [*(candidate.text for candidate in work.findings.candidates), *archived]


def _memories_named(work: Work) -> list[UUID]:
    match work.command:
        case pipeline.Decide(memory_ids=ids):
            return ids
        case (
            pipeline.Edit(memory_id=one) | pipeline.Reschedule(memory_id=one) | pipeline.Delete(memory_id=UUID() as one)
        ):
            return [one]
    return []


@dataclass
class Writer:
    runtime: Runtime
    index: Index
    tagger: Tagger
    # For comparisons, which hold locks and so must not queue behind whole batches of other work.
    inference: Inference
    backlog_filled: asyncio.Event = field(default_factory=asyncio.Event)

    @asynccontextmanager
    async def _desk(self) -> AsyncIterator[Desk]:
        async with postgres.transaction(self.runtime.pool) as connection:
            desk = Desk(connection, self.index, self.tagger, self.inference, Points(self.index.store))
            yield desk
            await desk.close()
        if desk.events or desk.uses:
            self.runtime.outbox_filled.set()
        if desk.out_of_step:
            self.backlog_filled.set()

    async def handle_work(self, deliveries: Sequence[Delivery[Work]]) -> None:
        """One transaction spends most of its time waiting, so different people's work goes on side by side."""
        # All of them end first, so that a retry cannot overtake one that is still going.
        for fault in await asyncio.gather(*map(self._write, lanes(deliveries)), return_exceptions=True):
            if fault:
                raise fault

    async def _write(self, deliveries: Sequence[Delivery[Work]]) -> None:
        works = [delivery.event for delivery in deliveries]
        keys = [work.key for work in works]
        rows = await self.runtime.pool.fetch("SELECT key, body FROM parcels WHERE key = ANY($1)", keys)
        parcels = {work.key: Parcel() for work in works} | {row[0]: Parcel.model_validate(row[1]) for row in rows}
        funded = {org for org in {work.caller.org_id for work in works} if await self.index.may_embed_for(org)}
        texts = [text for work in works if work.caller.org_id in funded for text in _texts(work, parcels[work.key])]
        vectors = await embedded(self.index, texts)
        async with self._desk() as desk:
            desk.vectors = vectors
            await self._lock(desk, works, parcels)
            unclaimed = await store.claim(desk.connection, keys)
            if rows:
                await desk.connection.execute("DELETE FROM parcels WHERE key = ANY($1)", keys)
            situations = await directory.situations(desk.connection, [(work.caller, work.chat) for work in works])
            jobs = []
            for delivery, situation in zip(deliveries, situations, strict=True):
                work = delivery.event
                desk.announcements[work.key] = None
                if work.key in unclaimed:
                    unclaimed.remove(work.key)
                    received_at = _known_since(work) or delivery.received_at
                    jobs.append(Job(desk, work, situation, received_at, delivery.trace_id, parcels[work.key]))
            await _run(desk, jobs)
        for job in jobs:
            _observe(job)

    async def _lock(self, desk: Desk, works: Sequence[Work], parcels: dict[UUID, Parcel]) -> None:
        keys = [key for work in works for key in _locks_for(work, parcels[work.key])]
        if named := [memory_id for work in works for memory_id in _memories_named(work)]:
            keys += await store.spaces_of(desk.connection, named)
        await postgres.lock(desk.connection, keys, shared=map(_org_lock, {work.caller.org_id for work in works}))

    async def handle_directory(self, deliveries: Sequence[Delivery[DirectoryEvent]]) -> None:
        async with self._desk() as desk:
            await postgres.lock(desk.connection, [_org_lock(delivery.event.org_id) for delivery in deliveries])
            for delivery in deliveries:
                event = delivery.event
                desk.announcements.setdefault(event.key, None)
                if await store.claim(desk.connection, [event.key]):
                    caller = Caller(via=Via.ASSISTANT, org_id=event.org_id)
                    work = Work(key=event.key, caller=caller, command=pipeline.Inform())
                    job = Job(desk, work, Situation(caller), delivery.received_at, delivery.trace_id)
                    await directory_events.apply(job, event)
                    job.finish(keep_receipt=False)

    async def catch_up_quiet_chats(self) -> bool:
        quiet = await self.runtime.pool.fetch(
            """SELECT org_id, user_id, chat_id, max(work -> 'chat' ->> 'workspace_id') FROM held_turns GROUP BY 1, 2, 3
               HAVING max(at) < now() - make_interval(secs => $1) LIMIT 100""",
            self.runtime.config.quiet_chat_seconds,
        )
        for org_id, user_id, chat_id, workspace_id in quiet:
            async with self._desk() as desk:
                spaces = [space_of(org_id, Scope.PERSONAL, user_id), space_of(org_id, Scope.WORKSPACE, workspace_id)]
                await postgres.lock(desk.connection, spaces, shared=[_org_lock(org_id)])
                await learning.catch_up(desk, "(org_id, user_id, chat_id) = ($1, $2, $3)", org_id, user_id, chat_id)
        return bool(quiet)


def _known_since(work: Work) -> datetime | None:
    match work.command:
        case Learn(import_started_at=since) | pipeline.Save(known_since=since) if since:
            return since
    return work.received_at


def _is_fenced(job: Job) -> bool:
    s = job.situation
    return fenced(
        job.received_at, s.org.deleted_at, s.member.erased_at, s.workspace.deleted_at, s.known_chat.deleted_at
    )


async def _run(desk: Desk, jobs: Sequence[Job]) -> None:
    """Turns are archived together, but never after a later job that may have to scrub or withdraw them."""
    await _note_speakers(desk, [job for job in jobs if not _is_fenced(job)])
    for job in jobs:
        learning.look_ahead(job)
    to_archive: list[Job] = []
    outcomes: list[tuple[Job, Refusal | None]] = []
    withdrawn: set[tuple[str, str | None]] = set()
    for job in jobs:
        command, org_id = job.work.command, job.work.caller.org_id
        if _is_fenced(job) or (job.turn_id and (org_id, job.turn_id) in withdrawn):
            job.skip("removed_since")
            job.finish(keep_receipt=False)
            continue
        if not isinstance(command, Learn) or command.replaces or job.parcel.requests:
            await archive.add(desk, to_archive)
            to_archive = []
        if isinstance(command, Learn) and command.replaces:
            withdrawn.add((org_id, command.replaces))
        try:
            await _dispatch(job)
            outcomes.append((job, None))
        except Refused as refused:
            outcomes.append((job, Refusal(code=refused.code, detail=refused.detail)))
        if job.turn_id and not job.unarchivable and grant(job.situation).may & May.BE_ARCHIVED:
            to_archive.append(job)
    await archive.add(desk, to_archive)
    for job, refusal in outcomes:
        job.finish(refusal, keep_receipt=not isinstance(job.work.command, pipeline.Wipe))


async def _dispatch(job: Job) -> None:
    if job.situation.is_revoked:
        raise Refused(Code.UNAUTHENTICATED, "This token is no longer valid.")
    match command := job.work.command:
        case Learn():
            await learning.learn(job, command)
        case pipeline.Save():
            await saving.save(job, command)
        case pipeline.SaveNotes():
            await saving.save_notes(job)
        case pipeline.Edit():
            await review.edit(job, command)
        case pipeline.Decide():
            await review.decide(job, command)
        case pipeline.Reschedule():
            await review.reschedule(job, command)
        case pipeline.Track():
            await tracking.track(job, command.event)
        case pipeline.Delete():
            await learning.catch_up_person(job)
            await review.delete(job, command)
        case pipeline.Mention():
            await learning.catch_up_person(job)
            for request in job.parcel.requests:
                await requests.carry_out(job, request)
        case pipeline.Wipe() if user_id := job.work.caller.user_id:
            await (erasure.erase if command.erase else erasure.reset)(job, user_id)


async def _note_speakers(desk: Desk, jobs: Sequence[Job]) -> None:
    """People come into being on first mention, and the platform vouches for the workspace that it names."""
    changes: dict[tuple[str, str], dict[str, Any]] = {}
    for job in jobs:
        turn, chat, member = job.work.command, job.work.chat, job.situation.member
        if isinstance(turn, Learn) and turn.speaker and chat:
            told = turn.speaker.model_dump(exclude_none=True, exclude={"id"})
            news = {name: value for name, value in told.items() if getattr(member, name) != value}
            change = changes.setdefault((job.work.caller.org_id, turn.speaker.id), {})
            change |= news
            if chat.workspace_id and chat.workspace_id not in member.workspaces and grant(job.situation).may:
                change.setdefault("workspaces", {})[chat.workspace_id] = "member"
    for (org_id, user_id), change in changes.items():
        if change:
            await directory.update(desk.connection, org_id, "member", user_id, change)


def _observe(job: Job) -> None:
    for category in job.work.findings.blocked:
        metrics.BLOCKED.labels(category).inc()
    if job.turn_id and job.work.received_at and (result := job.desk.announcements[job.work.key]):
        metrics.OUTCOMES.labels(result.receipt.outcome).inc()
        metrics.TURN_TO_RECEIPT.observe(time.time() - job.work.received_at.timestamp())
        log.debug("turn_done", trace=job.trace_id, outcome=result.receipt.outcome)
