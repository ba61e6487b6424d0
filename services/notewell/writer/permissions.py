"""Decides who may do what to a memory that they can already see."""

from notewell.shared.caller import Via
from notewell.shared.errors import Code, Refused
from notewell.shared.events.pipeline import Decision
from notewell.shared.memory import CommitmentState, Scope, Source, Status
from notewell.shared.situation import Situation
from notewell.writer.stored import Stored

# The statuses in which each decision makes sense. One that has already been made is not an error.
_APPLIES_TO: dict[Decision, tuple[Status, ...]] = {
    "keep": (Status.WAITING, Status.DROPPED, Status.KEPT),
    "drop": (Status.WAITING, Status.KEPT, Status.DROPPED),
    "restore": (Status.DROPPED, Status.WAITING, Status.KEPT),
    "retract": (Status.KEPT, Status.RETRACTED),
    "done": (Status.KEPT,),
    "cancel": (Status.KEPT,),
}


def _added_it(situation: Situation, memory: Stored) -> bool:
    if situation.caller.via is Via.INTEGRATION:
        return memory.source == Source.INTEGRATION and memory.scope == Scope.WORKSPACE
    return memory.author_id is not None and memory.author_id == situation.caller.user_id


def answers_for(situation: Situation, memory: Stored) -> bool:
    """Its owner; in a workspace, whoever added it and the workspace's owner; in the organization, a curator."""
    if memory.scope == Scope.PERSONAL:
        return memory.owner_id == situation.caller.user_id
    if memory.scope == Scope.ORG:
        return situation.curates_org
    return _added_it(situation, memory) or situation.workspaces.get(memory.workspace_id or "") == "owner"


def may_close(situation: Situation, memory: Stored) -> bool:
    is_assignee = memory.assignee_id is not None and memory.assignee_id == situation.caller.user_id
    return answers_for(situation, memory) or (is_assignee and memory.scope == Scope.WORKSPACE)


def check_decision(situation: Situation, decision: Decision, memory: Stored) -> None:
    closes = decision in ("done", "cancel")
    if decision in ("keep", "drop", "restore") and situation.caller.via is not Via.PERSON:
        raise Refused(Code.NOT_ALLOWED, "Only a person can approve or refuse a memory.")
    if not (may_close if closes else answers_for)(situation, memory):
        raise Refused(Code.NOT_ALLOWED, f"You may not {decision} this memory.")
    if decision == "drop" and memory.status == Status.KEPT:
        check_not_a_record(memory)
    if memory.status not in _APPLIES_TO[decision]:
        raise Refused(Code.CONFLICT, f"A {memory.status} memory does not take '{decision}'.")
    if closes and memory.state is None:
        raise Refused(Code.CONFLICT, "This memory is not a commitment.")


def check_not_a_record(memory: Stored) -> None:
    if memory.scope == Scope.WORKSPACE:
        raise Refused(Code.NOT_ALLOWED, "Workspace memory is a record: an entry can only be retracted.")


def check_change(situation: Situation, memory: Stored) -> None:
    """For an edit or a delete."""
    check_not_a_record(memory)
    if not answers_for(situation, memory):
        raise Refused(Code.NOT_ALLOWED, "You may not change this memory.")


def check_reschedule(situation: Situation, memory: Stored) -> None:
    check_decision(situation, "done", memory)
    if memory.state != CommitmentState.OPEN:
        raise Refused(Code.CONFLICT, "This commitment is closed.")
