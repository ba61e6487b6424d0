"""A memory, as callers see it."""

from datetime import datetime
from enum import StrEnum
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

SHORTEST_MEMORY, LONGEST_MEMORY = 3, 500


class Kind(StrEnum):
    FACT = "fact"
    PREFERENCE = "preference"
    RULE = "rule"
    DECISION = "decision"
    ADVICE = "advice"
    COMMITMENT = "commitment"
    ENTITY = "entity"
    OTHER = "other"


class Scope(StrEnum):
    PERSONAL = "personal"
    WORKSPACE = "workspace"
    ORG = "org"


class Status(StrEnum):
    WAITING = "waiting"
    KEPT = "kept"
    DROPPED = "dropped"
    SUPERSEDED = "superseded"
    RETRACTED = "retracted"


class Group(StrEnum):
    YOU = "you"
    TOPICS = "topics"
    AREAS = "areas"
    PEOPLE = "people"
    PROJECTS = "projects"


class Source(StrEnum):
    CHAT = "chat"
    WORKFLOW = "workflow"
    ASSISTANT = "assistant"
    SUGGESTED = "suggested"
    MEMBER = "member"
    HAND = "hand"
    IMPORT = "import"
    INTEGRATION = "integration"


class Category(StrEnum):
    """What is never kept."""

    HEALTH = "health"
    FINANCE = "finance"
    SECRET = "secret"
    ID = "id"
    IDENTITY = "identity"
    INTIMATE = "intimate"
    ORG_TERM = "org_term"


class CommitmentState(StrEnum):
    OPEN = "open"
    DONE = "done"
    CANCELLED = "cancelled"


class SubjectName(BaseModel):
    id: UUID
    group: Group
    title: str


class Origin(BaseModel):
    source: Source
    author_id: str | None = None
    by_agent: bool = False
    chats: int | None = Field(None, description="For a suggestion, how many chats it came from.")


class Evidence(BaseModel):
    turn_id: str
    chat_id: str
    speaker_id: str | None
    quote: str | None
    said_at: datetime


class Commitment(BaseModel):
    owner: str | None
    owner_id: str | None
    due_at: datetime | None
    state: CommitmentState
    overdue: bool


class Replaced(BaseModel):
    id: UUID
    text: str


class Memory(BaseModel):
    id: UUID
    text: str
    kind: Kind
    scope: Scope
    status: Status
    subject: SubjectName
    commitment: Commitment | None
    origin: Origin
    evidence: list[Evidence] = Field([], description="The latest five, from chats that the caller can see.")
    owner_id: str | None = None
    workspace_id: str | None = None
    agent_id: str | None = None
    project_id: str | None = None
    said_at: datetime
    ended_at: datetime | None = Field(None, description="When it stopped being true.")
    updated_at: datetime
    replaced_by_id: UUID | None = None
    would_replace: Replaced | None = Field(None, description="For a waiting memory, what keeping it supersedes.")


StepType = Literal["saved", "updated", "removed", "waiting", "closed", "recalled", "searched", "read"]


class Step(BaseModel):
    """A line for the chat to show."""

    type: StepType
    label: str
    memory_id: UUID | None = None


class Usage(BaseModel):
    model_input_tokens: int = 0
    model_output_tokens: int = 0
    embedding_tokens: int = 0


Outcome = Literal["changed", "nothing", "skipped", "pending", "failed"]


class Receipt(BaseModel):
    turn_id: str
    outcome: Outcome
    steps: list[Step] = []
    blocked: list[Category] = []
    reason: str | None = None
    usage: Usage = Usage()


class SavedMemory(Memory):
    steps: list[Step] = Field(description="Empty when it was already known.")
    blocked: list[str] = Field(description="The categories of any part that was left out.")
