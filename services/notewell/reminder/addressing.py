"""Decides whom a due commitment reminds, and whether that is now, later or never."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from notewell.shared.audience import Reason, grant, to_agent
from notewell.shared.caller import Caller, Via
from notewell.shared.events.inbound import Chat, Visibility
from notewell.shared.memory import Scope
from notewell.shared.situation import Situation


@dataclass(frozen=True)
class Commitment:
    memory_id: UUID
    org_id: str
    scope: str
    owner_id: str | None
    assignee_id: str | None
    author_id: str | None
    workspace_id: str | None
    narrowed_to: str
    due_at: datetime
    # Its project, if that is project-only.
    hidden_by: str | None

    @property
    def recipient_id(self) -> str | None:
        return self.owner_id if self.scope == Scope.PERSONAL else self.assignee_id or self.author_id

    @property
    def agent_id(self) -> str | None:
        prefix = to_agent(None)
        return (self.narrowed_to.removeprefix(prefix) or None) if self.narrowed_to.startswith(prefix) else None

    @property
    def setting(self) -> tuple[Caller, Chat]:
        """The recipient in a chat of the kind that the commitment belongs to, so that the same switches apply."""
        chat = Chat.model_construct(
            id="",
            visibility=Visibility.WORKSPACE if self.scope == Scope.WORKSPACE else Visibility.PRIVATE,
            agent_id=self.agent_id,
            workspace_id=self.workspace_id,
        )
        return Caller(via=Via.ASSISTANT, org_id=self.org_id, user_id=self.recipient_id), chat


def has_lapsed(commitment: Commitment, situation: Situation) -> bool:
    """There is nobody left to remind."""
    has_left = commitment.workspace_id is not None and commitment.workspace_id not in situation.workspaces
    return commitment.recipient_id is None or has_left


def held_by(commitment: Commitment, situation: Situation) -> str | None:
    """The directory entry, as `kind:id`, whose switch the reminder waits for."""
    if commitment.hidden_by:
        return f"project:{commitment.hidden_by}"
    match grant(situation).reason:
        case Reason.WORKSPACE_OFF:
            return f"workspace:{commitment.workspace_id}"
        case Reason.AGENT_OFF:
            return f"agent:{commitment.agent_id}"
        case Reason.PERSON_OFF:
            return f"member:{commitment.recipient_id}"
        case None if commitment.scope != Scope.ORG or situation.settings.org_memory:
            return None
    return "org:"
