"""Context and search, answered by the recall service."""

from fastapi import APIRouter

from notewell.gateway.call import Calling
from notewell.gateway.quick_route import QuickRoute
from notewell.shared.recall_api import (
    ChatRead,
    ChatResults,
    ChatSearch,
    Context,
    ContextRequest,
    MemoryResults,
    MemorySearch,
    OpenedSubject,
    PastChat,
    SubjectOpen,
)

router = APIRouter(tags=["recall"], route_class=QuickRoute)


@router.post("/context")
async def get_context(call: Calling, request: ContextRequest) -> Context:
    """What an assistant should know in this chat, within a token budget. Empty where memory is off."""
    return await call.gateway.recall.context(call.in_chat(request.chat), request)


@router.post("/memories/search")
async def search_memories(call: Calling, request: MemorySearch) -> MemoryResults:
    """By meaning and by words. Finds nothing when nothing stored answers the query."""
    return await call.gateway.recall.search_memories(call.in_chat(request.chat), request)


@router.post("/chats/search")
async def search_past_chats(call: Calling, request: ChatSearch) -> ChatResults:
    """One turn for each result."""
    return await call.gateway.recall.search_chats(call.in_chat(request.chat), request)


@router.post("/chats/read")
async def read_past_chat(call: Calling, request: ChatRead) -> PastChat:
    """The turns around a search result. Only a chat that a search from here could find can be read."""
    return await call.gateway.recall.read_chat(call.in_chat(request.chat), request)


@router.post("/subjects/open")
async def open_subject(call: Calling, request: SubjectOpen) -> OpenedSubject:
    """A subject that the index in context names, with its memories."""
    return await call.gateway.recall.open_subject(call.in_chat(request.chat), request)
