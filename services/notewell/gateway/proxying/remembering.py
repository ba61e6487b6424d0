"""The proxy's use of memory. Whatever goes wrong here is counted and logged, and the chat carries on."""

import asyncio
import time
from collections.abc import Callable
from itertools import count

import structlog
from prometheus_client import Counter
from pydantic import ValidationError

from notewell.gateway.call import Gateway
from notewell.gateway.proxying.upstream import ProxyConfig
from notewell.shared.background import backoff
from notewell.shared.caller import Caller
from notewell.shared.events.inbound import Chat, Turn
from notewell.shared.logs import cause_of
from notewell.shared.recall_api import Context, ContextRequest

_FAULTS = Counter("notewell_proxy_memory_faults_total", "Proxied chats that carried on without memory", ["step"])
_MOST_UNPUBLISHED, _RETRY_SECONDS, _DRAIN_SECONDS = 1000, 300, 5
log = structlog.get_logger()


def _note(step: str, cause: str) -> None:
    _FAULTS.labels(step).inc()
    log.warning("proxy_memory_failed", step=step, cause=cause)


class Remembering:
    def __init__(self, gateway: Gateway, config: ProxyConfig) -> None:
        self._gateway, self._config = gateway, config
        self._publishing: set[asyncio.Task[None]] = set()

    async def context(self, caller: Caller, chat: Chat, said: str) -> Context | None:
        request = ContextRequest(chat=chat, message=said, budget_tokens=self._config.proxy_context_tokens)
        try:
            async with asyncio.timeout(self._config.proxy_context_seconds):
                return await self._gateway.recall.context(caller, request)
        except Exception as error:  # noqa: BLE001 - no fault of memory may cost the person their answer
            _note("context", cause_of(error))
            return None

    def publish(self, make_turn: Callable[[], Turn], trace_id: str | None) -> None:
        """In the background, so that the answer never waits for the bus."""
        if len(self._publishing) >= _MOST_UNPUBLISHED:
            return _note("publish", "too many turns are waiting for the bus")
        try:
            task = asyncio.create_task(self._publish(make_turn(), trace_id))
        except ValidationError:
            return _note("publish", "the turn is over the limit")
        self._publishing.add(task)
        task.add_done_callback(self._publishing.discard)

    async def _publish(self, turn: Turn, trace_id: str | None) -> None:
        deadline = time.monotonic() + _RETRY_SECONDS
        for failures in count(1):
            try:
                await self._gateway.door.send_turns([turn], wait=False, trace_id=trace_id)
                return
            except Exception as error:  # noqa: BLE001 - each bus has its own faults, and a repeat changes nothing
                if time.monotonic() > deadline:
                    return _note("publish", cause_of(error))
            await asyncio.sleep(backoff(failures))

    async def drain(self) -> None:
        if self._publishing:
            _, unfinished = await asyncio.wait(self._publishing, timeout=_DRAIN_SECONDS)
            for task in unfinished:
                task.cancel()
                _note("publish", "the gateway stopped before the bus answered")
