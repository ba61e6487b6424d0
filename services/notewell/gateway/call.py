"""What a route is given: who is calling, and the parts of the gateway."""

from dataclasses import dataclass, replace
from typing import Annotated
from uuid import uuid4

from fastapi import Depends, Request

from notewell.gateway.door import Door, granted
from notewell.gateway.identity import Identity
from notewell.gateway.tokens import Tokens
from notewell.shared import directory
from notewell.shared.caller import Caller, Via
from notewell.shared.errors import Code, Refused
from notewell.shared.events.inbound import Chat
from notewell.shared.events.pipeline import Command, Line, Result, Work
from notewell.shared.ids import derived
from notewell.shared.postgres import Pool
from notewell.shared.recall_api import Recall
from notewell.shared.runtime import Runtime
from notewell.shared.situation import Situation
from notewell.shared.tracing import new_trace_id, trace_id_in


@dataclass(frozen=True)
class Gateway:
    runtime: Runtime
    door: Door
    recall: Recall
    tokens: Tokens


@dataclass(frozen=True)
class Call:
    """Each way of getting at the caller says which kinds of caller the route admits."""

    gateway: Gateway
    identity: Identity
    trace_id: str | None = None
    # A retry with the same key has no second effect.
    idempotency_key: str | None = None

    @property
    def pool(self) -> Pool:
        return self.gateway.runtime.pool

    def as_platform(self) -> None:
        if not self.identity.is_platform:
            raise Refused(Code.UNAUTHENTICATED, "This call takes the platform key.")

    def in_chat(self, chat: Chat | None) -> Caller:
        """Anyone, but an assistant has to say where it is."""
        caller = self.identity.caller
        if caller is None:
            raise Refused(Code.INVALID, "With the platform key, send the Notewell-Org and Notewell-User headers.")
        if caller.via is Via.ASSISTANT and chat is None:
            raise Refused(Code.INVALID, "chat: an assistant must send the chat that it is working in.")
        return caller

    async def situation(self, chat: Chat | None = None) -> Situation:
        situation = await directory.situation(self.pool, self.in_chat(chat), chat)
        if situation.is_revoked:
            raise Refused(Code.UNAUTHENTICATED, "This token is no longer valid.")
        return situation

    async def as_assistant(self, chat: Chat) -> "Call":
        """For what a model asks. With a person's token it still may not approve, curate or skip an Ask."""
        caller = self.in_chat(chat)
        if caller.via is Via.ASSISTANT:
            return self
        if caller.via is Via.INTEGRATION:
            raise Refused(Code.NOT_FOUND, "Tools take the platform key or a person's token, not an organization key.")
        # An assistant's word for a workspace or project is believed, so a person's has to be checked first.
        if chat.workspace_id not in (None, *(await self.situation()).workspaces):
            raise Refused(Code.NOT_FOUND, "You are not in a workspace with this id.")
        if chat.project:
            raise Refused(Code.NOT_ALLOWED, "Only the platform key can place a chat in a project.")
        return replace(self, identity=Identity(False, caller.model_copy(update={"via": Via.ASSISTANT})))

    def outside_chats(self) -> Caller:
        """A person or an integration. To an assistant, these routes do not exist."""
        if self.identity.is_platform:
            raise Refused(Code.NOT_FOUND, "This call takes a person's token, not the platform key.")
        return self.in_chat(None)

    async def viewer(self) -> Situation:
        self.outside_chats()
        return await self.situation()

    async def person(self) -> Situation:
        if self.outside_chats().via is not Via.PERSON:
            raise Refused(Code.NOT_FOUND, "This call takes a person's token, not an organization key.")
        return await self.situation()

    async def admin(self) -> Situation:
        if not (situation := await self.person()).is_admin:
            raise Refused(Code.NOT_ALLOWED, "This call is for the organization's admins.")
        return situation

    async def order(self, command: Command, *, text: str | None = None, chat: Chat | None = None) -> Result:
        """Has the writer carry out the command, and raises its refusal."""
        caller = self.in_chat(chat)
        given = (caller.via, caller.org_id, caller.user_id, chat.id if chat else None, command.model_dump_json(), text)
        key = derived("command", *given, self.idempotency_key) if self.idempotency_key else uuid4()
        lines = [] if text is None else [Line(role="user", text=text)]
        work = Work(key=key, caller=caller, chat=chat, command=command, lines=lines)
        [result] = await self.gateway.door.submit([work], self.trace_id or new_trace_id())
        return granted(result)


async def call_for(request: Request) -> Call:
    trace_id = trace_id_in(request.headers.get("traceparent", ""))
    return Call(request.app.state.gateway, request.scope["identity"], trace_id, request.headers.get("idempotency-key"))


Calling = Annotated[Call, Depends(call_for)]


def user_of(situation: Situation) -> str:
    assert situation.caller.user_id is not None
    return situation.caller.user_id
