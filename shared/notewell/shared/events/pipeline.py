"""What the services send each other. Turns and commands become `Work`, which ends in one `Result`."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from notewell.shared.caller import Caller
from notewell.shared.errors import Code
from notewell.shared.events.findings import Findings, Request
from notewell.shared.events.inbound import Chat, CommitmentChange, Person
from notewell.shared.memory import CommitmentState, Group, Kind, Receipt, Scope, Source, Status, Usage

Decision = Literal["keep", "drop", "restore", "retract", "done", "cancel"]


class Learn(BaseModel):
    """A turn, without its text."""

    type: Literal["learn"] = "learn"
    turn_id: str
    speaker: Person | None
    at: datetime
    replaces: str | None = None
    # Set by an import, which is fenced by its start, is not archived and never waits for a fifth turn.
    import_started_at: datetime | None = None


class Restored(BaseModel):
    """What a Notewell export says of a memory beyond its text."""

    status: Status
    group: Group
    # This and `owner` are the upload's words, so the privacy filter may take them away.
    title: str | None
    ended_at: datetime | None = None
    state: CommitmentState | None = None
    owner: str | None = None
    # The commitment is the exporting person's own.
    is_own: bool = False
    agent_id: str | None = None
    workspace_id: str | None = None
    project_id: str | None = None
    would_replace: UUID | None = None
    # The stored memory that replaced it, so successors are imported first.
    replaced_by: UUID | None = None


class Save(BaseModel):
    type: Literal["save"] = "save"
    source: Source
    kind: Kind | None = None
    scope: Scope | None = None
    workspace_id: str | None = None
    due_at: datetime | None = None
    said_at: datetime | None = None
    # When the words reached us, if earlier than this command: an import's start, or a chat's arrival for a suggestion.
    known_since: datetime | None = None
    chats: int | None = None
    restored: Restored | None = None


class Edit(BaseModel):
    type: Literal["edit"] = "edit"
    memory_id: UUID


class Mention(BaseModel):
    """Forget or close whichever memory the text names."""

    type: Literal["mention"] = "mention"
    action: Literal["forget", "done", "cancel"]


class SaveNotes(BaseModel):
    type: Literal["notes"] = "notes"


class Track(BaseModel):
    """Another system's commitment event. Its text travels as the work's text."""

    type: Literal["track"] = "track"
    event: CommitmentChange


class Decide(BaseModel):
    type: Literal["decide"] = "decide"
    decision: Decision
    memory_ids: list[UUID]


class Reschedule(BaseModel):
    type: Literal["reschedule"] = "reschedule"
    memory_id: UUID
    due_at: datetime | None


class Delete(BaseModel):
    type: Literal["delete"] = "delete"
    memory_id: UUID | None = None
    subject_id: UUID | None = None


class Wipe(BaseModel):
    type: Literal["wipe"] = "wipe"
    # A reset takes the memories; an erase takes everything.
    erase: bool


class Inform(BaseModel):
    """Stands for a directory event, which goes straight to the writer."""

    type: Literal["inform"] = "inform"


Command = Learn | Save | Edit | Mention | SaveNotes | Track | Decide | Reschedule | Delete | Wipe | Inform


class Line(BaseModel):
    role: str
    speaker: str | None = None
    text: str
    # Set by the extractor where masking cost it nothing, so that the privacy filter need not read the text again.
    masked: bool = False


class Work(BaseModel):
    """One unit for the pipeline. Each stage passes on exactly one for each that it takes."""

    key: UUID
    caller: Caller
    chat: Chat | None = None
    command: Annotated[Command, Field(discriminator="type")]
    # When the bus first received it. The first stage sets it, and fences are compared with it.
    received_at: datetime | None = None
    # The words as they were given. The privacy filter takes them off the bus.
    lines: list[Line] = []
    earlier: list[Line] = []
    findings: Findings = Findings()
    usage: Usage = Usage()


class Parcel(BaseModel):
    """What the privacy filter hands the writer through Postgres, since it may hold words that are never kept."""

    lines: list[Line] = []
    chat_title: str | None = None
    requests: list[Request] = []


class Refusal(BaseModel):
    code: Code
    detail: str


class Result(BaseModel):
    receipt: Receipt
    # The memories that the work saved, repeated or acted on.
    memory_ids: list[UUID] = []
    refusal: Refusal | None = None
