"""What the gateway asks of the recall service, in process or over HTTP."""

from datetime import datetime
from typing import Literal, Protocol
from uuid import UUID

from pydantic import BaseModel, Field

from notewell.shared.caller import Caller
from notewell.shared.events.inbound import Chat
from notewell.shared.fields import Id, Moment, Name, Query, Text
from notewell.shared.memory import Kind, Memory, Scope, Status, Step, SubjectName

Mode = Literal["semantic", "keyword"]


class ContextRequest(BaseModel):
    chat: Chat
    message: Text | None = Field(None, description="The person's new message, to add the memories relevant to it.")
    budget_tokens: int = Field(1500, ge=0, le=200_000)


class Context(BaseModel):
    text: str = ""
    memories: list[Memory] = []
    steps: list[Step] = []
    mode: Mode = "semantic"


class MemorySearch(BaseModel):
    query: Query
    limit: int = Field(10, ge=1, le=200)
    chat: Chat | None = None
    kind: Kind | None = None
    scope: Scope | None = None
    workspace_id: Id | None = None
    subject: Name | None = Field(None, description="A subject's title.")
    owner_id: Id | None = Field(None, description="Whose memory or commitment. Another person's needs admin review.")
    status: Status = Field(Status.KEPT, description="In a chat, only `kept` is searched.")
    since: Moment | None = None
    until: Moment | None = None
    as_of: Moment | None = Field(None, description="Search what was true at this time.")


class Approval(BaseModel):
    """An assistant's search, waiting for the person to grant it."""

    id: UUID
    chat_id: str
    agent_id: str | None
    state: Literal["waiting", "granted", "refused"]


class MemoryHit(BaseModel):
    memory: Memory
    score: float


class MemoryResults(BaseModel):
    results: list[MemoryHit] = []
    mode: Mode = "semantic"
    steps: list[Step] = []
    approval: Approval | None = Field(None, description="Set, with no results, until the person grants the search.")


class ChatSearch(BaseModel):
    query: Query
    limit: int = Field(10, ge=1, le=200)
    at: Moment | None = Field(None, description='"Now", for dates in the query. Not a cut-off.')
    chat: Chat


class ChatHit(BaseModel):
    chat_id: str
    chat_title: str | None
    turn_id: str
    text: str
    said_at: datetime
    score: float


class ChatResults(BaseModel):
    results: list[ChatHit] = []
    mode: Mode = "semantic"
    steps: list[Step] = []
    approval: Approval | None = None


class ChatRead(BaseModel):
    chat_id: Id = Field(description="The past chat to read.")
    turn_id: Id | None = Field(None, description="The turn to read around. Without one, the end of the chat.")
    around: int = Field(3, ge=0, le=20, description="How many turns on each side.")
    chat: Chat = Field(description="The chat that is asking.")


class PastMessage(BaseModel):
    turn_id: str
    role: str
    speaker: str | None
    text: str
    said_at: datetime


class PastChat(BaseModel):
    chat_id: str
    chat_title: str | None = None
    messages: list[PastMessage] = []
    steps: list[Step] = []
    approval: Approval | None = None


class SubjectOpen(BaseModel):
    title: Name = Field(min_length=1, description="As the index in context gives it. Case does not matter.")
    limit: int = Field(50, ge=1, le=200)
    chat: Chat


class OpenedSubject(BaseModel):
    """Subjects of one title in several scopes open as one."""

    title: str
    summary: str = ""
    memories: list[Memory] = Field([], description="Newest first.")
    related: list[SubjectName] = []
    steps: list[Step] = []
    approval: Approval | None = None


class Recall(Protocol):
    """Each call loads the caller's situation itself, and raises `Refused` for a revoked token."""

    async def context(self, caller: Caller, request: ContextRequest) -> Context: ...

    async def search_memories(self, caller: Caller, request: MemorySearch) -> MemoryResults: ...

    async def search_chats(self, caller: Caller, request: ChatSearch) -> ChatResults: ...

    async def read_chat(self, caller: Caller, request: ChatRead) -> PastChat: ...

    async def open_subject(self, caller: Caller, request: SubjectOpen) -> OpenedSubject: ...
