"""Follows another system's commitments, whose events may repeat or arrive in any order."""

from dataclasses import astuple, dataclass, replace
from datetime import datetime
from uuid import UUID

from notewell.shared.errors import Code, Refused
from notewell.shared.events.inbound import CommitmentChange
from notewell.shared.events.pipeline import Save
from notewell.shared.memory import CommitmentState, Kind, Scope, Source, Status
from notewell.writer import keeping, review, saving, store
from notewell.writer.desk import Job
from notewell.writer.supersede import Relation


@dataclass(frozen=True)
class Tracked:
    memory_id: UUID | None = None
    state: str = CommitmentState.OPEN
    due_at: datetime | None = None
    # When the latest reschedule happened; None while the due time is the original one.
    due_set_at: datetime | None = None


def after(tracked: Tracked, event: CommitmentChange, received_at: datetime) -> Tracked:
    """Closing is final, and a reschedule beats the original time, whichever arrives first."""
    at = event.at or received_at
    match event.type:
        case "commitment.made" if tracked.due_set_at is None and tracked.memory_id is None:
            return replace(tracked, due_at=event.due_at)
        case "commitment.rescheduled" if tracked.due_set_at is None or at >= tracked.due_set_at:
            return replace(tracked, due_at=event.due_at, due_set_at=at)
        case "commitment.done" if tracked.state == CommitmentState.OPEN:
            return replace(tracked, state=CommitmentState.DONE)
        case "commitment.cancelled" if tracked.state == CommitmentState.OPEN:
            return replace(tracked, state=CommitmentState.CANCELLED)
    return tracked


async def track(job: Job, event: CommitmentChange) -> None:
    connection = job.connection
    row = await connection.fetchrow(
        "SELECT memory_id, state, due_at, due_set_at FROM commitment_refs WHERE org_id = $1 AND ref = $2",
        event.org_id,
        event.ref,
    )
    before = Tracked(*row) if row else Tracked()
    tracked = after(before, event, job.received_at)
    if tracked.memory_id is None and event.type == "commitment.made":
        tracked = replace(tracked, memory_id=await _create(job, event, tracked))
    elif tracked.memory_id and (memory := await store.current_value_of(connection, tracked.memory_id)):
        if tracked.state != before.state:
            await review.apply_decision(job, "done" if tracked.state == CommitmentState.DONE else "cancel", memory)
        elif tracked.due_set_at != before.due_set_at or tracked.due_at != before.due_at:
            await review.move(job, memory, tracked.due_at)
    await connection.execute(
        """INSERT INTO commitment_refs VALUES ($1, $2, $3, $4, $5, $6)
           ON CONFLICT (org_id, ref) DO UPDATE SET (memory_id, state, due_at, due_set_at) = ($3, $4, $5, $6)""",
        *(event.org_id, event.ref, *astuple(tracked)),
    )


async def _create(job: Job, event: CommitmentChange, tracked: Tracked) -> UUID | None:
    """Its ref is its identity, so it is never merged with a commitment in the same words."""
    shared = event.workspace_id in job.situation.workspaces and job.situation.settings.workspace_memory
    scope, workspace_id = (Scope.WORKSPACE if shared else Scope.PERSONAL), event.workspace_id
    if workspace_id and workspace_id not in job.situation.workspaces:
        job.skip("not_a_workspace_member")
        return None
    save = Save(source=Source.INTEGRATION, kind=Kind.COMMITMENT, scope=scope, workspace_id=workspace_id)
    try:
        found = (await saving.statements(job, save))[0]
    except Refused as refusal:
        if refusal.code is Code.BLOCKED:
            raise
        job.skip(refusal.code)
        return None
    candidate = found.candidate.model_copy(update={"owner": None, "due_at": tracked.due_at})
    statement = replace(found, candidate=candidate, place=replace(found.place, status=Status.KEPT))
    new = replace(await keeping.drafted(job, statement), state=tracked.state)
    vector = await job.vector_of(new.text)
    if await keeping.is_fenced(job, new, vector):
        return None
    return (await keeping.add(job, new, statement, Relation("adds"), vector)).id
