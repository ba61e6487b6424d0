"""Passes on only what may be kept. Whatever else the writer needs goes to it through Postgres, not the bus."""

from collections.abc import Sequence
from dataclasses import dataclass

from notewell.privacy_filter import store
from notewell.privacy_filter.screen import read_ahead, screen
from notewell.shared import directory
from notewell.shared.bus.base import Outgoing
from notewell.shared.bus.consumer import Delivery
from notewell.shared.events.findings import Candidate, Findings
from notewell.shared.events.pipeline import Command, Parcel, Save, Work
from notewell.shared.events.topics import CLEARED
from notewell.shared.ids import lane
from notewell.shared.memory import Kind
from notewell.shared.models.masking import mask
from notewell.shared.models.tagger import Tagger
from notewell.shared.runtime import Runtime

# Most turns hold nothing to read.
_SLICE = 24


def _with_cleared_names(tagger: Tagger, command: Command, findings: Findings, org_terms: Sequence[str]) -> Command:
    """A restored memory brings a title and an owner. Each stays if its text vouches for it or it passes alone."""
    if not isinstance(command, Save) or command.restored is None:
        return command

    def passes(name: str) -> bool:
        if any(name.casefold() in kept.text.casefold() for kept in findings.candidates):
            return True
        alone = Candidate(text=name, kind=Kind.OTHER)
        return not findings.blocked and not screen(tagger, [alone], [org_terms])[0].blocked

    names = {"title": command.restored.title, "owner": command.restored.owner}
    refused = {field: None for field, name in names.items() if name and not passes(name)}
    return command.model_copy(update={"restored": command.restored.model_copy(update=refused)})


def cleared(tagger: Tagger, work: Work, org_terms: Sequence[str]) -> tuple[Work, Parcel]:
    candidates, chat = work.findings.candidates, work.chat
    screened = screen(tagger, candidates, [org_terms] * len(candidates))
    blocked = {*work.findings.blocked, *(category for one in screened for category in one.blocked)}
    findings = Findings(candidates=[kept for one in screened for kept in one.kept], blocked=sorted(blocked))
    masked = [line.text if line.masked else mask(tagger, [line.text])[0] for line in work.lines]
    parcel = Parcel(
        lines=[line.model_copy(update={"text": text}) for line, text in zip(work.lines, masked, strict=True)],
        chat_title=mask(tagger, [chat.title])[0] if work.lines and chat and chat.title else None,
        requests=work.findings.requests,
    )
    # A platform often makes a chat's title from its first message.
    untitled = chat and chat.model_copy(update={"title": None})
    command = _with_cleared_names(tagger, work.command, findings, org_terms)
    return work.model_copy(update={"command": command, "findings": findings, "lines": [], "chat": untitled}), parcel


@dataclass(frozen=True)
class PrivacyFilter:
    runtime: Runtime
    tagger: Tagger

    async def handle(self, deliveries: Sequence[Delivery[Work]]) -> None:
        pool, works = self.runtime.pool, [delivery.event for delivery in deliveries]
        situations = await directory.situations(pool, [(w.caller, None) for w in works if w.findings.candidates])
        org_terms = {situation.caller.org_id: situation.settings.blocked_terms for situation in situations}

        def clear(some: Sequence[Work]) -> list[tuple[Work, Parcel]]:
            read_ahead(self.tagger, [candidate for work in some for candidate in work.findings.candidates])
            return [cleared(self.tagger, work, org_terms.get(work.caller.org_id, ())) for work in some]

        done = await self.runtime.inference.map(clear, works, _SLICE)
        await store.hand_over(pool, [(work, parcel) for work, parcel in done if parcel.lines or parcel.requests])
        await self.runtime.bus.publish(
            [
                Outgoing.of(CLEARED, lane(work.caller.org_id, work.caller.user_id), work, work.key, d.trace_id)
                for (work, _), d in zip(done, deliveries, strict=True)
            ]
        )
