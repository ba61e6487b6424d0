"""Decides whose memory a statement goes to, and whether it has to wait for approval."""

from dataclasses import dataclass
from uuid import UUID

from notewell.shared.audience import May, Reason, grant, must_ask, space_of, to_agent, to_workspace
from notewell.shared.caller import Via
from notewell.shared.errors import Code, Refused
from notewell.shared.events.findings import About, Candidate
from notewell.shared.events.pipeline import Save
from notewell.shared.memory import Kind, Scope, Source, Status
from notewell.shared.situation import Situation, WorkspaceEntry

_FROM_AN_AGENT = (Kind.ADVICE, Kind.DECISION, Kind.COMMITMENT)


@dataclass(frozen=True)
class Place:
    org_id: str
    scope: Scope
    status: Status
    owner_id: str | None = None
    workspace_id: str | None = None
    narrowed_to: str = ""
    project_id: str | None = None

    @property
    def space(self) -> UUID:
        return space_of(self.org_id, self.scope, self.owner_id or self.workspace_id)


def _is_work(candidate: Candidate) -> bool:
    return candidate.about is About.WORK and candidate.kind is not Kind.PREFERENCE


def _personal(situation: Situation, candidate: Candidate, status: Status, workspace_id: str | None = None) -> Place:
    caller, chat, belongs_to = situation.caller, situation.chat, situation.settings.personal_belongs_to
    workspace_id, narrowed_to = chat.workspace_id if chat else workspace_id, ""
    if belongs_to == "person_and_agent" and chat:
        narrowed_to = to_agent(chat.agent_id)
    if belongs_to == "person_and_workspace" and (chat or workspace_id):
        narrowed_to = to_workspace(workspace_id)
    else:
        workspace_id = None
    # Only what is plainly about the person leaves the project, since it may later become project-only.
    is_general = candidate.kind is Kind.PREFERENCE or (
        candidate.about is not About.WORK and not candidate.area and candidate.kind in (Kind.FACT, Kind.RULE)
    )
    project_id = None if is_general else situation.project_id
    return Place(caller.org_id, Scope.PERSONAL, status, caller.user_id, workspace_id, narrowed_to, project_id)


def in_chat(situation: Situation, candidate: Candidate, status: Status) -> Place | None:
    """Where a statement from this chat goes, if anywhere."""
    assert situation.chat is not None
    may, org_id = grant(situation).may, situation.caller.org_id
    workspace = Place(org_id, Scope.WORKSPACE, status, workspace_id=situation.chat.workspace_id)
    if May.LEARN_WORKSPACE in may:
        unfit = candidate.private or (candidate.by_agent and candidate.kind not in _FROM_AN_AGENT)
        return None if unfit else workspace
    if May.LEARN_PERSONAL not in may or candidate.by_agent:
        return None
    shared_by_default = situation.settings.private_work_goes_to == "workspace" and _is_work(candidate)
    shared = candidate.for_team or (shared_by_default and situation.project_id is None)
    if shared and not candidate.private and May.READ_WORKSPACE in may:
        return workspace
    return _personal(situation, candidate, status)


def learned_status(situation: Situation) -> Status:
    return Status.WAITING if must_ask(situation, "save") else Status.KEPT


def _off(reason: Reason | str | None) -> Refused:
    return Refused(Code.MEMORY_OFF, f"Memory is off here: {reason}.")


def for_save(situation: Situation, save: Save, candidate: Candidate, workspace: WorkspaceEntry) -> Place:
    """Where an explicit save goes. `workspace` is the one that the save names, if it names one."""
    caller, settings = situation.caller, situation.settings
    if not settings.enabled:
        raise _off(Reason.ORG_OFF)
    by_hand = save.source is Source.HAND
    status = (
        Status.WAITING if save.source is Source.SUGGESTED else Status.KEPT if by_hand else learned_status(situation)
    )
    scope = save.scope
    if caller.via is Via.INTEGRATION:
        scope, status = scope or (Scope.WORKSPACE if save.workspace_id else Scope.ORG), Status.KEPT
    if scope is Scope.ORG:
        if not settings.org_memory or (situation.chat and May.READ_ORG not in grant(situation).may):
            raise _off("org_memory_off")
        return Place(caller.org_id, Scope.ORG, Status.KEPT if by_hand and situation.curates_org else Status.WAITING)
    if situation.chat:
        return _saved_in_chat(situation, save, candidate, status)
    if scope is Scope.WORKSPACE:
        return _saved_to_workspace(situation, save.workspace_id, workspace, status)
    if caller.user_id is None:
        raise Refused(Code.NOT_FOUND, "An organization key has no personal memory.")
    if not situation.member.settings.memory:
        raise _off(Reason.PERSON_OFF)
    return _personal(situation, candidate, status, save.workspace_id)


def _saved_in_chat(situation: Situation, save: Save, candidate: Candidate, status: Status) -> Place:
    assert situation.chat is not None
    if save.workspace_id not in (None, situation.chat.workspace_id):
        raise Refused(Code.NOT_FOUND, "A chat can save only to its own workspace.")
    wishes = {"private": candidate.private, "for_team": False}
    if save.scope:
        wishes = {"private": save.scope is Scope.PERSONAL, "for_team": save.scope is Scope.WORKSPACE}
    place = in_chat(situation, candidate.model_copy(update=wishes), status)
    if place is None or save.scope not in (None, place.scope):
        fallback = Reason.NO_WORKSPACE_MEMORY if save.scope is Scope.WORKSPACE else Reason.WORKSPACE_CHAT
        raise _off(grant(situation).reason or fallback)
    return place


def _saved_to_workspace(situation: Situation, workspace_id: str | None, entry: WorkspaceEntry, status: Status) -> Place:
    if workspace_id is None:
        raise Refused(Code.INVALID, "workspace_id is required when scope is workspace.")
    if situation.caller.via is not Via.INTEGRATION and workspace_id not in situation.workspaces:
        raise Refused(Code.NOT_FOUND, "No such workspace.")
    if not situation.settings.workspace_memory:
        raise _off(Reason.NO_WORKSPACE_MEMORY)
    if not entry.enabled:
        raise _off(Reason.WORKSPACE_OFF)
    return Place(situation.caller.org_id, Scope.WORKSPACE, status, workspace_id=workspace_id)
