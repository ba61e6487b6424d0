"""Who is acting, as established by the gateway or vouched for by the platform."""

from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel

from notewell.shared.events.inbound import Role, WorkspaceRole

CURATES_ORG_MEMORY, DELETES_UNDER_REVIEW = "org-memory", "memory-write"


class Via(StrEnum):
    PERSON = "person"
    ASSISTANT = "assistant"  # the platform, working for a person
    INTEGRATION = "integration"


class Caller(BaseModel, frozen=True):
    via: Via
    org_id: str
    user_id: str | None = None
    # A token's claims. The directory can overrule them; see `Situation`.
    role: Role | None = None
    permissions: list[str] = []
    workspaces: dict[str, WorkspaceRole] = {}
    issued_at: datetime | None = None
    expires_at: datetime | None = None
