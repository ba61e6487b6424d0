"""Changing memory. Each route hands a command to the writer and answers once it is in effect."""

from dataclasses import replace
from typing import Literal, Self
from uuid import UUID

from fastapi import APIRouter
from pydantic import BaseModel, Field, model_validator

from notewell.gateway.call import Call, Calling
from notewell.gateway.routes.browsing import known_id
from notewell.gateway.store import MemoryPage
from notewell.shared import reading
from notewell.shared.audience import reach, space_of
from notewell.shared.caller import Via
from notewell.shared.errors import Code, Refused
from notewell.shared.events import pipeline
from notewell.shared.events.inbound import Chat, Statement
from notewell.shared.events.pipeline import Decision, Result
from notewell.shared.fields import Id, Moment, Text
from notewell.shared.memory import Kind, Memory, Receipt, SavedMemory, Scope, Source

router = APIRouter(tags=["memories"])
_SOURCES = {Via.PERSON: Source.HAND, Via.ASSISTANT: Source.ASSISTANT, Via.INTEGRATION: Source.INTEGRATION}


class NewMemory(BaseModel):
    text: Statement
    kind: Kind | None = Field(None, description="Judged from the text when left out.")
    scope: Scope | None = Field(None, description="Personal by default; in a chat, where that chat learns to.")
    workspace_id: Id | None = None
    due_at: Moment | None = None
    chat: Chat | None = None


class Naming(BaseModel):
    query: Statement
    chat: Chat | None = None


class Closing(Naming):
    state: Literal["done", "cancel"] = "done"


class Change(BaseModel):
    """New words, or a new due time."""

    text: Statement | None = None
    due_at: Moment | None = None

    @model_validator(mode="after")
    def _one_at_a_time(self) -> Self:
        if (self.text is None) == ("due_at" not in self.model_fields_set):
            raise ValueError("send either text or due_at")
        return self


class InChat(BaseModel):
    chat: Chat | None = None


class Review(BaseModel):
    action: Decision
    ids: list[UUID] = Field(min_length=1, max_length=500)


class Notes(BaseModel):
    text: Text = Field(max_length=20_000, description="Replaces the chat's earlier notes.")
    chat: Chat


async def _memories_of(
    call: Call, result: Result, chat: Chat | None = None, workspace_id: str | None = None
) -> list[Memory]:
    within = reach(await call.situation(chat))
    if (caller := call.in_chat(chat)).via is Via.INTEGRATION:
        # What it has just suggested, or added to a new workspace, is its own to see.
        spaces = (*within.spaces, space_of(caller.org_id, Scope.WORKSPACE, workspace_id))
        within = replace(within, spaces=spaces, curates_org=True)
    if not (memories := await reading.by_ids(call.pool, within, result.memory_ids)):
        raise Refused(Code.CONFLICT, "The memory was removed in the meantime.")
    return memories


@router.post("/memories", status_code=201)
async def save_memory(call: Calling, new: NewMemory) -> SavedMemory:
    """`waiting` where it needs approval. 422 with the code `blocked` when nothing of it may be kept."""
    given = new.model_dump(include={"kind", "scope", "workspace_id", "due_at"})
    save = pipeline.Save(source=_SOURCES[call.in_chat(new.chat).via], **given)
    result = await call.order(save, text=new.text, chat=new.chat)
    memory = (await _memories_of(call, result, new.chat, new.workspace_id))[0]
    return SavedMemory(**dict(memory), steps=result.receipt.steps, blocked=list(result.receipt.blocked))


@router.post("/memories/forget")
async def forget_memory(call: Calling, naming: Naming) -> Receipt:
    """Removes what the query names. When that is unclear, nothing is removed and the receipt says so."""
    return (await call.order(pipeline.Mention(action="forget"), text=naming.query, chat=naming.chat)).receipt


@router.post("/commitments/close")
async def close_commitment(call: Calling, closing: Closing) -> Receipt:
    """Closes the open commitment that the query names. When that is unclear, nothing changes."""
    return (await call.order(pipeline.Mention(action=closing.state), text=closing.query, chat=closing.chat)).receipt


@router.post("/memories/review")
async def review_memories(call: Calling, review: Review) -> MemoryPage:
    """One action on many memories: all of them, or none."""
    call.outside_chats()
    result = await call.order(pipeline.Decide(decision=review.action, memory_ids=review.ids))
    return MemoryPage(memories=await _memories_of(call, result))


@router.post("/memories/{memory_id}/{action}")
async def act_on_memory(call: Calling, memory_id: str, action: Decision, where: InChat | None = None) -> Memory:
    """An assistant may only close a commitment, and sends its chat to do so."""
    if action not in ("done", "cancel"):
        call.outside_chats()
    chat = where.chat if where else None
    result = await call.order(pipeline.Decide(decision=action, memory_ids=[known_id(memory_id)]), chat=chat)
    return (await _memories_of(call, result, chat))[0]


@router.patch("/memories/{memory_id}")
async def change_memory(call: Calling, memory_id: str, change: Change) -> Memory:
    """New words make a new memory that supersedes this one. A new due time gives one new reminder."""
    call.outside_chats()
    named = known_id(memory_id)
    command = (
        pipeline.Edit(memory_id=named) if change.text else pipeline.Reschedule(memory_id=named, due_at=change.due_at)
    )
    return (await _memories_of(call, await call.order(command, text=change.text)))[0]


@router.delete("/memories/{memory_id}", status_code=204)
async def delete_memory(call: Calling, memory_id: str) -> None:
    """For good, with its history, its evidence and its words in the archive."""
    call.outside_chats()
    await call.order(pipeline.Delete(memory_id=known_id(memory_id)))


@router.delete("/subjects/{subject_id}", status_code=204)
async def delete_subject(call: Calling, subject_id: str) -> None:
    call.outside_chats()
    await call.order(pipeline.Delete(subject_id=known_id(subject_id)))


@router.post("/notes", status_code=204)
async def save_thread_notes(call: Calling, notes: Notes) -> None:
    """Notes come back in this chat's context and nowhere else."""
    await call.order(pipeline.SaveNotes(), text=notes.text, chat=notes.chat)
