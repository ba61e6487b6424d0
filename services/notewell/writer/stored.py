"""A memory as the writer sees it."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from uuid import UUID


@dataclass(frozen=True, slots=True)
class Stored:
    id: UUID
    org_id: str
    scope: str
    space: UUID
    owner_id: str | None
    workspace_id: str | None
    narrowed_to: str
    project_id: str | None
    reviewable: bool
    text: str
    fingerprint: UUID
    terms: list[int]
    kind: str
    about: str
    status: str
    subject_id: UUID
    own_title: str
    source: str
    author_id: str | None
    by_agent: bool
    chats: int | None
    said_at: datetime
    last_said_at: datetime
    ended_at: datetime | None = None
    replaced_by: UUID | None = None
    would_replace: UUID | None = None
    state: str | None = None
    due_at: datetime | None = None
    assignee_id: str | None = None
    assignee_name: str | None = None
    # Its subject's. Not columns of the memory.
    title: str = field(default="", kw_only=True)
    grouping: str = field(default="", kw_only=True)


COLUMNS = tuple(column.name for column in fields(Stored) if not column.kw_only)
