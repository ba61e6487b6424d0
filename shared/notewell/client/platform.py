"""The client itself: what the platform can do, and the way to a chat's or a person's memory."""

import os
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self
from uuid import uuid4

import httpx

from notewell.client.chat import ChatMemory
from notewell.client.errors import NotewellError
from notewell.client.operations import Handle, operation
from notewell.client.person import PersonMemory
from notewell.client.session import Session, Wire, given, parsed
from notewell.client.wires import Awaiting, Blocking
from notewell.shared.errors import Code
from notewell.shared.events.inbound import Chat, Person, Role, Turn, Visibility, WorkspaceRole
from notewell.shared.memory import Receipt

DEFAULT_URL = "http://127.0.0.1:8420"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_BATCH = 500


def address(url: str) -> httpx.URL:
    try:
        if (found := httpx.URL(url)).scheme in ("http", "https") and found.host and not found.userinfo:
            return found
    except httpx.InvalidURL:
        pass
    raise NotewellError(Code.INVALID, f"Notewell's address must look like {DEFAULT_URL}.")


def is_local(url: str) -> bool:
    return address(url).host in _LOOPBACK


def _fixed(credentials: str | None) -> Callable[[], Awaitable[str]]:
    async def get() -> str:
        if not credentials:
            raise NotewellError(Code.UNAUTHENTICATED, "There is no key: pass one, or set NOTEWELL_PLATFORM_KEY.")
        return credentials

    return get


class _Platform(Handle[Wire]):
    _wire: Callable[..., Wire]

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        timeout: float = 150,
        chat_timeout: float = 3,
        retries: int = 2,
        **http_options: Any,
    ) -> None:
        """`url` and `key` default to NOTEWELL_URL and NOTEWELL_PLATFORM_KEY. Other options go to httpx's client."""
        self.url = url = (url or os.environ.get("NOTEWELL_URL") or DEFAULT_URL).rstrip("/")
        key = (key or os.environ.get("NOTEWELL_PLATFORM_KEY", "")).split(",")[0].strip()
        # Loading certificates takes 100 ms, which plain HTTP can skip; and a proxy has no way to our own loopback.
        defaults = {"verify": address(url).scheme == "https", "trust_env": not is_local(url)}
        super().__init__(Session(self._wire(**defaults | http_options), url, _fixed(key), timeout, retries))
        self._chat_timeout = chat_timeout

    def chat(
        self,
        id: str,
        *,
        org: str,
        user: str | Person | None,
        visibility: Visibility | Literal["private", "shared", "workspace", "public"],
        **details: Any,
    ) -> ChatMemory[Wire]:
        """Makes no request. Details: surface, project, title, agent_id, workspace_id, branched_from_other."""
        # A misspelt detail would otherwise be dropped, and the chat get more memory than it should.
        chat = Chat.model_validate({"id": id, "visibility": visibility, **details}, extra="forbid")
        person = None if user is None else user if isinstance(user, Person) else Person(id=user)
        return ChatMemory(self._session, org, person, chat, self._chat_timeout)

    def person(self, *, org: str, user: str, **claims: Any) -> PersonMemory[Wire]:
        """Acts as the person, with tokens minted as needed. Claims are those of `token`."""
        token, renew_at = "", 0.0

        async def current() -> str:
            nonlocal token, renew_at
            if time.time() >= renew_at:
                minted = await self._mint(org, user, **claims)
                token, renew_at = minted["token"], time.time() + minted["expires_in"] / 2
            return token

        return PersonMemory(replace(self._session, credentials=current))

    def with_token(self, token: str) -> PersonMemory[Wire]:
        """Acts with a person's token or an organization key, and needs no platform key."""
        return PersonMemory(replace(self._session, credentials=_fixed(token)))

    async def _mint(self, org: str, user: str, **claims: Any) -> Any:
        return await self._session.call("POST", "/v1/tokens", given(org_id=org, user_id=user, **claims))

    @operation
    async def token(
        self,
        *,
        org: str,
        user: str,
        role: Role | None = None,
        permissions: list[str] | None = None,
        workspaces: dict[str, WorkspaceRole] | None = None,
    ) -> str:
        """A short-lived token, to hand to the person's browser."""
        return str((await self._mint(org, user, role=role, permissions=permissions, workspaces=workspaces))["token"])

    @operation
    async def publish(self, turns: Sequence[Turn | Mapping[str, Any]], *, wait: bool = False) -> list[Receipt]:
        """Any number of turns, in order."""
        receipts = []
        for start in range(0, len(turns), _BATCH):
            batch = {"turns": turns[start : start + _BATCH]}
            answer = await self._session.call("POST", "/v1/turns/batch", batch, params={"wait": wait})
            receipts += parsed(list[Receipt], answer["receipts"])
        return receipts

    @operation
    async def inform(self, /, type: str, *, org: str, id: str | None = None, **fields: Any) -> None:
        """Sends a directory or commitment event, and returns once it is in effect."""
        path = "/v1/commitment-events" if type.startswith("commitment.") else "/v1/directory"
        await self._session.call("POST", path, {"id": id or uuid4().hex, "org_id": org, "type": type, **fields})

    @operation
    async def check_ready(self) -> None:
        """Raises, with the cause, unless Notewell can process a turn. Needs no key."""
        await replace(self._session, credentials=_fixed("none")).call("GET", "/readyz", seconds=self._chat_timeout)


class Notewell(_Platform[Blocking]):
    """The blocking client. One serves all threads."""

    _wire = Blocking

    def close(self) -> None:
        self._session.wire.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncNotewell(_Platform[Awaiting]):
    """The same calls, awaited."""

    _wire = Awaiting

    async def close(self) -> None:
        await self._session.wire.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
