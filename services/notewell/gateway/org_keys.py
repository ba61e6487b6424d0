"""Organization keys. Only a hash is stored, so a key is shown once."""

import hashlib
import secrets
from datetime import datetime
from uuid import UUID, uuid4

from pydantic import BaseModel, Field

from notewell.shared import directory
from notewell.shared.caller import Caller, Via
from notewell.shared.events.inbound import WorkspaceRole
from notewell.shared.postgres import Database

PREFIX = "nwk_"


class OrgKey(BaseModel):
    id: UUID
    name: str
    created_at: datetime


class NewOrgKey(OrgKey):
    key: str = Field(description="Shown only this once.")


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


async def create(database: Database, org_id: str, name: str) -> NewOrgKey:
    key, key_id = PREFIX + secrets.token_urlsafe(32), uuid4()
    created_at = await database.fetchval(
        "INSERT INTO org_keys (id, org_id, name, digest) VALUES ($1, $2, $3, $4) RETURNING created_at",
        *(key_id, org_id, name, _digest(key)),
    )
    return NewOrgKey(id=key_id, name=name, created_at=created_at, key=key)


async def listed(database: Database, org_id: str) -> list[OrgKey]:
    rows = await database.fetch("SELECT id, name, created_at FROM org_keys WHERE org_id = $1 ORDER BY 3", org_id)
    return [OrgKey.model_validate(dict(row)) for row in rows]


async def revoke(database: Database, org_id: str, key_id: UUID) -> bool:
    return bool(
        await database.fetchval("DELETE FROM org_keys WHERE org_id = $1 AND id = $2 RETURNING true", org_id, key_id)
    )


async def caller_for(database: Database, key: str) -> Caller | None:
    if (org_id := await database.fetchval("SELECT org_id FROM org_keys WHERE digest = $1", _digest(key))) is None:
        return None
    workspaces: dict[str, WorkspaceRole] = dict.fromkeys(await directory.enabled_workspaces(database, org_id), "member")
    return Caller(via=Via.INTEGRATION, org_id=org_id, workspaces=workspaces)
