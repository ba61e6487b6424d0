"""Takes another system's commitment events through the same door as everything else."""

from collections.abc import Sequence

from notewell.shared.bus.base import Bus, Outgoing
from notewell.shared.bus.consumer import Delivery
from notewell.shared.caller import Caller, Via
from notewell.shared.events.inbound import CommitmentChange, CommitmentEvent
from notewell.shared.events.pipeline import Line, Track, Work
from notewell.shared.events.topics import COMMANDS
from notewell.shared.ids import lane


def _command(delivery: Delivery[CommitmentEvent]) -> Outgoing:
    event = delivery.event
    vouched = {event.workspace_id: "member"} if event.workspace_id else {}
    work = Work(
        key=event.key,
        caller=Caller(via=Via.ASSISTANT, org_id=event.org_id, user_id=event.owner_id, workspaces=vouched),
        command=Track(event=CommitmentChange(**dict(event))),
        received_at=delivery.received_at,
        lines=[Line(role="user", text=event.text)] if event.text and event.type == "commitment.made" else [],
    )
    return Outgoing.of(COMMANDS, lane(event.org_id, event.owner_id), work, work.key, delivery.trace_id)


async def forward(bus: Bus, deliveries: Sequence[Delivery[CommitmentEvent]]) -> None:
    await bus.publish([_command(delivery) for delivery in deliveries])
