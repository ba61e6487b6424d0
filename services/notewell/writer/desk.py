"""One transaction of the writer, and each job in it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal
from uuid import UUID

from notewell.shared import feed, outbox, receipts, usage
from notewell.shared.audience import space_of
from notewell.shared.bus.base import Outgoing
from notewell.shared.errors import Unavailable
from notewell.shared.events.outbound import Audience, MemoryChanged, TokensUsed
from notewell.shared.events.pipeline import Learn, Parcel, Refusal, Result, Save, Track, Work
from notewell.shared.events.topics import MEMORY_CHANGED
from notewell.shared.ids import derived, lane
from notewell.shared.inference import Inference
from notewell.shared.memory import Outcome, Receipt, Scope, Source, Status, Step, StepType
from notewell.shared.models.tagger import Tagger, Verdict
from notewell.shared.postgres import Connection
from notewell.shared.situation import Situation
from notewell.shared.steps import label
from notewell.shared.vectors.base import Point, Search, Vector
from notewell.shared.vectors.index import Index
from notewell.writer.points import Points
from notewell.writer.stored import Stored

# For each text, its vector and the tokens that it cost.
Vectors = dict[str, tuple[Vector, int]]


@dataclass
class Desk:
    connection: Connection
    index: Index
    tagger: Tagger
    inference: Inference
    points: Points
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    # Filled ahead of the transaction where possible, so that locks are not held while the model runs.
    vectors: Vectors = field(default_factory=dict)
    out_of_step: list[UUID] = field(default_factory=list)
    finished: list[receipts.Finished] = field(default_factory=list)
    announcements: dict[UUID, Result | None] = field(default_factory=dict)
    events: list[Outgoing] = field(default_factory=list)
    feed_items: list[feed.Item] = field(default_factory=list)
    uses: list[TokensUsed] = field(default_factory=list)
    _has_backlog: bool | None = None

    async def vector_of(self, text: str, org_id: str) -> tuple[Vector | None, int]:
        if text not in self.vectors and await self.index.may_embed_for(org_id, self.connection):
            self.vectors |= await embedded(self.index, [text])
        return self.vectors.get(text, (None, 0))

    async def _index_lacks_news_of(self, spaces: Sequence[UUID]) -> bool:
        """Just after an outage the store answers, but without what was written during it."""
        if self._has_backlog is None:
            self._has_backlog = await self.connection.fetchval("SELECT EXISTS (SELECT FROM index_backlog)")
        return bool(self._has_backlog) and await self.connection.fetchval(
            """SELECT EXISTS (SELECT FROM unnest($1::uuid[]) AS own, LATERAL (
                   SELECT id FROM memories WHERE space = own AND status = 'kept' ORDER BY seq DESC LIMIT 24) AS latest
               JOIN index_backlog USING (id))""",
            spaces,
        )

    def add_point(self, point_id: UUID, tenant: UUID, vector: Vector | None) -> None:
        if vector is None:
            self.out_of_step.append(point_id)
        else:
            self.points.add(Point(point_id, tenant, vector))

    async def nearest(self, spaces: Sequence[UUID], vector: Vector) -> dict[UUID, float] | None:
        """Cosines by id, with this transaction's memories among them. None when the store cannot say."""
        if not await self._index_lacks_news_of(spaces):
            with suppress(Unavailable):
                return await self.points.nearest(Search(spaces, vector))
        return None

    async def compare(self, pairs: Sequence[tuple[str, str]], task: Literal["statement", "request"]) -> list[Verdict]:
        return await self.inference.run(self.tagger.compare, pairs, task) if pairs else []

    async def close(self) -> None:
        """Writes what the jobs gathered, a statement for each kind."""
        connection = self.connection
        # Before the commit, so that a receipt means searchable.
        self.out_of_step += await self.points.finish()
        if self.out_of_step:
            await connection.execute("INSERT INTO index_backlog (id) SELECT unnest($1::uuid[])", self.out_of_step)
        if self.finished:
            await receipts.store(connection, list({finished.key: finished for finished in self.finished}.values()))
        await outbox.add(connection, self.events)
        await usage.record(connection, self.uses)
        await receipts.announce(connection, self.announcements)
        await feed.add(connection, self.feed_items)


async def embedded(index: Index, texts: Sequence[str]) -> Vectors:
    """Empty while the embedder is down: writing goes on by words, and the backlog adds the vectors later."""
    unique = list(dict.fromkeys(texts))
    try:
        vectors, tokens = await index.embed(unique) if unique else ((), ())
    except Unavailable:
        return {}
    return dict(zip(unique, zip(vectors, tokens, strict=True), strict=True))


