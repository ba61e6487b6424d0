"""Takes turns and commands to the privacy filter, by way of the language model where one is configured."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING
from uuid import uuid4

from notewell.extractor import local
from notewell.extractor.model_queue import MOST_WAITING, ModelQueue, Waiting
from notewell.extractor.preparing import exchange_of, extracted, work_for
from notewell.extractor.prompt import question_for
from notewell.shared import directory, metrics, receipts, usage
from notewell.shared.audience import May, grant
from notewell.shared.bus.base import Outgoing
from notewell.shared.bus.consumer import Delivery
from notewell.shared.events.findings import Findings
from notewell.shared.events.inbound import Turn
from notewell.shared.events.outbound import TokensUsed
from notewell.shared.events.pipeline import Learn, Work
from notewell.shared.events.topics import CANDIDATES
from notewell.shared.ids import lane
from notewell.shared.models.masking import mask
from notewell.shared.models.tagger import Tagger
from notewell.shared.postgres import transaction
from notewell.shared.runtime import Runtime
from notewell.shared.situation import Situation, fenced

if TYPE_CHECKING:
    from notewell.extractor.language_model import LanguageModel

_LEASE_MARGIN_SECONDS = 15


class Extractor:
    def __init__(self, runtime: Runtime, tagger: Tagger, model: "LanguageModel | None" = None) -> None:
        self.runtime, self.tagger, self._model = runtime, tagger, model
        concurrency, seconds = (model.config.llm_concurrency, model.config.llm_seconds) if model else (1, 0)
        # Without a model it only drains what an earlier run with one has left.
        self.queue = ModelQueue(runtime.pool, concurrency, seconds + _LEASE_MARGIN_SECONDS, self._finish)

    async def handle_turns(self, deliveries: Sequence[Delivery[Turn]]) -> None:
        await self.handle_commands([Delivery(work_for(d), d.received_at, d.trace_id) for d in deliveries])

    async def handle_commands(self, deliveries: Sequence[Delivery[Work]]) -> None:
        works = [d.event.model_copy(update={"received_at": d.event.received_at or d.received_at}) for d in deliveries]
        situations = await directory.situations(self.runtime.pool, [(work.caller, work.chat) for work in works])
        items = await self.runtime.inference.map(self._read, list(zip(works, situations, strict=True)))
        for item, delivery in zip(items, deliveries, strict=True):
            item.trace_id = delivery.trace_id
        ready = await self._queue_for_model(items, situations) if self._model else items
        await self._pass_on(ready)

    def _read(self, given: Sequence[tuple[Work, Situation]]) -> list[Waiting]:
        return [self._waiting(*one, read) for one, read in zip(given, extracted(self.tagger, given), strict=True)]

    def _waiting(self, work: Work, situation: Situation, read: Work) -> Waiting:
        item = Waiting(work=read)
        if self._model and isinstance(work.command, Learn) and grant(situation).may & May.LEARN:
            item.question = question_for(self.tagger, exchange_of(work, work.command, situation))
            if item.question is None:
                metrics.MODEL_CALLS.labels("gated").inc()
        for line in item.work.lines:
            if self._model or self.tagger.has_read(line.text):
                [line.text], line.masked = mask(self.tagger, [line.text]), True
        return item

    async def _queue_for_model(self, items: Sequence[Waiting], situations: Sequence[Situation]) -> list[Waiting]:
        """Gives back those that need not wait."""
        waiting = Counter(await self.queue.waiting_by_person({situation.caller.org_id for situation in situations}))
        replayed = await receipts.settled(self.runtime.pool, [item.work.key for item in items])
        ready: list[Waiting] = []
        queued: list[Waiting] = []
        for item, situation in zip(items, situations, strict=True):
            org_id, user_id = situation.caller.org_id, situation.caller.user_id
            if item.question and sum(n for (org, _), n in waiting.items() if org == org_id) >= MOST_WAITING:
                metrics.MODEL_CALLS.labels("overloaded").inc()
                item.question = None
            must_wait = (item.question or waiting[org_id, user_id]) and user_id and item.work.key not in replayed
            (queued if must_wait else ready).append(item)
            waiting[org_id, user_id] += bool(must_wait)
        await self.queue.add(queued)
        return ready

    async def _finish(self, item: Waiting) -> None:
        work = item.work
        if self._model and item.question and work.received_at:
            # Looked up again: an erase, a switch or the budget may have come since it was queued.
            situation = await directory.situation(self.runtime.pool, work.caller, work.chat)
            is_erased = fenced(work.received_at, situation.member.erased_at, situation.org.deleted_at)
            if not is_erased and grant(situation).may & May.LEARN and await self._within_budget(situation):
                work.findings, work.usage = await self._model.improve(work.findings, item.question)
        await self._pass_on([item])

    async def _within_budget(self, situation: Situation) -> bool:
        if spent := await usage.budget_is_spent(self.runtime.pool, situation):
            metrics.MODEL_CALLS.labels("budget_spent").inc()
        return not spent

    async def _pass_on(self, items: Sequence[Waiting]) -> None:
        if items:
            await self.runtime.bus.publish(
                [
                    Outgoing.of(CANDIDATES, lane(work.caller.org_id, work.caller.user_id), work, work.key, trace_id)
                    for work, trace_id in ((item.work, item.trace_id) for item in items)
                ]
            )

    async def findings(self, exchanges: Sequence[local.Exchange], situation: Situation) -> list[Findings]:
        """For work that has no turn of its own, such as a daily read. Its tokens are counted here."""
        inference, caller = self.runtime.inference, situation.caller
        found = await inference.map(partial(local.extract, self.tagger), exchanges)
        for number, exchange in enumerate(exchanges) if self._model else ():
            question = await inference.run(question_for, self.tagger, exchange)
            if self._model and question and await self._within_budget(situation):
                found[number], spent = await self._model.improve(found[number], question)
                where = {"org_id": caller.org_id, "user_id": caller.user_id, "workspace_id": None}
                use = TokensUsed(id=uuid4(), cause="command", at=datetime.now(UTC), **where, **dict(spent))
                async with transaction(self.runtime.pool) as connection:
                    await usage.record(connection, [use])
        return found
