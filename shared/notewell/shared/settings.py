"""What organizations and people can set. A preset is only a bundle of these."""

from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from notewell.shared.fields import Name, Zone

Preset = Literal["standard", "personal", "per-agent", "curated", "simple", "team"]
Channel = Literal["in_app", "email"]


class Section(StrEnum):
    """The parts of context, by priority."""

    ORG = "org"
    PROFILE = "profile"
    COMMITMENTS = "commitments"
    RELEVANT = "relevant"
    RECENT = "recent"
    INDEX = "index"


class Behaviour(BaseModel, frozen=True):
    """The settings that a preset bundles."""

    personal_belongs_to: Literal["person", "person_and_agent", "person_and_workspace"] = "person"
    agents_start_with_memory: bool = True
    learning: Literal["each_turn", "each_fifth_turn", "daily_suggestions"] = "each_turn"
    approval: Literal["never", "per_agent", "every_save"] = "never"
    workspace_memory: bool = True
    private_work_goes_to: Literal["person", "workspace"] = "person"
    workflows_read_personal: bool = False
    org_memory: bool = True
    chat_search: bool = True
    admin_review: bool = False
    context_sections: list[Section] = list(Section)


class OrgSettings(Behaviour, frozen=True):
    preset: Preset = Field("standard", description="The bundle last applied.")
    enabled: bool = True
    daily_suggestions: bool = False
    timezone: Zone = "UTC"
    blocked_terms: list[Annotated[Name, Field(min_length=2)]] = Field([], max_length=1000)
    monthly_token_budget: int | None = Field(None, ge=0, le=10**15, description="Provider tokens a calendar month.")


class PersonSettings(BaseModel, frozen=True):
    memory: bool = True
    chat_search: bool = True
    daily_suggestions: bool = False
    org_learning: bool = True
    channels: list[Channel] = Field(["in_app"], max_length=2)


PRESETS: dict[Preset, Behaviour] = {
    "standard": Behaviour(),
    "personal": Behaviour(
        workspace_memory=False,
        org_memory=False,
        context_sections=[Section.PROFILE, Section.RELEVANT, Section.INDEX],
    ),
    "per-agent": Behaviour(
        personal_belongs_to="person_and_agent",
        agents_start_with_memory=False,
        learning="each_fifth_turn",
        approval="per_agent",
        workspace_memory=False,
        chat_search=False,
        admin_review=True,
        context_sections=[Section.ORG, Section.RELEVANT],
    ),
    "curated": Behaviour(
        learning="daily_suggestions",
        approval="every_save",
        workspace_memory=False,
        chat_search=False,
        context_sections=[Section.ORG, Section.PROFILE, Section.RECENT],
    ),
    "simple": Behaviour(workspace_memory=False, org_memory=False, chat_search=False, context_sections=[Section.RECENT]),
    "team": Behaviour(
        personal_belongs_to="person_and_workspace",
        private_work_goes_to="workspace",
        workflows_read_personal=True,
        org_memory=False,
        chat_search=False,
        context_sections=[Section.COMMITMENTS, Section.RECENT],
    ),
}


def no_wider_than(earlier: Behaviour, now: OrgSettings) -> OrgSettings:
    """For something said under earlier settings and stored under today's: on who sees it, the narrower holds."""
    was_narrowed = earlier.personal_belongs_to != "person"
    return now.model_copy(
        update={
            "personal_belongs_to": (earlier if was_narrowed else now).personal_belongs_to,
            "private_work_goes_to": (earlier if earlier.private_work_goes_to == "person" else now).private_work_goes_to,
            "approval": (now if earlier.approval == "never" else earlier).approval,
            "admin_review": earlier.admin_review and now.admin_review,
        }
    )


def with_preset_expanded(change: dict[str, Any]) -> dict[str, Any]:
    """A change that names a preset sets its whole bundle, except what the same change sets alone."""
    return PRESETS[change["preset"]].model_dump(mode="json") | change if "preset" in change else change