@dataclass
class Job:
    desk: Desk
    work: Work
    situation: Situation
    received_at: datetime
    trace_id: str | None = None
    parcel: Parcel = field(default_factory=Parcel)
    steps: list[Step] = field(default_factory=list)
    memory_ids: list[UUID] = field(default_factory=list)
    reason: str | None = None
    skipped: bool = False
    # It names something that was removed, so its words must not reach the archive.
    unarchivable: bool = False
    embedding_tokens: int = 0

    @property
    def connection(self) -> Connection:
        return self.desk.connection

    @property
    def turn_id(self) -> str | None:
        return self.work.command.turn_id if isinstance(self.work.command, Learn) else None

    @property
    def is_news(self) -> bool:
        """An import, or a turn that arrives over a day late, never reminds about what is already past."""
        command = self.work.command
        if isinstance(command, Learn):
            return not command.import_started_at and self.received_at - command.at <= timedelta(days=1)
        if isinstance(command, Track) and command.event.at:
            return self.received_at - command.event.at <= timedelta(days=1)
        return not (isinstance(command, Save) and command.source is Source.IMPORT)

    async def vector_of(self, text: str) -> Vector | None:
        vector, tokens = await self.desk.vector_of(text, self.work.caller.org_id)
        self.embedding_tokens += tokens
        return vector

    def skip(self, reason: str | None) -> None:
        self.skipped, self.reason = True, reason

    def report(self, step: StepType, memory: Stored) -> None:
        """Puts a change on the receipt and tells those who may see the memory."""
        if memory.scope == Scope.PERSONAL or memory.status in (Status.WAITING, Status.DROPPED):
            audience = Audience(scope=Scope.PERSONAL, user_id=memory.owner_id or memory.author_id)
        else:
            audience = Audience(scope=Scope(memory.scope), workspace_id=memory.workspace_id)
        self.memory_ids.append(memory.id)
        self.tell(audience, Step(type=step, label=label(step, memory.title), memory_id=memory.id))

    def tell(self, audience: Audience, step: Step) -> None:
        work, caller = self.work, self.work.caller
        self.steps.append(step)
        if audience.scope is Scope.PERSONAL and audience.user_id is None:
            return
        event = MemoryChanged(
            id=derived(work.key, step.memory_id, step.type),
            org_id=caller.org_id,
            chat_id=work.chat.id if work.chat else None,
            turn_id=self.turn_id,
            memory_id=step.memory_id,
            type=step.type,
            label=step.label,
            audience=audience,
        )
        key = lane(caller.org_id, audience.user_id or caller.user_id)
        self.desk.events.append(Outgoing.of(MEMORY_CHANGED, key, event, event.id, self.trace_id))
        space = space_of(caller.org_id, audience.scope, audience.user_id or audience.workspace_id)
        untitled = event.model_dump_json(exclude={"label"})
        self.desk.feed_items.append(
            feed.Item(caller.org_id, space, caller.user_id, "memory-changed", step.memory_id, untitled)
        )

    def result(self, refusal: Refusal | None = None) -> Result:
        outcome: Outcome = "changed" if self.steps else "skipped" if self.skipped else "nothing"
        blocked = [] if self.skipped else self.work.findings.blocked
        reason: str | None = self.reason or ("blocked" if blocked else "nothing_durable")
        if self.steps:
            reason = "waiting_for_approval" if all(step.type == "waiting" for step in self.steps) else self.reason
        receipt = Receipt(
            turn_id=self.turn_id or str(self.work.key),
            outcome=outcome,
            steps=self.steps,
            blocked=blocked,
            reason=reason,
            usage=self.work.usage.model_copy(update={"embedding_tokens": self.embedding_tokens}),
        )
        return Result(receipt=receipt, memory_ids=list(dict.fromkeys(self.memory_ids)), refusal=refusal)

    def finish(self, refusal: Refusal | None = None, *, keep_receipt: bool = True) -> Result:
        work, caller, result = self.work, self.work.caller, self.result(refusal)
        self.desk.announcements[work.key] = result
        if keep_receipt:
            self.desk.finished.append(receipts.Finished(work.key, caller.org_id, caller.user_id, result))
            self.desk.uses.append(
                TokensUsed(
                    id=derived("usage", work.key, self.reason == "deferred"),
                    org_id=caller.org_id,
                    user_id=caller.user_id,
                    workspace_id=work.chat.workspace_id if work.chat else None,
                    turn_id=self.turn_id,
                    cause="turn" if self.turn_id else "command",
                    at=self.desk.now,
                    **dict(result.receipt.usage),
                )
            )
        return result
