"""Reads the person and the chat from headers, where the body belongs to another protocol or to a model."""

from dataclasses import dataclass
from typing import Any

from fastapi import Request
from pydantic import BaseModel, ValidationError

from notewell.gateway.call import Call
from notewell.shared.errors import Code, Refused
from notewell.shared.events.inbound import Chat, Person, ProjectMode, Surface, Visibility
from notewell.shared.fields import Id

# Each header, where its value goes, and what it means.
_HEADERS: dict[str, tuple[tuple[str, ...], str]] = {
    "Notewell-Chat": (("chat", "id"), "The chat's id."),
    "Notewell-Visibility": (("chat", "visibility"), "Who can read the chat. There is no default."),
    "Notewell-Surface": (("chat", "surface"), "What kind of run it is."),
    "Notewell-Title": (("chat", "title"), "The chat's title."),
    "Notewell-Agent": (("chat", "agent_id"), "The agent's id."),
    "Notewell-Workspace": (("chat", "workspace_id"), "The workspace's id."),
    "Notewell-Project": (("chat", "project", "id"), "The project's id."),
    "Notewell-Project-Mode": (("chat", "project", "mode"), "How the project uses memory."),
    "Notewell-Branched": (("chat", "branched_from_other"), "true for a branch of someone else's chat."),
    "Notewell-Name": (("user", "name"), "The person's name."),
    "Notewell-Timezone": (("user", "timezone"), "The person's time zone, such as Europe/London."),
    "Notewell-Turn": (("turn_id",), "The turn's id. By default Notewell makes one."),
    "Notewell-Replaces": (("replaces",), "The id of the turn that this one edits or regenerates."),
}
_REQUIRED = ("Notewell-Chat", "Notewell-Visibility")
_PLACES = {name.lower().encode(): place for name, (place, _) in _HEADERS.items()}
_NAMES = {place: name for name, (place, _) in _HEADERS.items()}
_READ_BY_THE_GUARD = (b"notewell-org", b"notewell-user")
_CHOICES: dict[str, Any] = {
    "Notewell-Visibility": [*Visibility],
    "Notewell-Surface": [*Surface],
    "Notewell-Project-Mode": [*ProjectMode],
}

PARAMETERS = [
    {
        "name": name,
        "in": "header",
        "required": name in _REQUIRED,
        "description": meaning,
        "schema": {"type": "string"} | ({"enum": _CHOICES[name]} if name in _CHOICES else {}),
    }
    for name, (_, meaning) in _HEADERS.items()
]


class _Named(BaseModel):
    chat: Chat
    user: Person
    turn_id: Id | None = None
    replaces: Id | None = None


@dataclass(frozen=True)
class Place:
    org_id: str
    user: Person | None
    chat: Chat
    turn_id: str | None
    replaces: str | None


def place_of(call: Call, request: Request) -> Place:
    fields: dict[str, Any] = {"chat": {}, "user": {"id": "unknown"}}
    for name, value in request.headers.raw:
        if not name.startswith(b"notewell-") or name in _READ_BY_THE_GUARD or not value:
            continue
        if name not in _PLACES:
            # Ignoring a misspelt one could give a chat more memory than it should have.
            raise Refused(Code.INVALID, f"{name.decode('latin-1')} is not one of: {', '.join(_HEADERS)}.")
        *parents, field = _PLACES[name]
        within = fields
        for parent in parents:
            within = within.setdefault(parent, {})
        if within.setdefault(field, value) != value:
            raise Refused(Code.INVALID, f"{_NAMES[_PLACES[name]]} was sent twice.")
    try:
        named = _Named.model_validate(fields)
    except ValidationError as error:
        faults = (f"{_NAMES[tuple(map(str, e['loc']))]} header: {e['msg']}" for e in error.errors())
        raise Refused(Code.INVALID, "; ".join(faults)) from None
    caller = call.in_chat(named.chat)
    if caller.user_id is None and call.identity.is_platform and named.chat.visibility is not Visibility.PUBLIC:
        raise Refused(Code.INVALID, "Send the Notewell-User header. Only a public chat can be anonymous.")
    user = named.user.model_copy(update={"id": caller.user_id}) if caller.user_id else None
    return Place(caller.org_id, user, named.chat, named.turn_id, named.replaces)
