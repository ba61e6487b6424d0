"""Backpressure: each organization gets only so many turns onto the bus at a time, so the others' wait is short."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from uuid import UUID

from notewell.gateway.limits import LimitsConfig, Rate
from notewell.shared import receipts
from notewell.shared.errors import Code, Refused
from notewell.shared.events.inbound import Turn
from notewell.shared.postgres import Pool

_STALLED_SECONDS = 10
_FORGOTTEN_SECONDS = 3600
_LOOK_AGAIN_SECONDS = 0.05


class Backlog:
    def __init__(self, pool: Pool, limits: LimitsConfig, patience: float) -> None:
        self._pool, self._limits, self._patience = pool, limits, patience
        self._rate = Rate(limits.org_turns_per_second, "turns")
        self._sent: dict[UUID, tuple[str, float]] = {}
        self._unfinished: defaultdict[str, int] = defaultdict(int)
        self._progress_at = time.monotonic()

    async def admit(self, turns: Sequence[Turn]) -> None:
        """Waits for room while the pipeline moves. While it is down, the bus is the buffer, up to a larger limit."""
        started, org_ids = time.monotonic(), [turn.org_id for turn in turns]
        for org_id in set(org_ids):
            self._rate.take(org_id, started, org_ids.count(org_id))
        if not self._sent:
            self._progress_at = started
        while (most := max((self._unfinished.get(o, 0) for o in set(org_ids)), default=0)) >= self._room():
            if most >= self._limits.org_turns_while_stalled or time.monotonic() - started > self._patience:
                detail = f"This organization has {most:,} turns waiting. Send these again later."
                raise Refused(Code.RATE_LIMITED, detail, retry_after=_STALLED_SECONDS)
            await asyncio.sleep(_LOOK_AGAIN_SECONDS)
        for turn in turns:
            if turn.key not in self._sent:
                self._sent[turn.key] = turn.org_id, time.monotonic()
                self._unfinished[turn.org_id] += 1

    def _room(self) -> int:
        is_stalled = time.monotonic() - self._progress_at > _STALLED_SECONDS
        return self._limits.org_turns_while_stalled if is_stalled else self._limits.org_turns_in_flight

    def finished(self, key: UUID) -> None:
        if key in self._sent:
            self._progress_at = time.monotonic()
            self.forget([key])

    def forget(self, keys: Iterable[UUID]) -> None:
        for key in keys:
            if sent := self._sent.pop(key, None):
                self._unfinished[sent[0]] -= 1
                if not self._unfinished[sent[0]]:
                    del self._unfinished[sent[0]]

    async def reconcile(self) -> None:
        """For notifications that were lost in a reconnect."""
        now = time.monotonic()
        self.forget([key for key, (_, at) in self._sent.items() if now - at > _FORGOTTEN_SECONDS])
        if old := [key for key, (_, at) in self._sent.items() if now - at > _STALLED_SECONDS]:
            self.forget(await receipts.settled(self._pool, old))
