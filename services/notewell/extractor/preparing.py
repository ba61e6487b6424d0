"""Makes one piece of work of each turn or command, with what the local extractor finds in it."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from notewell.extractor import local
from notewell.shared.audience import May, grant
from notewell.shared.bus.consumer import Delivery
from notewell.shared.caller import Caller, Via
from notewell.shared.events.findings import Findings, Request
from notewell.shared.events.inbound import Turn
from notewell.shared.events.pipeline import Learn, Line, Mention, SaveNotes, Work
from notewell.shared.models.tagger import Tagger
from notewell.shared.situation import Situation
from notewell.shared.text.frames import without_context

_SPOKEN = ("user", "assistant")


def work_for(delivery: Delivery[Turn]) -> Work:
    turn = delivery.event
    return Work(
        key=turn.key,
        caller=Caller(via=Via.ASSISTANT, org_id=turn.org_id, user_id=turn.user_id),
        chat=turn.chat,
        command=Learn(turn_id=turn.id, speaker=turn.user, at=turn.at or delivery.received_at, replaces=turn.replaces),
        lines=[Line(role=m.role, speaker=m.name, text=m.text) for m in turn.messages if m.role in _SPOKEN],
        earlier=[Line(role=m.role, text=m.text) for m in turn.earlier if m.role in _SPOKEN],
    )


def exchange_of(work: Work, turn: Learn, situation: Situation) -> local.Exchange:
    zone = ZoneInfo(turn.speaker.timezone) if turn.speaker and turn.speaker.timezone else situation.zone
    first_said = next((number for number, line in enumerate(work.lines) if line.role == "user"), 0)
    return local.Exchange(
        user=[line.text for line in work.lines if line.role == "user"],
        assistant=[line.text for line in work.lines if line.role == "assistant"],
        earlier=[(line.role, line.text) for line in (*work.earlier, *work.lines[:first_said])],
        at=turn.at.astimezone(zone),
        learn_from_agent=May.LEARN_WORKSPACE in grant(situation).may,
    )


def _lines_to_archive(work: Work, turn: Learn, situation: Situation) -> list[Line]:
    """Text goes no further than this service unless search or a daily read needs it."""
    if turn.import_started_at or not grant(situation).may & May.BE_ARCHIVED:
        return []
    return [line.model_copy(update={"text": without_context(line.text)}) for line in work.lines]


def extracted(tagger: Tagger, given: Sequence[tuple[Work, Situation]]) -> list[Work]:
    exchanges = {
        number: exchange_of(work, work.command, situation)
        for number, (work, situation) in enumerate(given)
        if isinstance(work.command, Learn) and grant(situation).may & May.LEARN
    }
    learned = dict(zip(exchanges, local.extract(tagger, [*exchanges.values()]), strict=True))
    return [_prepared(tagger, *one, learned.get(number) or Findings()) for number, one in enumerate(given)]


def _prepared(tagger: Tagger, work: Work, situation: Situation, findings: Findings) -> Work:
    assert work.received_at is not None
    command, texts, lines = work.command, [line.text for line in work.lines], []
    if isinstance(command, Learn):
        lines = _lines_to_archive(work, command, situation)
    elif isinstance(command, Mention):
        findings = Findings(requests=[Request(action=command.action, text=text) for text in texts])
    elif isinstance(command, SaveNotes):
        lines = work.lines
    elif texts:
        said_at = getattr(command, "said_at", None) or work.received_at
        [findings] = local.describe(tagger, texts[:1], said_at.astimezone(situation.zone))
    return work.model_copy(update={"findings": findings, "lines": lines, "earlier": []})
