"""Explicit saves: by hand, by an assistant, by an integration, as a suggestion or from an import."""

from dataclasses import replace

from notewell.shared import audit, directory
from notewell.shared.audience import May, Reach, grant
from notewell.shared.errors import Code, Refused
from notewell.shared.events.findings import Candidate
from notewell.shared.events.pipeline import Restored, Save
from notewell.shared.memory import Group, Kind, Scope, Source, Status
from notewell.shared.situation import WorkspaceEntry, fenced
from notewell.writer import keeping, placement, store
from notewell.writer.desk import Job
from notewell.writer.titles import Title


def cleared_candidates(job: Job) -> list[Candidate]:
    findings = job.work.findings
    if not findings.candidates:
        raise Refused(Code.BLOCKED, f"This is never kept: {', '.join(findings.blocked) or 'nothing is left of it'}.")
    return findings.candidates


async def statements(job: Job, command: Save) -> list[keeping.Statement]:
    """Every statement of the save with its place. Refuses before anything is written."""
    workspace, org_id = WorkspaceEntry(), job.work.caller.org_id
    if command.workspace_id:
        workspace = await directory.entry(job.connection, WorkspaceEntry, org_id, "workspace", command.workspace_id)
    if fenced(job.received_at, workspace.deleted_at):
        raise Refused(Code.NOT_FOUND, "No such workspace.")
    placed = []
    for found in cleared_candidates(job):
        kind = command.kind or (Kind.COMMITMENT if command.due_at else found.kind)
        given = {"kind": kind, "due_at": command.due_at or found.due_at, "chats": command.chats}
        candidate = found.model_copy(update=given)
        place = placement.for_save(job.situation, command, candidate, workspace)
        suggests = command.source is Source.HAND and place.status is Status.WAITING
        source = Source.MEMBER if suggests else command.source
        placed.append(keeping.Statement(candidate, place, source, command.said_at or job.received_at))
    return placed


async def save(job: Job, command: Save) -> None:
    for statement in await statements(job, command):
        place = statement.place
        if command.restored:
            await _restore(job, statement, command.restored)
        else:
            await keeping.keep(job, statement)
        if place.scope is Scope.WORKSPACE and place.workspace_id:
            await directory.update(job.connection, place.org_id, "workspace", place.workspace_id, {})
        if place.scope is Scope.ORG and place.status is Status.KEPT:
            await audit.record(job.connection, job.work.caller, "org_memory.add")


async def _restore(job: Job, statement: keeping.Statement, restored: Restored) -> None:
    """A memory from our own export was judged once already, so it comes back as it was."""
    new = await keeping.drafted(job, statement)
    own = Reach((new.space,))
    same = "m.fingerprint = $6 AND (m.said_at = $7 OR (m.status = 'kept' AND $8 AND m.due_at IS NOT DISTINCT FROM $9))"
    is_kept = restored.status is Status.KEPT
    if known := await store.within(job.connection, own, same, new.fingerprint, new.said_at, is_kept, new.due_at):
        job.reason = "already_known"
        job.memory_ids.append(known[0].id)
        return
    vector = await job.vector_of(new.text)
    if await keeping.is_fenced(job, new, vector):
        return
    successors = await store.within(job.connection, own, "m.id = $6", restored.replaced_by)
    new = replace(
        new,
        status=new.status if is_kept else restored.status,
        ended_at=restored.ended_at,
        replaced_by=successors[0].id if successors else None,
        state=new.state and (restored.state or new.state),
        assignee_name=new.state and restored.owner,
    )
    title = Title(restored.group, restored.title, from_words=restored.group not in (Group.YOU, Group.PROJECTS))
    new = await keeping.insert(job, new, title, vector)
    await keeping.schedule(job, new, even_if_past=False)
    job.report("waiting" if new.status == Status.WAITING else "saved", new)


async def save_notes(job: Job) -> None:
    caller, chat, permitted = job.work.caller, job.work.chat, grant(job.situation)
    if chat is None or May.KEEP_NOTES not in permitted.may:
        raise Refused(Code.MEMORY_OFF, f"Memory is off here: {permitted.reason}.")
    await job.connection.execute(
        """INSERT INTO notes (org_id, chat_id, user_id, workspace_id, sharing, text) VALUES ($1, $2, $3, $4, $5, $6)
           ON CONFLICT (org_id, chat_id, user_id, sharing) DO UPDATE SET text = excluded.text""",
        *(caller.org_id, chat.id, caller.user_id, chat.workspace_id, job.situation.sharing),
        "\n".join(line.text for line in job.parcel.lines),
    )
