"""Who is in the sample organization, and what it starts with."""

import asyncio
from datetime import UTC, datetime, timedelta
from typing import Any, Literal
from uuid import uuid4

from pydantic import BaseModel

from notewell.gateway.call import Gateway
from notewell.shared import directory
from notewell.shared.caller import Caller, Via
from notewell.shared.events.inbound import DirectoryEvent, Role, WorkspaceRole
from notewell.shared.events.pipeline import Line, Save, Work
from notewell.shared.memory import Kind, Scope, Source
from notewell.shared.situation import AgentEntry

ORG, WORKSPACE, AGENT = "notewell-sample", "launch", "assistant"
PersonId = Literal["sam", "noor", "ada"]


class Member(BaseModel):
    id: PersonId
    name: str
    about: str
    role: Role = "member"
    in_workspace: WorkspaceRole | None


MEMBERS = (
    Member(id="sam", name="Sam Rivera", about="In the Launch team", in_workspace="member"),
    Member(id="noor", name="Noor Haddad", about="Owns the Launch team", in_workspace="owner"),
    Member(id="ada", name="Ada Okafor", about="Admin, not in the team", role="admin", in_workspace=None),
)
# Who adds it, where, and in how many days it is due. Sam has no memory, so the first one there is the newcomer's own.
_ENTRIES: tuple[tuple[PersonId, Scope, Kind, str, int | None], ...] = (
    ("ada", Scope.ORG, Kind.RULE, "Customer documents are written in British English", None),
    ("noor", Scope.ORG, Kind.FACT, "Our financial year starts in February", None),
    ("noor", Scope.WORKSPACE, Kind.DECISION, "The beta opens to existing customers first", None),
    ("noor", Scope.WORKSPACE, Kind.COMMITMENT, "I will send the launch checklist to support", 3),
    ("noor", Scope.PERSONAL, Kind.FACT, "I am the product manager for the mobile app", None),
)


async def inform(gateway: Gateway, kind: str, **subjects: Any) -> None:
    event = DirectoryEvent.model_validate({"id": uuid4().hex, "org_id": ORG, "type": kind, **subjects})
    await gateway.door.send_event(event)


def _added_by_hand(person: PersonId, scope: Scope, kind: Kind, text: str, days: int | None) -> Work:
    save = Save(
        source=Source.HAND,
        kind=kind,
        scope=scope,
        workspace_id=WORKSPACE if scope is Scope.WORKSPACE else None,
        due_at=datetime.now(UTC).replace(minute=0, second=0, microsecond=0) + timedelta(days) if days else None,
    )
    caller = Caller(via=Via.PERSON, org_id=ORG, user_id=person)
    return Work(key=uuid4(), caller=caller, command=save, lines=[Line(role="user", text=text)])


class Organization:
    """Made at the first sign-in, so that a server whose link is never opened holds no sample data."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway, self._founding = gateway, asyncio.Lock()

    async def ensure_exists(self) -> None:
        async with self._founding:
            agent = await directory.entry(self._gateway.runtime.pool, AgentEntry, ORG, "agent", AGENT)
            if agent.name is None:
                await self._found()

    async def _found(self) -> None:
        gateway, workspace = self._gateway, {"id": WORKSPACE, "name": "Launch team"}
        for member in MEMBERS:
            await inform(gateway, "member.updated", member=member.model_dump(include={"id", "name", "role"}))
            if member.in_workspace:
                joining = {"id": member.id, "role": member.in_workspace}
                await inform(gateway, "workspace.member_added", member=joining, workspace=workspace)
        await gateway.door.submit([_added_by_hand(*entry) for entry in _ENTRIES])
        # Last, since it marks the organization as complete. Ask applies only once approval is set for each agent.
        agent = {"id": AGENT, "name": "Assistant", "memory": True, "save": "ask", "search": "ask"}
        await inform(gateway, "agent.updated", agent=agent)
