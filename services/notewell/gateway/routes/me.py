"""A person's own settings, approvals, reset and erase."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from notewell.gateway import store
from notewell.gateway.call import Calling, user_of
from notewell.gateway.partial import change_to, changes_in
from notewell.gateway.routes.browsing import known_id
from notewell.shared import directory
from notewell.shared.errors import Code, Refused
from notewell.shared.events import pipeline
from notewell.shared.events.inbound import WorkspaceRole
from notewell.shared.recall_api import Approval
from notewell.shared.settings import Behaviour, PersonSettings
from notewell.shared.situation import WorkspaceEntry

router = APIRouter(tags=["person"])
PersonSettingsChange = change_to(PersonSettings)


class Workspace(BaseModel):
    id: str
    name: str | None
    role: WorkspaceRole
    enabled: bool


class Me(BaseModel):
    org_id: str
    user_id: str
    name: str | None
    timezone: str
    is_admin: bool
    curates_org: bool
    permissions: list[str]
    workspaces: list[Workspace]
    settings: PersonSettings
    org_enabled: bool
    org: Behaviour = Field(
        description="How the organization has set memory up, including whether admins can review it."
    )


class Approvals(BaseModel):
    approvals: list[Approval]


@router.get("/me")
async def read_me(call: Calling) -> Me:
    situation = await call.person()
    caller, settings = situation.caller, situation.settings
    known = await directory.entries(call.pool, WorkspaceEntry, caller.org_id, "workspace", situation.workspaces)
    workspaces = [
        Workspace(id=workspace_id, role=role, name=entry.name, enabled=entry.enabled and settings.workspace_memory)
        for workspace_id, role in situation.workspaces.items()
        if (entry := known[workspace_id]).enabled or entry.deleted_at is None
    ]
    return Me(
        org_id=caller.org_id,
        user_id=user_of(situation),
        name=situation.member.name,
        timezone=situation.zone.key,
        is_admin=situation.is_admin,
        curates_org=situation.curates_org,
        permissions=caller.permissions,
        workspaces=workspaces,
        settings=situation.member.settings,
        org_enabled=settings.enabled,
        org=Behaviour.model_validate(dict(settings)),
    )


@router.get("/me/settings")
async def read_my_settings(call: Calling) -> PersonSettings:
    return (await call.person()).member.settings


@router.patch("/me/settings")
async def change_my_settings(call: Calling, change: PersonSettingsChange) -> PersonSettings:  # type: ignore[valid-type]
    situation = await call.person()
    await directory.update(
        call.pool, situation.caller.org_id, "member", user_of(situation), {"settings": changes_in(change)}
    )
    return await read_my_settings(call)


@router.post("/me/reset", status_code=204)
async def reset_my_memory(call: Calling) -> None:
    """Deletes all of the person's memories and leaves their chats."""
    await call.person()
    await call.order(pipeline.Wipe(erase=False))


@router.post("/me/erase", status_code=204)
async def erase_me(call: Calling) -> None:
    """Deletes everything kept about the person, and turns their learning and archiving off."""
    await call.person()
    await call.order(pipeline.Wipe(erase=True))


@router.get("/approvals")
async def list_approvals(call: Calling) -> Approvals:
    """Searches that an assistant has asked to make."""
    situation = await call.person()
    return Approvals(approvals=await store.waiting_approvals(call.pool, situation.caller))


@router.post("/approvals/{approval_id}/{answer}")
async def answer_approval(call: Calling, approval_id: str, answer: Literal["grant", "refuse"]) -> Approval:
    """A grant lets the assistant search once."""
    situation = await call.person()
    state = "granted" if answer == "grant" else "refused"
    if approval := await store.answer_approval(call.pool, situation.caller, known_id(approval_id), state):
        return approval
    raise Refused(Code.NOT_FOUND, "No such approval.")
