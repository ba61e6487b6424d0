"""What an assistant can do for one person in one chat."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Literal
from uuid import uuid4

from pydantic import BaseModel

from notewell.client.errors import NotewellUnavailable
from notewell.client.operations import Handle, operation
from notewell.client.session import Session, Wire, given, parsed, segment
from notewell.client.tools import UNAVAILABLE, ToolResult
from notewell.shared.events.inbound import Chat, Person
from notewell.shared.memory import Kind, Receipt, SavedMemory
from notewell.shared.recall_api import ChatResults, Context, MemoryResults, OpenedSubject, PastChat

Messages = Sequence[Mapping[str, Any] | BaseModel]
_TOOL_SECONDS = 20
log = logging.getLogger("notewell")


class ChatMemory(Handle[Wire]):
    """`context`, `publish` and `run_tool` are the chat path: they log an outage and carry on, unless `required`."""

    def __init__(self, session: Session[Wire], org: str, user: Person | None, chat: Chat, seconds: float) -> None:
        super().__init__(replace(session, headers={"Notewell-Org": org} | ({"Notewell-User": user.id} if user else {})))
        self.org, self.user, self.chat, self._seconds = org, user, chat, seconds

    async def _post(self, path: str, seconds: float | None = None, **fields: Any) -> Any:
        return await self._session.call("POST", path, given(chat=self.chat, **fields), seconds=seconds)

    @operation
    async def context(
        self, message: str | None = None, *, budget_tokens: int | None = None, required: bool = False
    ) -> Context:
        """What the assistant should know here: put `text` in the system prompt. Empty while Notewell is down."""
        try:
            seconds = None if required else self._seconds
            return parsed(
                Context, await self._post("/v1/context", seconds, message=message, budget_tokens=budget_tokens)
            )
        except NotewellUnavailable as error:
            if required:
                raise
            log.warning("Carrying on without memory: %s", error)
            return Context()

    @operation
    async def publish(
        self,
        messages: Messages,
        *,
        id: str | None = None,
        at: datetime | None = None,
        earlier: Messages | None = None,
        replaces: str | None = None,
        wait: bool = False,
        required: bool = False,
    ) -> Receipt:
        """Sends one finished turn's new messages. The outcome is `pending` without `wait`, `failed` in an outage."""
        turn: dict[str, Any] = {"id": id or uuid4().hex, "org_id": self.org, "user": self.user, "chat": self.chat}
        turn |= given(messages=messages, at=at or datetime.now(UTC), earlier=earlier, replaces=replaces)
        try:
            seconds = None if wait or required else self._seconds
            answer = await self._session.call("POST", "/v1/turns", turn, params={"wait": wait}, seconds=seconds)
        except NotewellUnavailable as error:
            if required:
                raise
            log.warning("Turn %s may not have been published: %s", turn["id"], error)
            return Receipt(turn_id=turn["id"], outcome="failed", reason="unavailable")
        return parsed(Receipt, answer)

    @operation
    async def run_tool(self, name: str, arguments: str | Mapping[str, Any]) -> ToolResult:
        """Runs a model's tool call for this person in this chat. The model's mistakes come back in the result."""
        try:
            sent = arguments if isinstance(arguments, str) else dict(arguments)
            seconds = min(_TOOL_SECONDS, self._session.timeout)
            return parsed(ToolResult, await self._post("/v1/tools/call", seconds, name=name, arguments=sent))
        except NotewellUnavailable as error:
            log.warning("Carrying on without memory: %s", error)
            return UNAVAILABLE.model_copy()

    @operation
    async def receipt(self, turn_id: str) -> Receipt:
        return parsed(Receipt, await self._session.call("GET", f"/v1/turns/{segment(turn_id)}"))

    @operation
    async def search(self, /, query: str, *, limit: int | None = None, **filters: Any) -> MemoryResults:
        """Filters: kind, scope, subject, owner_id, since, until, as_of."""
        return parsed(MemoryResults, await self._post("/v1/memories/search", query=query, limit=limit, **filters))

    @operation
    async def search_chats(self, query: str, *, limit: int | None = None, at: datetime | None = None) -> ChatResults:
        return parsed(ChatResults, await self._post("/v1/chats/search", query=query, limit=limit, at=at))

    @operation
    async def read_chat(self, chat_id: str, turn_id: str | None = None, *, around: int | None = None) -> PastChat:
        """The turns around a search result or, with no turn, the end of the chat."""
        return parsed(PastChat, await self._post("/v1/chats/read", chat_id=chat_id, turn_id=turn_id, around=around))

    @operation
    async def open_subject(self, title: str, *, limit: int | None = None) -> OpenedSubject:
        return parsed(OpenedSubject, await self._post("/v1/subjects/open", title=title, limit=limit))

    @operation
    async def save(self, text: str, *, kind: Kind | str | None = None, due_at: datetime | None = None) -> SavedMemory:
        """`waiting` where it needs approval. Raises with the code `blocked` when nothing of it may be kept."""
        return parsed(SavedMemory, await self._post("/v1/memories", text=text, kind=kind, due_at=due_at))

    @operation
    async def forget(self, query: str) -> Receipt:
        return parsed(Receipt, await self._post("/v1/memories/forget", query=query))

    @operation
    async def close_commitment(self, query: str, state: Literal["done", "cancel"] = "done") -> Receipt:
        return parsed(Receipt, await self._post("/v1/commitments/close", query=query, state=state))

    @operation
    async def save_notes(self, text: str) -> None:
        await self._post("/v1/notes", text=text)
