"""Daily suggestions: reads chats that it has not seen, and sends the best statements through the door to wait."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import islice
from uuid import UUID

import structlog
from prometheus_client import Counter

from notewell.extractor import suggestion_rules as rules
from notewell.extractor import suggestion_store as store
from notewell.extractor.handlers import Extractor
from notewell.extractor.local import Exchange
from notewell.extractor.suggestion_rules import Said, Suggestion
from notewell.extractor.suggestion_store import Run, Unseen
from notewell.shared import directory, receipts, usage
from notewell.shared.bus.base import Outgoing
from notewell.shared.caller import Caller, Via
from notewell.shared.events.findings import Candidate
from notewell.shared.events.pipeline import Line, Save, Work
from notewell.shared.events.topics import COMMANDS
from notewell.shared.ids import derived, lane
from notewell.shared.memory import Scope, Source
from notewell.shared.models.blocking import blocked_in
from notewell.shared.postgres import Pool
from notewell.shared.retention import prune
from notewell.shared.situation import Situation, fenced

_MOST_CHATS, _MOST_SUGGESTIONS, _MOST_ATTEMPTS = 20, 5, 5
_LEASE = timedelta(minutes=10)
RUNS = Counter("notewell_suggestion_runs_total", "Daily suggestion runs", ["state"])
log = structlog.get_logger()


class TakenOver(Exception):
    """The run is no longer this replica's to finish."""


def _caller(org_id: str, user_id: str | None) -> Caller:
    return Caller(via=Via.ASSISTANT if user_id else Via.INTEGRATION, org_id=org_id, user_id=user_id)


def _work_for(run: Run, suggestion: Suggestion, now: datetime) -> Work:
    """A person's is saved from its chat, so that it is narrowed and fenced as that chat's. The other names none."""
    said = suggestion.latest
    save = Save(
        source=Source.SUGGESTED,
        kind=said.candidate.kind,
        scope=Scope.ORG if run.for_org else Scope.PERSONAL,
        chats=len(suggestion.chat_ids),
        # The exact time would tell a curator whose chat it was.
        said_at=now if run.for_org else said.said_at,
        known_since=said.received_at,
    )
    return Work(
        key=derived("suggestion", run.id, said.candidate.text),
        caller=_caller(run.org_id, run.user_id),
        chat=None if run.for_org else said.chat,
        command=save,
        lines=[Line(role="user", text=said.candidate.text)],
    )


