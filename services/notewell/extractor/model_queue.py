"""Turns that wait for a language model. They wait in Postgres, so that a slow call holds up only its own person."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

import structlog
from pydantic import BaseModel

from notewell.extractor.prompt import Question
from notewell.shared.events.pipeline import Work
from notewell.shared.logs import cause_of
from notewell.shared.postgres import Pool

# Past this many for one organization, its new turns are extracted locally: a slow provider loses nothing.
MOST_WAITING = 2000
log = structlog.get_logger()


class Waiting(BaseModel):
    # With the local extractor's findings.
    work: Work
    # None for work that only keeps its place behind the same person's earlier turns.
    question: Question | None = None
    trace_id: str | None = None


@dataclass
class ModelQueue:
    pool: Pool
    concurrency: int
    lease_seconds: float
    finish: Callable[[Waiting], Awaitable[None]]
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    _running: set[asyncio.Task[None]] = field(default_factory=set)

    async def add(self, items: Sequence[Waiting]) -> None:
        await self.pool.executemany(
            "INSERT INTO model_queue (key, org_id, user_id, item) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            [(i.work.key, i.work.caller.org_id, i.work.caller.user_id, i.model_dump(mode="json")) for i in items],
        )
        self.changed.set()

    async def waiting_by_person(self, org_ids: set[str]) -> dict[tuple[str, str | None], int]:
        rows = await self.pool.fetch(
            "SELECT org_id, user_id, count(*) FROM model_queue WHERE org_id = ANY($1) GROUP BY 1, 2", org_ids
        )
        return {(row[0], row[1]): row[2] for row in rows}

    async def start_calls(self) -> None:
        """Leases each person's oldest item. A lease that runs out lets another replica take over."""
        rows = await self.pool.fetch(
            """UPDATE model_queue SET leased_until = now() + make_interval(secs => $2), leases = leases + 1
               WHERE leased_until < now() AND seq = ANY(ARRAY(
                   SELECT seq FROM (SELECT DISTINCT ON (org_id, user_id) seq, leased_until FROM model_queue
                                    ORDER BY org_id, user_id, seq) AS oldest
                   WHERE leased_until < now() ORDER BY seq LIMIT $1))
               RETURNING seq, item, leases""",
            self.concurrency - len(self._running),
            self.lease_seconds,
        )
        for seq, item, leases in rows:
            waiting = Waiting.model_validate(item)
            # An item that has failed twice goes on without the model, and so cannot block its person for good.
            waiting.question = waiting.question if leases <= 2 else None
            self._running.add(task := asyncio.create_task(self._run(seq, waiting)))
            task.add_done_callback(self._ended)

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        self.changed.set()
        if not task.cancelled() and (error := task.exception()):
            log.warning("model_queue_failed", cause=cause_of(error))

    async def _run(self, seq: int, waiting: Waiting) -> None:
        await self.finish(waiting)
        await self.pool.execute("DELETE FROM model_queue WHERE seq = $1", seq)

    async def close(self) -> None:
        for task in (running := list(self._running)):
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
