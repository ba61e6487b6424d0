"""Context and search, answered by the recall service."""

from fastapi import APIRouter

from notewell.gateway.call import Calling
from notewell.shared.recall_api import ChatResults, ChatSearch, Context, ContextRequest, MemoryResults, MemorySearch

router = APIRouter(tags=["recall"])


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
