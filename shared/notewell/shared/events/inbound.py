"""What the platform sends, over Kafka or HTTP."""

from enum import StrEnum
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from notewell.shared.fields import Id, Moment, Name, Text, Zone, storable
from notewell.shared.ids import derived, turn_key
from notewell.shared.memory import LONGEST_MEMORY, SHORTEST_MEMORY

LONGEST_TURN = 400_000
MOST_MESSAGES = 1000


def _trimmed(value: object) -> object:
    return value.strip() if isinstance(value := storable(value), str) else value


Statement = Annotated[str, Field(min_length=SHORTEST_MEMORY, max_length=LONGEST_MEMORY), BeforeValidator(_trimmed)]
Role = Literal["member", "admin"]
WorkspaceRole = Literal["member", "owner"]
Consent = Literal["allow", "ask"]


class Visibility(StrEnum):
    PRIVATE = "private"
    SHARED = "shared"
    WORKSPACE = "workspace"
    PUBLIC = "public"


class Surface(StrEnum):
    CHAT = "chat"
    WORKFLOW = "workflow"
    DEPLOYMENT = "deployment"
    API = "api"
    PLAYGROUND = "playground"
    SPECIAL = "special"


class ProjectMode(StrEnum):
    DEFAULT = "default"
    PROJECT_ONLY = "project_only"
    SHARED = "shared"


class Project(BaseModel):
    id: Id
    mode: ProjectMode | None = Field(None, description="`default` unless the directory says otherwise.")
    name: Name | None = None


class Chat(BaseModel):
    """Where something is said. Visibility has no default, since a guess could leak."""

    id: Id
    visibility: Visibility
    surface: Surface = Surface.CHAT
    project: Project | None = None
    title: Name | None = None
    agent_id: Id | None = None
    workspace_id: Id | None = None
    branched_from_other: bool = False


class Person(BaseModel):
    id: Id
    name: Name | None = None
    timezone: Zone | None = None


class Part(BaseModel):
    type: Name = "text"
    text: Text | None = None


class Message(BaseModel):
    role: Name
    content: Text | Annotated[list[Part | Text], Field(max_length=MOST_MESSAGES)] | None = None
    name: Name | None = None

    @property
    def text(self) -> str:
        """What was typed. Images, files and tool results are left out."""
        if not isinstance(self.content, list):
            return self.content or ""
        parts = (Part(text=part) if isinstance(part, str) else part for part in self.content)
        return "\n".join(p.text for p in parts if p.text and p.type in ("text", "input_text", "output_text"))


class Turn(BaseModel):
    id: Id = Field(description="Unique in the organization. Sending it again changes nothing.")
    org_id: Id
    user: Person | None = Field(description="Null when anonymous.")
    chat: Chat
    at: Moment | None = Field(None, description="The platform's clock. Defaults to when the turn is received.")
    messages: list[Message] = Field(min_length=1, max_length=MOST_MESSAGES)
    earlier: list[Message] = Field([], max_length=MOST_MESSAGES, description="Context, never learned from.")
    replaces: Id | None = Field(None, description="The id of the turn that this one edits or regenerates.")

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        size = sum(len(message.text) for message in (*self.messages, *self.earlier))
        if size > LONGEST_TURN:
            raise ValueError(f"the turn holds {size:,} characters and the limit is {LONGEST_TURN:,}")
        return self

    @property
    def key(self) -> UUID:
        return turn_key(self.org_id, self.id)

    @property
    def user_id(self) -> str | None:
        return self.user.id if self.user else None


class MemberChange(Person):
    email: Name | None = None
    role: Literal["member", "admin", "owner"] | None = Field(
        None, description="In the organization (member, admin), or in the workspace that is named (member, owner)."
    )


class WorkspaceChange(BaseModel):
    id: Id
    name: Name | None = None
    enabled: bool | None = None


class AgentChange(BaseModel):
    id: Id
    name: Name | None = None
    memory: bool | None = None
    save: Consent | None = None
    search: Consent | None = None


class ChatChange(BaseModel):
    """Fields that are left out stay as they were."""

    id: Id
    visibility: Visibility | None = None
    project: Project | None = None
    title: Name | None = None


class TurnName(BaseModel):
    id: Id


class DirectoryEvent(BaseModel):
    id: Id
    org_id: Id
    type: Literal[
        "member.updated",
        "member.deleted",
        "workspace.updated",
        "workspace.member_added",
        "workspace.member_removed",
        "workspace.deleted",
        "project.updated",
        "agent.updated",
        "chat.updated",
        "chat.deleted",
        "turn.deleted",
        "org.deleted",
    ]
    member: MemberChange | None = None
    workspace: WorkspaceChange | None = None
    project: Project | None = None
    agent: AgentChange | None = None
    chat: ChatChange | None = None
    turn: TurnName | None = None

    @model_validator(mode="after")
    def _names_its_subject(self) -> Self:
        subject, change = self.type.split(".")
        needed = ({subject} - {"org"}) | ({"member"} if change.startswith("member_") else set())
        if missing := sorted(name for name in needed if getattr(self, name) is None):
            raise ValueError(f"{self.type} needs {' and '.join(missing)}")
        return self

    @property
    def key(self) -> UUID:
        return derived("directory", self.org_id, self.id)


class CommitmentChange(BaseModel):
    """A commitment event without its text."""

    id: Id
    org_id: Id
    type: Literal["commitment.made", "commitment.rescheduled", "commitment.done", "commitment.cancelled"]
    ref: Id = Field(description="The other system's id for the commitment.")
    at: Moment | None = Field(None, description="When it happened there. Orders reschedules that arrive out of order.")
    workspace_id: Id | None = None
    owner_id: Id | None = None
    due_at: Moment | None = None


class CommitmentEvent(CommitmentChange):
    text: Statement | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.type == "commitment.made" and not (self.text and self.owner_id):
            raise ValueError("commitment.made needs text and owner_id")
        if self.type == "commitment.rescheduled" and self.due_at is None:
            raise ValueError("commitment.rescheduled needs due_at")
        return self

    @property
    def key(self) -> UUID:
        return derived("commitment-event", self.org_id, self.id)
