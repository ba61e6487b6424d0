"""What admins and workspace owners set, and the audit log."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from notewell.gateway import org_keys, store
from notewell.gateway.call import Calling
from notewell.gateway.org_keys import NewOrgKey, OrgKey
from notewell.gateway.partial import change_to, changes_in
from notewell.gateway.routes.browsing import known_id
from notewell.shared import audit, directory
from notewell.shared.errors import Code, Refused
from notewell.shared.events.inbound import Consent
from notewell.shared.fields import Id, Name
from notewell.shared.settings import OrgSettings, with_preset_expanded
from notewell.shared.situation import AgentEntry

router = APIRouter(tags=["organization"])


class AgentSettings(BaseModel):
    memory: bool | None = Field(description="Null follows the organization's `agents_start_with_memory`.")
    save: Consent
    search: Consent


class WorkspaceSettings(BaseModel, extra="forbid"):
    enabled: bool


class KeyRequest(BaseModel):
    name: Name


class OrgKeys(BaseModel):
    keys: list[OrgKey]


class AuditEntry(BaseModel):
    id: int
    actor_id: str | None
    action: str
    owner_id: str | None = Field(description="Whose personal memory was looked at or deleted.")
    at: datetime


class AuditLog(BaseModel):
    entries: list[AuditEntry]


OrgSettingsChange, AgentSettingsChange = change_to(OrgSettings), change_to(AgentSettings)


@router.get("/org/settings")
async def read_org_settings(call: Calling) -> OrgSettings:
    return (await call.admin()).settings


@router.patch("/org/settings")
async def change_org_settings(call: Calling, change: OrgSettingsChange) -> OrgSettings:  # type: ignore[valid-type]
    """A preset sets its whole bundle; any setting sent with it or after it stands."""
    caller, changes = (await call.admin()).caller, changes_in(change)
    await audit.record(call.pool, caller, f"settings.change: {', '.join(changes)}")
    await directory.update(call.pool, caller.org_id, "org", "", {"settings": with_preset_expanded(changes)})
    return await read_org_settings(call)


@router.patch("/agents/{agent_id:path}/settings")
async def change_agent_settings(call: Calling, agent_id: Id, change: AgentSettingsChange) -> AgentSettings:  # type: ignore[valid-type]
    caller = (await call.admin()).caller
    await audit.record(call.pool, caller, "agent.change")
    await directory.update(call.pool, caller.org_id, "agent", agent_id, changes_in(change))
    return AgentSettings.model_validate(
        dict(await directory.entry(call.pool, AgentEntry, caller.org_id, "agent", agent_id))
    )


@router.patch("/workspaces/{workspace_id:path}/settings")
async def change_workspace_settings(call: Calling, workspace_id: Id, change: WorkspaceSettings) -> WorkspaceSettings:
    """For the workspace's owner, or an admin."""
    situation = await call.person()
    if not situation.is_admin and (role := situation.workspaces.get(workspace_id)) != "owner":
        raise Refused(Code.NOT_ALLOWED if role else Code.NOT_FOUND, "You do not own a workspace with this id.")
    await audit.record(call.pool, situation.caller, "workspace.change")
    await directory.update(call.pool, situation.caller.org_id, "workspace", workspace_id, changes_in(change))
    return change


@router.get("/org/keys")
async def list_org_keys(call: Calling) -> OrgKeys:
    return OrgKeys(keys=await org_keys.listed(call.pool, (await call.admin()).caller.org_id))


@router.post("/org/keys", status_code=201)
async def create_org_key(call: Calling, request: KeyRequest) -> NewOrgKey:
    """A key for an integration: workspace and organization memory only."""
    caller = (await call.admin()).caller
    await audit.record(call.pool, caller, "key.create")
    return await org_keys.create(call.pool, caller.org_id, request.name)


@router.delete("/org/keys/{key_id}", status_code=204)
async def revoke_org_key(call: Calling, key_id: str) -> None:
    caller = (await call.admin()).caller
    if not await org_keys.revoke(call.pool, caller.org_id, known_id(key_id)):
        raise Refused(Code.NOT_FOUND, "No such key.")
    await audit.record(call.pool, caller, "key.revoke")


@router.get("/org/audit")
async def read_audit_log(call: Calling, before: Annotated[int, Query(ge=0, lt=2**53)] = 2**53 - 1) -> AuditLog:
    """The latest 100 entries with an id below `before`."""
    org_id = (await call.admin()).caller.org_id
    rows = await store.audit_entries(call.pool, org_id, before)
    return AuditLog(entries=[AuditEntry.model_validate(dict(row)) for row in rows])
