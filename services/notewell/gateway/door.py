"""The gateway's one way to change anything: it puts work on the bus, like the platform, and waits for the result."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from notewell.gateway.backlog import Backlog
from notewell.gateway.listener import Listener, Waiter
from notewell.shared import receipts
from notewell.shared.bus.base import Outgoing
from notewell.shared.errors import Code, Refused
from notewell.shared.events.inbound import CommitmentEvent, DirectoryEvent, Turn
from notewell.shared.events.pipeline import Result, Work
from notewell.shared.events.topics import COMMANDS, COMMITMENTS, DIRECTORY, ORDERS, TURNS
from notewell.shared.ids import lane
from notewell.shared.memory import Receipt
from notewell.shared.runtime import Runtime
from notewell.shared.tracing import new_trace_id

_POLL_SECONDS = 1.0


def granted(result: Result) -> Result:
    """The result of work that took effect. Otherwise raises why it did not."""
    if result.refusal:
        raise Refused(result.refusal.code, result.refusal.detail)
    if result.receipt.outcome == "pending":
        raise Refused(
            Code.UNAVAILABLE, "This was accepted and has not taken effect yet. It will, without being resent."
        )
    if result.receipt.outcome == "failed":
        raise Refused(Code.UNAVAILABLE, "This could not be carried out, and waits for the operator as a dead letter.")
    return result


@dataclass(frozen=True)
class Door:
    runtime: Runtime
    listener: Listener
    backlog: Backlog

    async def send_turns(self, turns: Sequence[Turn], *, wait: bool, trace_id: str | None = None) -> list[Receipt]:
        messages = [
            Outgoing.of(TURNS, lane(turn.org_id, turn.user_id), turn, turn.id, trace_id or new_trace_id())
            for turn in turns
        ]
        await self.backlog.admit(turns)
        try:
            if wait:
                results = await self._results_of(messages, {turn.key: turn.id for turn in turns})
            else:
                await self.runtime.bus.publish(messages)
                results = {turn.key: receipts.pending(turn.id) for turn in turns}
        except Exception:
            self.backlog.forget(turn.key for turn in turns)
            raise
        if waiting := [turn for turn in turns if results[turn.key].receipt.outcome == "pending"]:
            unfinished = [receipts.Unfinished(turn.key, turn.org_id, turn.user_id, turn.id) for turn in waiting]
            await receipts.mark_pending(self.runtime.pool, unfinished)
        return [results[turn.key].receipt for turn in turns]

    async def send_event(self, event: DirectoryEvent | CommitmentEvent, trace_id: str | None = None) -> Result:
        if isinstance(event, DirectoryEvent):
            # A field that was left out must not become a null, which would clear it.
            value = event.model_dump_json(exclude_unset=True).encode()
            message = Outgoing(DIRECTORY.name, event.org_id, value, event.id, trace_id)
        else:
            message = Outgoing.of(COMMITMENTS, lane(event.org_id, event.ref), event, event.id, trace_id)
        return granted((await self._results_of([message], {event.key: event.id}))[event.key])

    async def submit(self, works: Sequence[Work], trace_id: str | None = None) -> list[Result]:
        """Work with text takes the same way as a turn: through the extractor and the privacy filter."""
        messages = [
            Outgoing.of(COMMANDS if w.lines else ORDERS, lane(w.caller.org_id, w.caller.user_id), w, w.key, trace_id)
            for w in works
        ]
        results = await self._results_of(messages, {work.key: str(work.key) for work in works})
        return [results[work.key] for work in works]

    async def _results_of(self, messages: Sequence[Outgoing], ids: Mapping[UUID, str]) -> dict[UUID, Result]:
        with self.listener.waiting_for(ids) as waiter:
            await self.runtime.bus.publish(messages)
            await self._until_heard(waiter, list(ids))
        results = {key: result for key, result in waiter.heard.items() if result}
        if unread := [key for key in ids if key not in results]:
            stored = await receipts.load(self.runtime.pool, unread)
            for key in unread:
                absent = receipts.no_longer_kept if key in waiter.heard else receipts.pending
                results[key] = stored[key].result if key in stored else absent(ids[key])
        return results

    async def _until_heard(self, waiter: Waiter, keys: list[UUID]) -> None:
        deadline = time.monotonic() + self.runtime.config.wait_seconds
        while len(waiter.heard) < len(keys) and (left := deadline - time.monotonic()) > 0:
            waiter.woken.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(min(left, _POLL_SECONDS)):
                    await waiter.woken.wait()
                continue
            for key in await receipts.settled(self.runtime.pool, [key for key in keys if key not in waiter.heard]):
                waiter.heard.setdefault(key, None)
