"""What people do to stored memories: keep, drop, restore, retract, close, move, edit and delete."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from uuid import UUID

from notewell.shared import audit
from notewell.shared.audience import reach, review_reach
from notewell.shared.caller import DELETES_UNDER_REVIEW
from notewell.shared.errors import Code, Refused
from notewell.shared.events.findings import Candidate
from notewell.shared.events.pipeline import Decide, Decision, Delete, Edit, Reschedule
from notewell.shared.memory import CommitmentState, Kind, Scope, Source, Status
from notewell.writer import keeping, permissions, removal, store
from notewell.writer.desk import Job
from notewell.writer.placement import Place
from notewell.writer.saving import cleared_candidates
from notewell.writer.stored import Stored
from notewell.writer.supersede import Relation

_NOT_FOUND = "No such memory."


async def _visible(job: Job, ids: Sequence[UUID]) -> list[Stored]:
    found = await store.within(job.connection, reach(job.situation), "m.id = ANY($6) ORDER BY m.seq", ids)
    if len(found) < len(set(ids)):
        raise Refused(Code.NOT_FOUND, _NOT_FOUND)
    return found


async def _audit_if_org(job: Job, action: str, memories: Sequence[Stored]) -> None:
    if any(memory.scope == Scope.ORG for memory in memories):
        await audit.record(job.connection, job.work.caller, f"org_memory.{action}")


async def decide(job: Job, command: Decide) -> None:
    """All of the memories, or none."""
    memories = await _visible(job, command.memory_ids)
    for memory in memories:
        permissions.check_decision(job.situation, command.decision, memory)
    for memory in memories:
        job.memory_ids.append(memory.id)
        await apply_decision(job, command.decision, memory)
    await _audit_if_org(job, command.decision, memories)


async def apply_decision(job: Job, decision: Decision, memory: Stored) -> None:
    connection, now = job.connection, job.desk.now
    # Only a memory that was once kept has an end, which is how a restore knows where it came from.
    was_kept = memory.ended_at is not None
    match decision, memory.status:
        case ("keep", Status.WAITING | Status.DROPPED):
            await keeping.approve(job, memory)
        case ("restore", Status.DROPPED) if was_kept:
            await keeping.approve(job, memory)
        case ("restore", Status.DROPPED):
            job.report("waiting", await store.update(connection, memory, status=Status.WAITING))
        case ("drop", Status.WAITING | Status.KEPT) | ("retract", Status.KEPT):
            status = Status.DROPPED if decision == "drop" else Status.RETRACTED
            await store.update(
                connection, memory, status=status, ended_at=now if memory.status == Status.KEPT else None
            )
            job.report("removed", memory)
        case ("done" | "cancel", Status.KEPT):
            state = CommitmentState.DONE if decision == "done" else CommitmentState.CANCELLED
            if memory.state != state:
                job.report("closed", await store.update(connection, memory, state=state))


async def reschedule(job: Job, command: Reschedule) -> None:
    [memory] = await _visible(job, [command.memory_id])
    permissions.check_reschedule(job.situation, memory)
    await move(job, memory, command.due_at)


async def move(job: Job, memory: Stored, due_at: datetime | None) -> None:
    job.memory_ids.append(memory.id)
    if due_at != memory.due_at:
        memory = await store.update(job.connection, memory, due_at=due_at)
        await store.clear_reminder(job.connection, memory.id)
        await keeping.schedule(job, memory, even_if_past=job.is_news)
        job.report("updated", memory)


async def edit(job: Job, command: Edit) -> None:
    """The new words supersede the old, so that the history shows both."""
    [old] = await _visible(job, [command.memory_id])
    permissions.check_change(job.situation, old)
    if old.status != Status.KEPT:
        raise Refused(Code.CONFLICT, "Only a kept memory can be edited.")
    candidate: Candidate = cleared_candidates(job)[0].model_copy(update={"kind": Kind(old.kind)})
    place = Place(
        old.org_id, Scope(old.scope), Status.KEPT, old.owner_id, old.workspace_id, old.narrowed_to, old.project_id
    )
    statement = keeping.Statement(candidate, place, Source.HAND, max(job.received_at, old.last_said_at))
    new = replace(
        await keeping.drafted(job, statement),
        state=old.state,
        due_at=old.due_at,
        assignee_id=old.assignee_id,
        assignee_name=old.assignee_name,
    )
    await keeping.add(job, new, statement, Relation("replaces", (old,)), await job.vector_of(new.text))
    await _audit_if_org(job, "edit", [old])


async def delete(job: Job, command: Delete) -> None:
    named, ids = "(m.id = $6 OR m.subject_id = $7)", (command.memory_id, command.subject_id)
    if memories := await store.within(job.connection, reach(job.situation), named, *ids):
        for memory in memories:
            permissions.check_change(job.situation, memory)
        await _audit_if_org(job, "delete", memories)
        await removal.forget(job, await store.with_history(job.connection, [m.id for m in memories]), job.received_at)
    else:
        await _delete_under_review(job, command.memory_id)


async def _delete_under_review(job: Job, memory_id: UUID | None) -> None:
    connection, caller = job.connection, job.work.caller
    owner_id = await connection.fetchval("SELECT owner_id FROM memories WHERE id = $1", memory_id)
    found = await store.within(connection, review_reach(job.situation, owner_id or ""), "m.id = $6", memory_id)
    if not found:
        raise Refused(Code.NOT_FOUND, _NOT_FOUND)
    if DELETES_UNDER_REVIEW not in caller.permissions:
        raise Refused(Code.NOT_ALLOWED, f"Deleting under review takes the {DELETES_UNDER_REVIEW} permission.")
    await audit.record(connection, caller, "review.delete", owner_id)
    line = await store.with_history(connection, [found[0].id])
    await removal.forget(job, [memory for memory in line if memory.reviewable], job.received_at)