@dataclass(frozen=True)
class Suggester:
    extractor: Extractor
    clock: Callable[[], datetime]

    @property
    def _pool(self) -> Pool:
        return self.extractor.runtime.pool

    async def plan_the_day(self) -> None:
        await store.add_daily_runs(self._pool, self.clock().astimezone(UTC).date())

    async def run_next(self) -> bool:
        """Says whether there was one. A run that breaks off is taken up again when its lease ends."""
        if not (run := await store.take_run(self._pool, self.clock(), self.clock() + _LEASE)):
            return False
        reader = await directory.situation(self._pool, _caller(run.org_id, run.user_id))
        if run.attempts > _MOST_ATTEMPTS:
            log.error("suggestion_run_failed", run=str(run.id))
            await self._end(run, "failed", "interrupted")
        elif not rules.is_on(reader):
            await self._end(run, "skipped", "learning_off")
        elif await usage.budget_is_spent(self._pool, reader):
            await self._end(run, "skipped", "budget_spent")
        elif not (chats := await self._unseen(run)):
            await self._end(run, "skipped", "nothing_new")
        else:
            suggested = await self._offer(run, await self._suggestions(run, reader, chats))
            await self._end(run, "done", None, chats, suggested)
        return True

    async def _end(
        self, run: Run, state: str, reason: str | None, read: Sequence[Unseen] = (), suggested: int = 0
    ) -> None:
        await store.end_run(self._pool, run, state, reason, read, suggested)
        RUNS.labels(state).inc()

    async def _renew(self, run: Run) -> None:
        if not await store.keep_run(self._pool, run, self.clock() + _LEASE):
            raise TakenOver

    async def _readable(self, run: Run, chats: Sequence[Unseen]) -> list[tuple[Unseen, Situation]]:
        """Those that the reader may look at as things now stand, each with its speaker's situation."""
        asked = [(_caller(run.org_id, unseen.user_id), view) for unseen in chats for view in unseen.views]
        situations, readable = iter(await directory.situations(self._pool, asked)), []
        for unseen in chats:
            views = list(islice(situations, len(unseen.views)))
            was_reset = fenced(unseen.received_at, views[0].member.reset_at)
            if not was_reset and all(rules.may_read(view, for_org=run.for_org) for view in views):
                readable.append((unseen, views[0]))
        return readable

    async def _unseen(self, run: Run) -> list[Unseen]:
        chosen: list[Unseen] = []
        chat_ids: set[str] = set()
        before = None
        while len(chat_ids) < _MOST_CHATS:
            page = await store.unseen_chats(self._pool, run, self.clock() - store.LOOKS_BACK, before)
            for unseen, _ in await self._readable(run, page):
                if unseen.chat.id in chat_ids or len(chat_ids) < _MOST_CHATS:
                    chosen.append(unseen)
                    chat_ids.add(unseen.chat.id)
            if len(page) < store.PAGE:
                break
            before = page[-1].last
        return chosen

    async def _suggestions(self, run: Run, reader: Situation, chats: Sequence[Unseen]) -> list[Suggestion]:
        found = {}
        for chat in chats:
            await self._renew(run)
            for unseen, speaker in await self._readable(run, [chat]):
                found[unseen.last] = await self._statements(run, reader, unseen, speaker)
        # A language model can take minutes, in which someone may have opted out or been erased.
        statements = [said for unseen, _ in await self._readable(run, chats) for said in found.get(unseen.last, ())]
        compare = partial(self.extractor.tagger.compare, task="statement")
        suggestions = await self.extractor.runtime.inference.run(rules.merged, statements, compare)
        return [one for one in suggestions if not (run.for_org and rules.is_single_record(one))]

    async def _statements(self, run: Run, reader: Situation, unseen: Unseen, speaker: Situation) -> list[Said]:
        since = max(filter(None, (self.clock() - store.LOOKS_BACK, speaker.member.reset_at)))
        turns = await store.turns_of(self._pool, run, unseen, since)
        exchanges = [
            Exchange(
                user=[text for role, text in turn.messages if role == "user"],
                assistant=[],
                earlier=turns[number - 1].messages if number else [],
                at=turn.said_at.astimezone(speaker.zone),
            )
            for number, turn in enumerate(turns)
        ]
        statements = [
            Said(candidate, unseen.user_id, unseen.chat, turn.said_at, turn.received_at)
            for turn, findings in zip(turns, await self.extractor.findings(exchanges, reader), strict=True)
            for candidate in findings.candidates
            if rules.suits(candidate, for_org=run.for_org)
        ]
        candidates = [statement.candidate for statement in statements]
        clear = await self.extractor.runtime.inference.map(lambda some: map(self._stands_clear, some), candidates)
        return [said for said, is_clear in zip(statements, clear, strict=True) if is_clear]

    def _stands_clear(self, candidate: Candidate) -> bool:
        [reading] = self.extractor.tagger.read([candidate.sentence])
        return rules.stands_clear(candidate, blocked_in(candidate.sentence, reading))

    async def _offer(self, run: Run, suggestions: Sequence[Suggestion]) -> int:
        """Only the filter and the writer know what is blocked, known or dropped, so more go out until five wait."""
        works = (_work_for(run, suggestion, self.clock()) for suggestion in suggestions)
        while (waiting := await self._waiting(run.sent)) < _MOST_SUGGESTIONS:
            if not (wave := list(islice(works, _MOST_SUGGESTIONS - waiting))):
                break
            run.sent.extend(work.key for work in wave if work.key not in run.sent)
            await self._renew(run)
            key = lane(run.org_id, run.user_id)
            await self.extractor.runtime.bus.publish([Outgoing.of(COMMANDS, key, work, work.key) for work in wave])
            await self._until_handled([work.key for work in wave])
        return waiting

    async def _waiting(self, keys: Sequence[UUID]) -> int:
        finished = (await receipts.load(self._pool, keys)).values()
        return sum(step.type == "waiting" for one in finished for step in one.result.receipt.steps)

    async def _until_handled(self, keys: list[UUID]) -> None:
        """Work that was fenced is settled without a receipt, and work that failed has a receipt without being so."""
        async with asyncio.timeout(self.extractor.runtime.config.wait_seconds):
            while set(keys) - await receipts.settled(self._pool, keys) - set(await receipts.load(self._pool, keys)):
                await asyncio.sleep(0.02)


async def start(extractor: Extractor) -> None:
    runtime, suggester = extractor.runtime, Suggester(extractor, partial(datetime.now, UTC))
    await runtime.repeat("suggestion-days", suggester.plan_the_day, every=60)
    await runtime.repeat("suggestions", suggester.run_next, every=0.2)
    await runtime.repeat("suggestion-pruning", partial(prune, runtime.pool, store.RETENTION), every=3600)
