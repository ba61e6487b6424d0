"""Stores one cleared statement: as a new memory, a new value, or more evidence."""

from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from notewell.shared import directory
from notewell.shared.audience import May, Reach, grant, reach
from notewell.shared.events.findings import Candidate
from notewell.shared.events.pipeline import Learn, Save
from notewell.shared.ids import derived
from notewell.shared.memory import CommitmentState, Evidence, Kind, Scope, Source, Status
from notewell.shared.situation import MemberEntry, fenced
from notewell.shared.text.hashing import fingerprint, term_keys
from notewell.shared.text.words import terms
from notewell.shared.vectors.base import Vector
from notewell.writer import fences, neighbours, store, subjects, titles
from notewell.writer.desk import Job
from notewell.writer.owners import due_for_owner, member_named
from notewell.writer.placement import Place
from notewell.writer.stored import Stored
from notewell.writer.supersede import REFUSED, RELATED, Compared, Relation, comparable, relate

_NEIGHBOURS = 3


@dataclass(frozen=True)
class Statement:
    candidate: Candidate
    place: Place
    source: Source
    said_at: datetime


async def drafted(job: Job, statement: Statement) -> Stored:
    """The row that the statement would become, as yet without its subject."""
    candidate, place, situation = statement.candidate, statement.place, job.situation
    is_commitment = candidate.kind is Kind.COMMITMENT
    assignee_id, assignee_name = await _assignee(job, statement) if is_commitment else (None, None)
    memory_id = derived("memory", job.work.key, place.space, candidate.text)
    return Stored(
        id=memory_id,
        org_id=place.org_id,
        scope=place.scope,
        space=place.space,
        owner_id=place.owner_id,
        workspace_id=place.workspace_id,
        narrowed_to=place.narrowed_to,
        project_id=place.project_id,
        reviewable=situation.settings.admin_review,
        text=candidate.text,
        fingerprint=fingerprint(place.space, candidate.text),
        terms=term_keys(place.space, terms(candidate.text)),
        kind=candidate.kind,
        about=candidate.about,
        status=place.status,
        subject_id=memory_id,
        own_title="",
        source=statement.source,
        author_id=situation.caller.user_id,
        by_agent=candidate.by_agent,
        chats=candidate.chats,
        said_at=statement.said_at,
        last_said_at=statement.said_at,
        state=CommitmentState.OPEN if is_commitment else None,
        due_at=await _due_time(job, candidate, assignee_id) if is_commitment else None,
        assignee_id=assignee_id,
        assignee_name=assignee_name,
    )


async def _assignee(job: Job, statement: Statement) -> tuple[str | None, str | None]:
    """The owner's id and name. With no id, the reminder goes to whoever said it."""
    name, place, command = statement.candidate.owner, statement.place, job.work.command
    if name is None:
        speaker = command.speaker if isinstance(command, Learn) else None
        return job.work.caller.user_id, (speaker and speaker.name) or job.situation.member.name
    if place.scope is not Scope.WORKSPACE or place.workspace_id is None:
        return None, name
    return member_named(name, await directory.members_of(job.connection, place.org_id, place.workspace_id)), name


async def _due_time(job: Job, candidate: Candidate, assignee_id: str | None) -> datetime | None:
    was_given = isinstance(job.work.command, Save) and job.work.command.due_at
    if was_given or not (candidate.due_at and candidate.owner and assignee_id):
        return candidate.due_at
    owner = await directory.entry(job.connection, MemberEntry, job.work.caller.org_id, "member", assignee_id)
    return due_for_owner(candidate.due_at, candidate.text, ZoneInfo(owner.timezone or job.situation.settings.timezone))


async def is_fenced(job: Job, new: Stored, vector: Vector | None) -> bool:
    was_reset = new.scope == Scope.PERSONAL and fenced(job.received_at, job.situation.member.reset_at)
    if not was_reset and not await fences.stops(job, new, vector):
        return False
    job.reason = "removed_since"
    job.unarchivable |= not was_reset
    return True


async def keep(job: Job, statement: Statement) -> None:
    new = await drafted(job, statement)
    vector = await job.vector_of(new.text)
    if await is_fenced(job, new, vector):
        return
    relation = relate(new, await _compared(job, new, vector))
    if relation.kind == "refused":
        job.reason = "refused_before" if relation.others[0].status in REFUSED else "already_known"
        job.memory_ids.append(relation.others[0].id)
    elif relation.kind == "repeats":
        await _said_again(job, relation.others[0], statement)
    elif relation.kind == "outdated" and new.status == Status.WAITING:
        # As history it would be readable, and could become current again, without ever being approved.
        job.reason = "newer_value_known"
        job.memory_ids.append(relation.others[0].id)
    else:
        await add(job, new, statement, relation, vector)


