"""Runs a model's tool call through the same functions as the routes."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from notewell.client import tools
from notewell.client.tools import TOOLS, Arguments, ToolResult
from notewell.gateway import tool_wording as wording
from notewell.gateway.call import Call
from notewell.gateway.routes import changing
from notewell.shared import directory
from notewell.shared.errors import Code, Refused
from notewell.shared.events.inbound import Chat
from notewell.shared.fields import explain
from notewell.shared.memory import Memory, Scope
from notewell.shared.recall_api import ChatRead, ChatSearch, MemorySearch, SubjectOpen

_ARGUMENTS = {tool.name: tool.arguments for tool in TOOLS}
# These are the caller's to deal with, not the model's.
_FOR_THE_CALLER = (Code.UNAUTHENTICATED, Code.UNAVAILABLE, Code.RATE_LIMITED)


async def run(call: Call, chat: Chat, name: str, arguments: str | Mapping[str, Any]) -> ToolResult:
    """A model's mistake, or a refusal, comes back as a result that it can read."""
    call = await call.as_assistant(chat)
    try:
        return await _carry_out(call, chat, _validated(name, arguments))
    except Refused as refused:
        if refused.code in _FOR_THE_CALLER:
            raise
        return ToolResult(text=refused.detail, error=refused.code)


def _validated(name: str, arguments: str | Mapping[str, Any]) -> Arguments:
    if (model := _ARGUMENTS.get(name)) is None:
        raise Refused(Code.NOT_FOUND, f"No such tool. The memory tools are {', '.join(_ARGUMENTS)}.")
    try:
        return model.model_validate_json(arguments) if isinstance(arguments, str) else model.model_validate(arguments)
    except ValidationError as error:
        raise Refused(Code.INVALID, f"The arguments are not valid. {explain(error.errors())}") from None


async def _carry_out(call: Call, chat: Chat, arguments: Arguments) -> ToolResult:
    given = dict(arguments, chat=chat)
    match arguments:
        case tools.SaveMemory():
            return wording.saved(await changing.save_memory(call, changing.NewMemory(**given)))
        case tools.ForgetMemory():
            return wording.changed(await changing.forget_memory(call, changing.Naming(**given)))
        case tools.CloseCommitment():
            return wording.changed(await changing.close_commitment(call, changing.Closing(**given)))
        case tools.SaveThreadNotes():
            await changing.save_thread_notes(call, changing.Notes(**given))
            return ToolResult(text="The notes are saved.")
    return await _read(call, chat, arguments)


async def _read(call: Call, chat: Chat, arguments: Arguments) -> ToolResult:
    recall, caller, given = call.gateway.recall, call.in_chat(chat), dict(arguments, chat=chat)
    zone = (await call.situation(chat)).zone
    match arguments:
        case tools.MemorySearch():
            found = await recall.search_memories(caller, MemorySearch(**given))
            memories, steps, approval = [hit.memory for hit in found.results], found.steps, found.approval
            text = wording.memories(memories, await _authors(call, chat, memories), zone)
        case tools.ReadMemory(subject=title):
            page = await recall.open_subject(caller, SubjectOpen(title=title, chat=chat))
            steps, approval, related = page.steps, page.approval, [subject.title for subject in page.related]
            text = wording.memories(page.memories, await _authors(call, chat, page.memories), zone, related)
        case tools.SearchPastChats():
            hits = await recall.search_chats(caller, ChatSearch(**given))
            text, steps, approval = wording.chat_hits(hits.results, zone), hits.steps, hits.approval
        case _:
            past = await recall.read_chat(caller, ChatRead(**given))
            text, steps, approval = wording.past_chat(past, zone), past.steps, past.approval
    return wording.must_wait(approval) if approval else ToolResult(text=text, steps=steps)


async def _authors(call: Call, chat: Chat, memories: Sequence[Memory]) -> dict[str, str]:
    ids = {m.origin.author_id for m in memories if m.scope is not Scope.PERSONAL and m.origin.author_id}
    return await directory.names(call.pool, call.in_chat(chat).org_id, ids)
