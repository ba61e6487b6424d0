"""The one answer to "who may see this". SQL filters, vector filters, events and exports all derive from it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, StrEnum, auto
from functools import lru_cache
from uuid import UUID

from notewell.shared.caller import Via
from notewell.shared.events.inbound import Chat, ProjectMode, Surface, Visibility
from notewell.shared.ids import derived
from notewell.shared.memory import Scope
from notewell.shared.situation import Situation


class May(Flag):
    NOTHING = 0
    READ_PERSONAL = auto()
    LEARN_PERSONAL = auto()
    READ_WORKSPACE = auto()
    LEARN_WORKSPACE = auto()
    READ_ORG = auto()
    SEARCH_OWN_CHATS = auto()
    SEARCH_PROJECT_CHATS = auto()
    BE_READ_DAILY = auto()
    KEEP_NOTES = auto()

    LEARN = LEARN_PERSONAL | LEARN_WORKSPACE
    PERSONAL = READ_PERSONAL | LEARN_PERSONAL
    WORKSPACE = READ_WORKSPACE | LEARN_WORKSPACE
    SEARCH_CHATS = SEARCH_OWN_CHATS | SEARCH_PROJECT_CHATS
    BE_ARCHIVED = SEARCH_OWN_CHATS | BE_READ_DAILY


class Reason(StrEnum):
    """Why memory is off in a chat. Receipts show it."""

    ANONYMOUS = "anonymous"
    PUBLIC_CHAT = "public_chat"
    SURFACE = "surface_without_memory"
    SHARED_CHAT = "shared_chat"
    WORKSPACE_CHAT = "workspace_chat"
    READ_ONLY_RUN = "read_only_run"
    SHARED_PROJECT = "shared_project"
    PROJECT_ONLY = "project_only"
    ORG_OFF = "org_memory_switch_off"
    WORKSPACE_OFF = "workspace_switch_off"
    AGENT_OFF = "agent_memory_off"
    PERSON_OFF = "person_memory_off"
    NO_WORKSPACE_MEMORY = "workspace_memory_off"
    NOT_A_MEMBER = "not_a_workspace_member"


_EVERYTHING = ~May.NOTHING
_SIGNED_IN = May.READ_ORG | May.KEEP_NOTES
_PRIVATE = _SIGNED_IN | May.PERSONAL | May.READ_WORKSPACE | May.SEARCH_OWN_CHATS | May.BE_READ_DAILY


def _mode(chat: Chat) -> ProjectMode | None:
    return chat.project.mode if chat.project else None


def _is_read_only_run(chat: Chat) -> bool:
    return chat.surface in (Surface.WORKFLOW, Surface.SPECIAL) or chat.branched_from_other


# The first row that fits decides.
_CHATS: tuple[tuple[Reason, Callable[[Chat], bool], May], ...] = (
    (Reason.PUBLIC_CHAT, lambda c: c.visibility is Visibility.PUBLIC, May.NOTHING),
    (Reason.SURFACE, lambda c: c.surface in (Surface.PLAYGROUND, Surface.DEPLOYMENT, Surface.API), May.NOTHING),
    (
        Reason.WORKSPACE_CHAT,
        lambda c: c.visibility is Visibility.WORKSPACE,
        _SIGNED_IN | May.WORKSPACE | May.BE_READ_DAILY,
    ),
    (Reason.SHARED_CHAT, lambda c: c.visibility is Visibility.SHARED, _SIGNED_IN),
    (Reason.READ_ONLY_RUN, _is_read_only_run, _SIGNED_IN | May.READ_WORKSPACE),
    (Reason.SHARED_PROJECT, lambda c: _mode(c) is ProjectMode.SHARED, _SIGNED_IN | May.SEARCH_CHATS),
    (Reason.PROJECT_ONLY, lambda c: _mode(c) is ProjectMode.PROJECT_ONLY, _SIGNED_IN | May.SEARCH_OWN_CHATS),
)


def _agent_is_off(s: Situation) -> bool:
    has_memory = s.settings.agents_start_with_memory if s.agent.memory is None else s.agent.memory
    return bool(s.chat and s.chat.agent_id) and not has_memory


def _wants_daily_read(s: Situation) -> bool:
    person = s.member.settings
    for_org = s.settings.daily_suggestions and s.settings.org_memory and person.org_learning
    return for_org or (person.daily_suggestions and person.memory)


# Every switch that applies takes something away.
_SWITCHES: tuple[tuple[Reason | None, Callable[[Situation], bool], May], ...] = (
    (Reason.ANONYMOUS, lambda s: s.caller.user_id is None, _EVERYTHING),
    (Reason.ORG_OFF, lambda s: not s.settings.enabled, _EVERYTHING),
    (Reason.WORKSPACE_OFF, lambda s: not s.workspace.enabled, _EVERYTHING),
    (Reason.AGENT_OFF, _agent_is_off, _EVERYTHING),
    (Reason.PERSON_OFF, lambda s: not s.member.settings.memory, May.PERSONAL | May.LEARN | May.KEEP_NOTES),
    (Reason.NO_WORKSPACE_MEMORY, lambda s: not s.settings.workspace_memory, May.WORKSPACE),
    (Reason.NOT_A_MEMBER, lambda s: not s.chat or s.chat.workspace_id not in s.workspaces, May.WORKSPACE),
    (None, lambda s: not s.settings.org_memory, May.READ_ORG),
    (None, lambda s: not (s.settings.chat_search and s.member.settings.chat_search), May.SEARCH_CHATS),
    (None, lambda s: s.caller.via is not Via.ASSISTANT, May.SEARCH_PROJECT_CHATS),
    (None, lambda s: not _wants_daily_read(s), May.BE_READ_DAILY),
)


@dataclass(frozen=True)
class Grant:
    may: May
    # Why nothing is learned here; None when something can be.
    reason: Reason | None


def grant(situation: Situation) -> Grant:
    """What memory may do in the situation's chat. Where the caller and the directory disagree, the stricter wins."""
    may, reason = _EVERYTHING, None
    limits = [_row_for(chat, situation) for chat in situation.views_of_chat]
    limits += [(why, ~taken) for why, applies, taken in _SWITCHES if applies(situation)]
    for why, allowed in limits:
        if may & May.LEARN and not may & allowed & May.LEARN:
            # A private view that meets a workspace view has no reason of its own.
            reason = why or Reason.SHARED_CHAT
        may &= allowed
    return Grant(may, reason)