async def _compared(job: Job, new: Stored, vector: Vector | None) -> list[Compared]:
    # An agent's words are held against all that it was given, not only the space that they would go to.
    given = reach(job.situation).spaces if new.by_agent else ()
    among = Reach(
        tuple({new.space, *given}),
        viewer_id=new.author_id,
        curates_org=new.source == Source.SUGGESTED or job.situation.curates_org,
    )
    near, cosines = await neighbours.nearest(
        job, among, new.text, vector, wanted=lambda stored: comparable(new, stored), limit=_NEIGHBOURS, floor=RELATED
    )
    if same := [Compared(stored, 1, 0) for stored in near if stored.fingerprint == new.fingerprint]:
        return same
    refused = [stored for stored in near if stored.status in REFUSED]
    pairs = [(stored.text, new.text) for stored in near] + [(new.text, stored.text) for stored in refused]
    verdicts = await job.desk.compare(pairs, "statement")
    # A refused statement is also back when the new one says it with more detail.
    within_new = {stored.id: verdict.repeats for stored, verdict in zip(refused, verdicts[len(near) :], strict=True)}
    return [
        Compared(
            stored, max(verdict.repeats, within_new.get(stored.id, 0)), verdict.replaces, cosines.get(stored.id, 1)
        )
        for stored, verdict in zip(near, verdicts, strict=False)
    ]


async def _said_again(job: Job, stored: Stored, statement: Statement) -> None:
    job.memory_ids.append(stored.id)
    job.reason = "waiting_for_approval" if stored.status == Status.WAITING else "already_known"
    await store.note_said_again(job.connection, stored.id, statement.said_at)
    await _cite(job, stored, statement)
    if stored.status == Status.WAITING and statement.source is Source.HAND and statement.place.status is Status.KEPT:
        await approve(job, stored)


async def add(job: Job, new: Stored, statement: Statement, relation: Relation, vector: Vector | None) -> Stored:
    others = relation.others
    if relation.kind == "outdated":
        new = replace(new, status=Status.SUPERSEDED, replaced_by=others[0].id, ended_at=others[0].said_at)
    elif others and new.status == Status.WAITING:
        new = replace(new, would_replace=others[0].id)
    project = new.project_id and _project_name(job, new.project_id)
    title = titles.proposed(statement.candidate, statement.place.scope, project)
    new = await insert(job, new, title, vector)
    await _cite(job, new, statement)
    if new.status == Status.KEPT:
        # New words for the same due time take over its reminder, if that has not fired yet.
        same_time = [stored.id for stored in others if new.due_at and stored.due_at == new.due_at]
        is_owed = await store.has_reminder(job.connection, same_time) if same_time else job.is_news
        for stored in others:
            await supersede(job, stored, new)
        await schedule(job, new, even_if_past=is_owed)
    if new.status == Status.SUPERSEDED:
        job.reason = "newer_value_known"
        job.memory_ids.append(new.id)
    else:
        job.report("waiting" if new.status == Status.WAITING else "updated" if others else "saved", new)
    return new


def _project_name(job: Job, project_id: str) -> str:
    chat = job.situation.chat
    return job.situation.project.name or (chat and chat.project and chat.project.name) or project_id


async def insert(job: Job, new: Stored, title: titles.Title, vector: Vector | None) -> Stored:
    new = await subjects.file_under(job.connection, new, title)
    await store.insert(job.connection, new)
    job.desk.add_point(new.id, new.space, vector)
    return new


async def supersede(job: Job, old: Stored, new: Stored) -> None:
    ended_at = max(new.said_at, old.said_at)
    await store.update(job.connection, old, status=Status.SUPERSEDED, replaced_by=new.id, ended_at=ended_at)


async def approve(job: Job, memory: Stored) -> None:
    """Keeps a waiting or dropped memory, and supersedes what it was to replace."""
    old = await store.current_value_of(job.connection, memory.would_replace) if memory.would_replace else None
    memory = await store.update(job.connection, memory, status=Status.KEPT, ended_at=None, would_replace=None)
    if old:
        await supersede(job, old, memory)
    await schedule(job, memory, even_if_past=False)
    job.report("updated" if old else "saved", memory)


async def schedule(job: Job, memory: Stored, *, even_if_past: bool) -> None:
    is_open = memory.status == Status.KEPT and memory.state == CommitmentState.OPEN
    if is_open and memory.due_at and (even_if_past or memory.due_at > job.desk.now):
        await store.set_reminder(job.connection, memory.id, derived("reminder", memory.id, job.work.key), memory.due_at)


async def _cite(job: Job, memory: Stored, statement: Statement) -> None:
    if job.turn_id is None or job.work.chat is None:
        return
    evidence = Evidence(
        turn_id=job.turn_id,
        chat_id=job.work.chat.id,
        speaker_id=job.work.caller.user_id,
        quote=statement.candidate.quote or None,
        said_at=statement.said_at,
    )
    await store.add_evidence(job.connection, memory, evidence, May.LEARN_WORKSPACE in grant(job.situation).may)
