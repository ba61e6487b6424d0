"""Plays the chat platform for the page. No route takes an organization, so none can reach beyond the sample."""

import hmac
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any, Literal
from uuid import UUID

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field

from notewell.gateway.call import Gateway
from notewell.gateway.tokens import TokenRequest
from notewell.gateway.web.sample.assistant import Assistant, Said
from notewell.gateway.web.sample.organization import (
    AGENT,
    MEMBERS,
    ORG,
    WORKSPACE,
    Member,
    Organization,
    PersonId,
    inform,
)
from notewell.shared.caller import DELETES_UNDER_REVIEW, Caller, Via
from notewell.shared.errors import Code, Refused
from notewell.shared.events.inbound import Chat, Message, Person, Turn, Visibility
from notewell.shared.fields import Query, Text, Zone
from notewell.shared.memory import Receipt
from notewell.shared.recall_api import ChatResults, ChatSearch, Context, ContextRequest

_LONGEST_MESSAGE, _MOST_EARLIER = 20_000, 10
_IN_THE_WORKSPACE = {member.id for member in MEMBERS if member.in_workspace}


@dataclass(frozen=True)
class Sample:
    code: str
    gateway: Gateway
    organization: Organization
    assistant: Assistant


async def _sample(request: Request) -> Sample:
    sample: Sample = request.app.state.sample
    return sample


class _NeedsTheCode(APIRoute):
    """A dependency would run only after the body had been read."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def check_then_handle(request: Request) -> Response:
            wanted = f"Bearer {(await _sample(request)).code}"
            if not hmac.compare_digest(request.headers.get("authorization", "").encode(), wanted.encode()):
                raise Refused(Code.UNAUTHENTICATED, "Open the link that `notewell serve` printed when it last started.")
            return await handle(request)

        return check_then_handle


SignedIn = Annotated[Sample, Depends(_sample)]
router = APIRouter(prefix="/sample", include_in_schema=False, route_class=_NeedsTheCode)


class As(BaseModel, extra="forbid"):
    person: PersonId

    @property
    def caller(self) -> Caller:
        return Caller(via=Via.ASSISTANT, org_id=ORG, user_id=self.person)


class InChat(As):
    chat_id: UUID
    visibility: Visibility

    @property
    def chat(self) -> Chat:
        workspace_id = WORKSPACE if self.person in _IN_THE_WORKSPACE else None
        return Chat(id=str(self.chat_id), visibility=self.visibility, agent_id=AGENT, workspace_id=workspace_id)


class Asking(InChat):
    message: Text | None = Field(None, max_length=_LONGEST_MESSAGE)


class Searching(InChat):
    query: Query


class Prompt(As):
    context: Text = Field(max_length=100_000)
    messages: list[Said] = Field(min_length=1, max_length=_MOST_EARLIER + 1)


class Finished(InChat):
    turn_id: UUID
    timezone: Zone
    message: Text = Field(min_length=1, max_length=_LONGEST_MESSAGE)
    reply: Text | None = Field(None, max_length=100_000)
    earlier: list[Said] = Field([], max_length=_MOST_EARLIER)


class Session(BaseModel):
    token: str
    people: tuple[Member, ...]
    model: str | None


@router.post("/session")
async def sign_in_to_sample(sample: SignedIn, who: As) -> Session:
    await sample.organization.ensure_exists()
    token = sample.gateway.tokens.mint(TokenRequest(org_id=ORG, user_id=who.person, permissions=[DELETES_UNDER_REVIEW]))
    return Session(token=token, people=MEMBERS, model=sample.assistant.provider.llm_model)


@router.post("/context")
async def get_sample_context(sample: SignedIn, asking: Asking) -> Context:
    return await sample.gateway.recall.context(asking.caller, ContextRequest(chat=asking.chat, message=asking.message))


@router.post("/search")
async def search_sample_chats(sample: SignedIn, searching: Searching) -> ChatResults:
    search = ChatSearch(query=searching.query, chat=searching.chat, limit=5, at=None)
    return await sample.gateway.recall.search_chats(searching.caller, search)


@router.post("/answer")
async def answer_in_sample(sample: SignedIn, prompt: Prompt) -> dict[Literal["text"], str]:
    return {"text": await sample.assistant.answer(prompt.caller, prompt.context, prompt.messages)}


@router.post("/turn")
async def publish_sample_turn(sample: SignedIn, finished: Finished) -> Receipt:
    said = {"user": finished.message, "assistant": finished.reply}
    turn = Turn(
        id=str(finished.turn_id),
        org_id=ORG,
        user=Person(id=finished.person, timezone=finished.timezone),
        chat=finished.chat,
        at=None,
        messages=[Message(role=role, content=text) for role, text in said.items() if text],
        # The end of a long message is what the next one refers to, and the whole must fit in a turn.
        earlier=[Message(role=before.role, content=before.content[-_LONGEST_MESSAGE:]) for before in finished.earlier],
        replaces=None,
    )
    [receipt] = await sample.gateway.door.send_turns([turn], wait=True)
    return receipt


@router.post("/sharing", status_code=204)
async def share_sample_chat(sample: SignedIn, shared: InChat) -> None:
    await inform(sample.gateway, "chat.updated", chat={"id": shared.chat.id, "visibility": shared.visibility})
