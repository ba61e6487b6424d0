"""What a person can do with their own memory, outside any chat."""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import datetime
from typing import Any, BinaryIO, Literal
from uuid import UUID

from pydantic import BaseModel

from notewell.client.errors import NotewellError, NotewellUnavailable
from notewell.client.event_stream import EventReader
from notewell.client.operations import Handle, operation, stream
from notewell.client.session import Wire, given, parsed, pause_after, segment
from notewell.shared.errors import Code
from notewell.shared.memory import Kind, Memory, SavedMemory, Scope
from notewell.shared.recall_api import Approval, MemoryResults
from notewell.shared.settings import OrgSettings, PersonSettings
from notewell.shared.transfer import ExportFormat, Import

_PAGE = 200
# Three missed keep-alives.
_SILENT_SECONDS = 45


class Event(BaseModel):
    id: int
    type: str
    data: dict[str, Any]


class PersonMemory(Handle[Wire]):
    @operation
    async def request(self, /, method: str, path: str, body: object = None, **params: Any) -> Any:
        """Any route that has no method here, as this person. Gives the answer's JSON."""
        return await self._session.call(method, path, body, params=given(**params))

    @stream
    async def memories(self, /, **filters: Any) -> AsyncGenerator[Memory, None]:
        """All that the person may see, the latest first. Filters: status, scope, kind, workspace_id, as_of."""
        params = given(**{"limit": _PAGE} | filters)
        while True:
            page = await self._session.call("GET", "/v1/memories", params=params)
            for memory in parsed(list[Memory], page["memories"]):
                yield memory
            if not page["next_cursor"]:
                return
            params["cursor"] = page["next_cursor"]

    @operation
    async def search(self, /, query: str, *, limit: int | None = None, **filters: Any) -> MemoryResults:
        """Filters: kind, scope, workspace_id, subject, owner_id, status, since, until, as_of."""
        body = given(query=query, limit=limit, **filters)
        return parsed(MemoryResults, await self._session.call("POST", "/v1/memories/search", body))

    @operation
    async def add(
        self,
        text: str,
        *,
        kind: Kind | str | None = None,
        scope: Scope | str | None = None,
        workspace_id: str | None = None,
        due_at: datetime | None = None,
    ) -> SavedMemory:
        body = given(text=text, kind=kind, scope=scope, workspace_id=workspace_id, due_at=due_at)
        return parsed(SavedMemory, await self._session.call("POST", "/v1/memories", body))

    @operation
    async def edit(self, memory_id: UUID | str, text: str) -> Memory:
        """Gives the new memory, which supersedes this one."""
        return parsed(Memory, await self._session.call("PATCH", f"/v1/memories/{segment(memory_id)}", {"text": text}))

    @operation
    async def decide(
        self, memory_id: UUID | str, action: Literal["keep", "drop", "restore", "retract", "done", "cancel"]
    ) -> Memory:
        return parsed(Memory, await self._session.call("POST", f"/v1/memories/{segment(memory_id)}/{segment(action)}"))

    @operation
    async def delete(self, memory_id: UUID | str) -> None:
        await self._session.call("DELETE", f"/v1/memories/{segment(memory_id)}")

    @operation
    async def answer(self, approval_id: UUID | str, answer: Literal["grant", "refuse"]) -> Approval:
        """Answers an assistant that has asked to search."""
        path = f"/v1/approvals/{segment(approval_id)}/{segment(answer)}"
        return parsed(Approval, await self._session.call("POST", path))

    @operation
    async def change_settings(self, /, **settings: Any) -> PersonSettings:
        return parsed(PersonSettings, await self._session.call("PATCH", "/v1/me/settings", settings))

    @operation
    async def change_org_settings(self, /, **settings: Any) -> OrgSettings:
        """For an admin."""
        return parsed(OrgSettings, await self._session.call("PATCH", "/v1/org/settings", settings))

    @operation
    async def reset(self) -> None:
        """Deletes all of the person's memories and leaves their chats."""
        await self._session.call("POST", "/v1/me/reset")

    @operation
    async def erase(self) -> None:
        """Deletes everything kept about the person, and turns their learning and archiving off."""
        await self._session.call("POST", "/v1/me/erase")

    @operation
    async def import_text(self, text: str) -> Import:
        """Starts importing another assistant's list of memories."""
        return parsed(Import, await self._session.call("POST", "/v1/imports", {"text": text}))

    @operation
    async def import_file(self, file: BinaryIO) -> Import:
        """Streams an export to Notewell and starts importing it."""
        if not file.seekable():
            raise NotewellError(Code.INVALID, "An export must be a file, not a pipe, so that it can be sent again.")
        # Notewell answers once it has read the whole file.
        answer = await self._session.call("POST", "/v1/imports", files={"file": ("export", file)}, seconds=1800)
        return parsed(Import, answer)

    @operation
    async def read_import(self, import_id: UUID | str) -> Import:
        return parsed(Import, await self._session.call("GET", f"/v1/imports/{segment(import_id)}"))

    @operation
    async def cancel_import(self, import_id: UUID | str) -> Import:
        """What it has added stays."""
        return parsed(Import, await self._session.call("POST", f"/v1/imports/{segment(import_id)}/cancel"))

    @stream
    async def export(self, format: ExportFormat = "json") -> AsyncGenerator[bytes, None]:
        """All that the person may see, in chunks."""
        async with aclosing(self._session.chunks("/v1/export", params={"format": format})) as chunks:
            async for chunk in chunks:
                yield chunk

    @stream
    async def events(self, after: int | None = None) -> AsyncGenerator[Event, None]:
        """Changes and notifications from now on, or after an event's id. Once connected, it outlasts any outage."""
        has_connected, failures = False, 0
        while True:
            reader, headers = EventReader(), {} if after is None else {"Last-Event-ID": str(after)}
            try:
                async with aclosing(self._session.chunks("/v1/events", headers=headers, seconds=_SILENT_SECONDS)) as s:
                    async for chunk in s:
                        has_connected, failures = True, 0
                        for frame in reader.feed(chunk):
                            after = int(frame.id) if frame.id else after
                            if frame.data and after is not None:
                                yield Event(id=after, type=frame.event.decode(), data=json.loads(frame.data))
            except NotewellUnavailable:
                if not has_connected:
                    raise
                failures += 1
            await self._session.wire.sleep(pause_after(failures))
