"""What Notewell tells the platform. None of it holds chat or memory text."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from notewell.shared.memory import Scope, StepType, Usage
from notewell.shared.settings import Channel


class Audience(BaseModel):
    """Who may be shown the change: one person, a workspace's members, or the whole organization."""

    scope: Scope
    user_id: str | None = None
    workspace_id: str | None = None


class MemoryChanged(BaseModel):
    id: UUID
    org_id: str
    chat_id: str | None
    turn_id: str | None
    memory_id: UUID | None = Field(description="Null when all of a person's memories were removed.")
    type: StepType
    label: str
    audience: Audience


class Notification(BaseModel):
    id: UUID = Field(description="The same on every redelivery.")
    org_id: str
    recipient_id: str
    title: str = "A commitment is due"
    memory_id: UUID
    due_at: datetime
    channels: list[Channel]


class TokensUsed(Usage):
    id: UUID = Field(description="The same on every redelivery.")
    org_id: str
    user_id: str | None
    workspace_id: str | None
    turn_id: str | None = None
    cause: Literal["turn", "command", "search", "index"]
    at: datetime


class DeadLetter(BaseModel):
    """Points at a record that could not be handled, and copies none of it."""

    topic: str
    partition: int
    offset: int
    service: str
    cause: str
