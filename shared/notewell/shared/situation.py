"""What the directory knows that bears on one caller in one chat."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from notewell.shared.caller import CURATES_ORG_MEMORY, Caller, Via
from notewell.shared.events.inbound import Chat, Consent, Project, ProjectMode, Role, Visibility, WorkspaceRole
from notewell.shared.settings import OrgSettings, PersonSettings


class Entry(BaseModel, frozen=True):
    name: str | None = None
    # This and the other times on entries are fences: work that the bus received before them has no effect.
    deleted_at: datetime | None = None


class OrgEntry(Entry, frozen=True):
    settings: OrgSettings = OrgSettings()


class MemberEntry(Entry, frozen=True):
    email: str | None = None
    timezone: str | None = None
    role: Role | None = None
    role_at: datetime | None = None
    workspaces: dict[str, WorkspaceRole | Literal["left"]] = {}
    settings: PersonSettings = PersonSettings()
    reset_at: datetime | None = None
    erased_at: datetime | None = None


class WorkspaceEntry(Entry, frozen=True):
    enabled: bool = True


class ProjectEntry(Entry, frozen=True):
    mode: ProjectMode | None = None


class AgentEntry(Entry, frozen=True):
    memory: bool | None = None
    save: Consent = "allow"
    search: Consent = "allow"


class ChatEntry(Entry, frozen=True):
    visibility: Visibility | None = None
    # An empty id means that the chat was taken out of its project.
    project_id: str | None = None


def project_of(chat: Chat | None, known: ChatEntry) -> str | None:
    if known.project_id is not None:
        return known.project_id or None
    return chat.project.id if chat and chat.project else None


@dataclass(frozen=True)
class Situation:
    caller: Caller
    chat: Chat | None = None
    org: OrgEntry = field(default_factory=OrgEntry)
    member: MemberEntry = field(default_factory=MemberEntry)
    workspace: WorkspaceEntry = field(default_factory=WorkspaceEntry)
    project: ProjectEntry = field(default_factory=ProjectEntry)
    agent: AgentEntry = field(default_factory=AgentEntry)
    known_chat: ChatEntry = field(default_factory=ChatEntry)

    @property
    def settings(self) -> OrgSettings:
        return self.org.settings

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.member.timezone or self.settings.timezone)

    @property
    def project_id(self) -> str | None:
        return project_of(self.chat, self.known_chat)

    @property
    def views_of_chat(self) -> tuple[Chat, ...]:
        """The chat as the caller describes it and, where that differs, as the directory does."""
        chat, project_id = self.chat, self.project_id
        if chat is None:
            return ()
        if self.known_chat.visibility is None and self.known_chat.project_id is None and self.project.mode is None:
            return (chat,)
        project = Project(id=project_id, mode=self.project.mode) if project_id else None
        if project and chat.project and project.id == chat.project.id:
            # Whichever of the two gives no mode has no view of its own.
            project = project if project.mode else chat.project
            chat = chat if chat.project.mode else chat.model_copy(update={"project": project})
        visibility = self.known_chat.visibility or chat.visibility
        return chat, chat.model_copy(update={"visibility": visibility, "project": project})

    @property
    def sharing(self) -> str:
        """Who can open the chat, as a key that changes whenever that does."""
        views = self.views_of_chat
        in_shared_project = any(view.project and view.project.mode is ProjectMode.SHARED for view in views)
        visibilities = sorted({view.visibility for view in views} - {Visibility.PRIVATE}) or [Visibility.PRIVATE]
        return "+".join([*visibilities, *(["project"] if in_shared_project else [])])

    @property
    def workspaces(self) -> dict[str, WorkspaceRole]:
        """Current memberships. Only the platform can vouch by naming a workspace in a chat; a person cannot."""
        roles = dict(self.caller.workspaces)
        if self.caller.via is Via.ASSISTANT and self.chat and self.chat.workspace_id:
            roles.setdefault(self.chat.workspace_id, "member")
        for workspace_id, role in self.member.workspaces.items():
            if role == "left":
                roles.pop(workspace_id, None)
            elif roles.get(workspace_id) != "owner":
                roles[workspace_id] = role
        return roles

    @property
    def is_admin(self) -> bool:
        """Both the token and the directory speak for the platform, so the later word counts."""
        caller, member = self.caller, self.member
        overruled = member.role_at is not None and caller.issued_at is not None and member.role_at > caller.issued_at
        role = member.role if overruled or caller.role is None else caller.role
        return caller.via is Via.PERSON and role == "admin"

    @property
    def curates_org(self) -> bool:
        return self.is_admin or (self.caller.via is Via.PERSON and CURATES_ORG_MEMORY in self.caller.permissions)

    @property
    def is_revoked(self) -> bool:
        """The token is older than the deletion of its person or organization."""
        issued_at = self.caller.issued_at
        return issued_at is not None and fenced(issued_at, self.org.deleted_at, self.member.deleted_at)


def fenced(received_at: datetime, *fences: datetime | None) -> bool:
    return any(fence is not None and received_at <= fence for fence in fences)
