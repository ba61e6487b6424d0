"""Explicit saves: by hand, by an assistant, by an integration, as a suggestion or from an import."""

from dataclasses import replace
from uuid import UUID

from notewell.shared import audit, directory
from notewell.shared.audience import May, grant, to_agent, to_workspace
from notewell.shared.errors import Code, Refused
from notewell.shared.events.findings import Candidate
from notewell.shared.events.pipeline import Restored, Save
from notewell.shared.memory import Group, Kind, Scope, Source, Status
from notewell.shared.situation import WorkspaceEntry, fenced
from notewell.writer import keeping, placement, store, subjects, titles
from notewell.writer.desk import Job
from notewell.writer.stored import Stored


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
        due_at = command.due_at if command.restored else command.due_at or found.due_at
        given = {"kind": kind, "due_at": due_at, "chats": command.chats}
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
    new = _as_it_was(await keeping.drafted(job, statement), restored)
    if known := await _copies_of(job, new, is_current=restored.status is Status.KEPT):
        job.reason = "already_known"
        job.memory_ids.append(known[0].id)
        return
    vector = await job.vector_of(new.text)
    if await keeping.is_fenced(job, new, vector):
        return
    new = replace(
        new,
        replaced_by=await _if_still_stored(job, new.space, restored.replaced_by),
        would_replace=await _if_still_stored(job, new.space, restored.would_replace),
    )
    new = await _filed(job, new, statement.candidate, restored)
    await store.insert(job.connection, new)
    job.desk.add_point(new.id, new.space, vector)
    await keeping.schedule(job, new, even_if_past=False)
    job.report("waiting" if new.status == Status.WAITING else "saved", new)


def _as_it_was(new: Stored, restored: Restored) -> Stored:
    """For the same agent, workspace or project, and waiting where an import needs approval."""
    narrowed_to = to_workspace(restored.workspace_id) if restored.workspace_id else ""
    return replace(
        new,
        status=new.status if restored.status is Status.KEPT else restored.status,
        narrowed_to=to_agent(restored.agent_id) if restored.agent_id else narrowed_to,
        workspace_id=restored.workspace_id,
        project_id=restored.project_id,
        ended_at=restored.ended_at,
        state=new.state and (restored.state or new.state),
        assignee_id=new.owner_id if new.state and restored.is_own else None,
        assignee_name=new.state and restored.owner,
    )


async def _copies_of(job: Job, new: Stored, *, is_current: bool) -> list[Stored]:
    """The memory itself, whatever has become of it since, or the same statement kept from another time."""
    same_words = await store.where(job.connection, "m.fingerprint = $1", new.fingerprint)
    # An export does not tell a memory from a chat with no agent or workspace from one for all chats.
    narrowings = [new.narrowed_to] if new.narrowed_to else ["", to_agent(None), to_workspace(None)]
    return [
        stored
        for stored in same_words
        if stored.narrowed_to in narrowings
        and stored.project_id == new.project_id
        and (
            stored.said_at == new.said_at
            or (is_current and (stored.status, stored.state, stored.due_at) == (Status.KEPT, new.state, new.due_at))
        )
    ]


async def _if_still_stored(job: Job, space: UUID, memory_id: UUID | None) -> UUID | None:
    is_stored = memory_id and await store.where(job.connection, "m.id = $1 AND m.space = $2", memory_id, space)
    return memory_id if is_stored else None


async def _filed(job: Job, new: Stored, candidate: Candidate, restored: Restored) -> Stored:
    """Under the subject that it had, not one that it happens to mention."""
    title = own = titles.proposed(candidate, Scope.PERSONAL, restored.project_id)
    if restored.title:
        is_fixed = restored.group in (Group.YOU, Group.PROJECTS) or restored.title in ("General", "Commitments")
        title = titles.Title(restored.group, restored.title, from_words=not is_fixed)
    filed = await subjects.file_under(job.connection, replace(new, terms=[]), title)
    # Should the memory that named the subject be deleted, this one must not keep that name alive.
    own_title = filed.title if filed.title.casefold() in new.text.casefold() else own.text
    return replace(filed, terms=new.terms, own_title=own_title)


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
