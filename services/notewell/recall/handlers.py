"""Each read's edge: its deadline, who is asking, whether they must ask first, and what it cost."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from notewell.recall import chat_search, context, store
from notewell.recall.cache import Cache
from notewell.recall.compose import Opening, recalled
from notewell.recall.library import Library
from notewell.recall.meaning import Meaning, Sense
from notewell.recall.memory_search import Finder
from notewell.recall.relevance import CONTEXT_BAR, SEARCH_BAR
from notewell.recall.spending import Spending
from notewell.shared import audience, audit, directory, subjects
from notewell.shared.audience import Reach
from notewell.shared.caller import Caller, Via
from notewell.shared.errors import Code, Refused
from notewell.shared.events.inbound import Chat
from notewell.shared.memory import Scope
from notewell.shared.postgres import PASSING_FAULTS, Pool
from notewell.shared.recall_api import (
    Approval,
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
from notewell.shared.settings import Section
from notewell.shared.situation import Situation

_MOST_RELEVANT = 12
_LONGEST_QUERY = 1000


def _clipped(text: str) -> str:
    """What is asked about a long paste comes before it or after it."""
    half = _LONGEST_QUERY // 2
    return text if len(text) <= _LONGEST_QUERY else f"{text[:half]}\n{text[-half:]}"


@dataclass(frozen=True)
class Reads:
    pool: Pool
    meaning: Meaning
    library: Library
    openings: Cache[Opening]
    spending: Spending
    seconds: float
    # Told as each read begins, so that background work in this process can make room for it.
    on_read: Callable[[], None] = lambda: None

    async def context(self, caller: Caller, request: ContextRequest) -> Context:
        async with self._reading(caller, request.chat) as situation:
            reach, sections = audience.reach(situation), situation.settings.context_sections
            found = MemoryResults(mode=self.meaning.mode)
            if (message := _clipped(request.message or "").strip()) and reach.spaces and Section.RELEVANT in sections:
                search = MemorySearch(query=message, limit=_MOST_RELEVANT, chat=request.chat)
                with self._sensing(caller, request.chat, message) as sense:
                    found = await Finder(self.pool, sense, reach, search, CONTEXT_BAR).find()
            relevant = [hit.memory for hit in found.results]
            composed = await context.assemble(
                self.pool, self.openings, situation, reach, request.budget_tokens, relevant
            )
        composed.mode = found.mode
        return composed

    async def search_memories(self, caller: Caller, request: MemorySearch) -> MemoryResults:
        request = request.model_copy(update={"query": _clipped(request.query)})
        with self._sensing(caller, request.chat, request.query) as sense:
            async with self._reading(caller, request.chat) as situation:
                reach = await self._reach_for(situation, request)
                if not reach.spaces:
                    return MemoryResults(mode=self.meaning.mode)
                if approval := await self._approval(situation):
                    return MemoryResults(approval=approval, mode=self.meaning.mode)
                found = await Finder(self.pool, sense, reach, request, SEARCH_BAR).find()
        found.steps = recalled([hit.memory for hit in found.results]) if request.chat else []
        return found

    async def search_chats(self, caller: Caller, request: ChatSearch) -> ChatResults:
        request = request.model_copy(update={"query": _clipped(request.query)})
        with self._sensing(caller, request.chat, request.query) as sense:
            async with self._reading(caller, request.chat) as situation:
                shelves = audience.shelves(situation)
                if not shelves.shelves:
                    return ChatResults(mode=self.meaning.mode)
                if approval := await self._approval(situation):
                    return ChatResults(approval=approval, mode=self.meaning.mode)
                now = (request.at or datetime.now(UTC)).astimezone(situation.zone)
                shelf = await self.library.current(shelves)
                return await chat_search.find(self.pool, sense, shelf, shelves, request, now)

    async def read_chat(self, caller: Caller, request: ChatRead) -> PastChat:
        async with self._reading(caller, request.chat) as situation:
            shelves = audience.shelves(situation)
            if shelves.shelves and (approval := await self._approval(situation)):
                return PastChat(chat_id=request.chat_id, approval=approval)
            return await chat_search.read(self.pool, shelves, caller.org_id, request)

    async def open_subject(self, caller: Caller, request: SubjectOpen) -> OpenedSubject:
        async with self._reading(caller, request.chat) as situation:
            reach = audience.reach(situation)
            if reach.spaces and (approval := await self._approval(situation)):
                return OpenedSubject(title=request.title, approval=approval)
            named = await store.subjects_named(self.pool, reach, request.title)
            pages = [page for subject_id in named if (page := await subjects.page(self.pool, reach, subject_id))]
        if not pages:
            raise Refused(Code.NOT_FOUND, "No subject of that name can be opened from this chat.")
        memories = sorted((m for page in pages for m in page.details), key=lambda m: m.said_at, reverse=True)
        related = {other.id: other for page in pages for other in page.related if other.id not in named}
        return OpenedSubject(
            title=pages[0].title,
            summary=" ".join(page.summary for page in pages),
            memories=memories[: request.limit],
            related=list(related.values()),
            steps=recalled(memories[:1]),
        )

    @asynccontextmanager
    async def _reading(self, caller: Caller, chat: Chat | None) -> AsyncIterator[Situation]:
        self.on_read()
        try:
            async with asyncio.timeout(self.seconds):
                situation = await directory.situation(self.pool, caller, chat)
                if situation.is_revoked:
                    raise Refused(Code.UNAUTHENTICATED, "The token's person or organization has been deleted.")
                yield situation
        except PASSING_FAULTS:
            raise Refused(Code.UNAVAILABLE, "Memory did not answer in time. Carry on without it.") from None

    async def _reach_for(self, situation: Situation, search: MemorySearch) -> Reach:
        """Asking for someone else's memories is a review, for those who may review; for others, only a filter."""
        caller, owner_id = situation.caller, search.owner_id
        if owner_id and owner_id != caller.user_id and not search.chat and search.scope in (None, Scope.PERSONAL):
            under_review = audience.review_reach(situation, owner_id)
            if under_review.spaces:
                await audit.record(self.pool, caller, "review.search", owner_id)
                return under_review
        return audience.reach(situation)

    async def _approval(self, situation: Situation) -> Approval | None:
        if situation.chat and situation.caller.via is Via.ASSISTANT and audience.must_ask(situation, "search"):
            return await store.ask(self.pool, situation.caller, situation.chat)
        return None

    @contextmanager
    def _sensing(self, caller: Caller, chat: Chat | None, text: str) -> Iterator[Sense]:
        with self.meaning.sensing(text, caller.org_id) as sense:
            yield sense
        self.spending.add(caller, chat, sense.tokens_used)