def _row_for(chat: Chat, situation: Situation) -> tuple[Reason | None, May]:
    reason, may = next(((why, may) for why, fits, may in _CHATS if fits(chat)), (None, _PRIVATE))
    runs_for_one_person = chat.surface is Surface.WORKFLOW and not chat.branched_from_other
    if reason is Reason.READ_ONLY_RUN and runs_for_one_person and situation.settings.workflows_read_personal:
        may |= May.READ_PERSONAL if _mode(chat) in (None, ProjectMode.DEFAULT) else May.NOTHING
    return reason, may


@lru_cache(maxsize=8192)
def space_of(org_id: str, scope: Scope, holder_id: str | None = None) -> UUID:
    """The key under which one person's, one workspace's or the organization's memory is stored, locked and indexed."""
    return derived("space", org_id, scope, holder_id)


def shelf_of(org_id: str, user_id: str | None, project_id: str | None) -> UUID:
    """The key for archived chats: a person's, a person's in one project, or (with no person) a shared project's."""
    return derived("shelf", org_id, user_id, project_id)


def to_agent(agent_id: str | None) -> str:
    return f"agent:{agent_id or ''}"


def to_workspace(workspace_id: str | None) -> str:
    return f"workspace:{workspace_id or ''}"


@dataclass(frozen=True)
class Reach:
    """The memories that a caller may read. `reading.WITHIN_REACH` is its SQL."""

    spaces: tuple[UUID, ...] = ()
    # Personal memory stays with the agent or workspace that it was learned for. None is the owner's own view of all.
    narrowings: tuple[str, ...] | None = None
    viewer_id: str | None = None
    curates_org: bool = False
    only_reviewable: bool = False


def reach(situation: Situation) -> Reach:
    """In a chat, what that chat may use. Without one, all that is theirs: a switch stops a key, but no person."""
    caller, chat = situation.caller, situation.chat
    personal, org = space_of(caller.org_id, Scope.PERSONAL, caller.user_id), space_of(caller.org_id, Scope.ORG)
    if chat is None:
        shared = [space_of(caller.org_id, Scope.WORKSPACE, workspace_id) for workspace_id in situation.workspaces]
        spaces = (personal, *shared, org) if caller.via is Via.PERSON else ()
        if caller.via is Via.INTEGRATION and (settings := situation.settings).enabled:
            spaces = (*(shared if settings.workspace_memory else ()), *([org] if settings.org_memory else ()))
        return Reach(spaces, viewer_id=caller.user_id, curates_org=situation.curates_org)
    may = grant(situation).may
    offered = (
        (May.READ_PERSONAL, personal),
        (May.READ_WORKSPACE, space_of(caller.org_id, Scope.WORKSPACE, chat.workspace_id)),
        (May.READ_ORG, org),
    )
    narrowings = ("", to_agent(chat.agent_id), to_workspace(chat.workspace_id))
    return Reach(tuple(space for needed, space in offered if needed in may), narrowings, caller.user_id)


def review_reach(situation: Situation, owner_id: str) -> Reach:
    """What an admin may inspect of someone's personal memory: only what was stored while review was on."""
    if not (situation.is_admin and situation.settings.admin_review):
        return Reach()
    personal = space_of(situation.caller.org_id, Scope.PERSONAL, owner_id)
    return Reach((personal,), viewer_id=situation.caller.user_id, only_reviewable=True)


@dataclass(frozen=True)
class Shelves:
    """The archived chats that a search may look through."""

    shelves: tuple[UUID, ...] = ()
    # When set, only this person's turns on those shelves.
    only_user_id: str | None = None


def shelves(situation: Situation) -> Shelves:
    may, caller, project_id = grant(situation).may, situation.caller, situation.project_id
    if May.SEARCH_OWN_CHATS not in may:
        return Shelves()
    own = shelf_of(caller.org_id, caller.user_id, project_id)
    if project_id is None:
        return Shelves((own,), caller.user_id)
    pooled = shelf_of(caller.org_id, None, project_id)
    return Shelves((own, pooled), None if May.SEARCH_PROJECT_CHATS in may else caller.user_id)


def must_ask(situation: Situation, tool: str) -> bool:
    """Whether the person has to agree before an assistant's `save` or `search` takes effect."""
    if situation.settings.approval == "per_agent":
        return (situation.agent.save if tool == "save" else situation.agent.search) == "ask"
    return situation.settings.approval == "every_save" and tool == "save"
