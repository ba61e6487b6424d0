"""Reads the exports of memory stores: mem0's and our own."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from pydantic import BaseModel, ValidationError

from notewell.gateway.importing.items import Exported, Found, Item, Skip, entries, moment_of, text_in
from notewell.shared.events.inbound import Statement
from notewell.shared.events.pipeline import Restored
from notewell.shared.fields import Id, Moment, Name, explain
from notewell.shared.memory import CommitmentState, Group, Kind, Scope, Status
from notewell.shared.transfer import LeftOut


def mem0(record: dict[str, Any], where: str) -> Found:
    if not isinstance(record["memory"], str):
        yield Skip(where, LeftOut.UNREADABLE, "Its memory is not text.")
    elif text_in(record, "role") == "assistant":
        yield Skip(where, LeftOut.INFERRED, "It is the assistant's words, not the person's.")
    else:
        said_at = moment_of(record.get("updated_at")) or moment_of(record.get("created_at"))
        yield from entries(where, record["memory"], said_at)


class _Subject(BaseModel):
    group: Group
    title: Name


class _Commitment(BaseModel):
    owner: Name | None = None
    owner_id: Id | None = None
    due_at: Moment | None = None
    state: CommitmentState


class _Reference(BaseModel):
    id: UUID


class _Memory(_Reference):
    """What is restored of an exported memory, held to the limits of any other input."""

    text: Statement
    kind: Kind
    scope: Scope
    status: Status
    subject: _Subject
    commitment: _Commitment | None = None
    owner_id: Id | None = None
    workspace_id: Id | None = None
    agent_id: Id | None = None
    project_id: Id | None = None
    said_at: Moment
    ended_at: Moment | None = None
    replaced_by_id: UUID | None = None
    would_replace: _Reference | None = None


def notewell(record: dict[str, Any], where: str) -> Found:
    try:
        memory = _Memory.model_validate(record)
    except ValidationError as error:
        # The library's own messages can quote a character of the input.
        faults = explain([{"loc": fault["loc"], "msg": "missing or not valid"} for fault in error.errors()])
        yield Skip(where, LeftOut.UNREADABLE, f"{faults}.")
        return
    commitment = memory.commitment or _Commitment(state=CommitmentState.OPEN)
    restored = Restored(
        **memory.model_dump(include={"status", "ended_at", "agent_id", "project_id"}),
        group=memory.subject.group,
        title=memory.subject.title.strip() or None,
        state=commitment.state,
        owner=commitment.owner,
        is_own=commitment.owner_id is not None and commitment.owner_id == memory.owner_id,
        workspace_id=memory.workspace_id if memory.scope is Scope.PERSONAL else None,
        replaced_by=memory.replaced_by_id,
        would_replace=memory.would_replace.id if memory.would_replace else None,
    )
    exported = Exported(id=memory.id, kind=memory.kind, due_at=commitment.due_at, restored=restored)
    yield Item(where=where, text=memory.text, said_at=memory.said_at, exported=exported)


def stages(links: Mapping[UUID, UUID]) -> dict[UUID, int]:
    """For each memory that points at another, how many have to be stored before it. A circle is cut anywhere."""
    found: dict[UUID, int] = {}
    for memory_id in links:
        path: dict[UUID, None] = {}
        while memory_id in links and memory_id not in found and memory_id not in path:
            path[memory_id] = None
            memory_id = links[memory_id]
        found |= {one: stage for stage, one in enumerate(reversed(path), start=found.get(memory_id, 0) + 1)}
    return found
