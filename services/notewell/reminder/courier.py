"""Takes one target's deliveries to it, and tries again until they are accepted."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from uuid import UUID

import structlog
from prometheus_client import Counter

from notewell.reminder import queue
from notewell.reminder.config import DeliveryConfig
from notewell.shared.logs import cause_of
from notewell.shared.postgres import PASSING_FAULTS, Pool

_AT_ONCE = 16
_LONGEST_WAIT = 6 * 3600
_HELD_SECONDS = 60
_SECONDS_TO_RECORD = 20
DELIVERIES = Counter("notewell_deliveries_total", "E-mail and webhook attempts", ["target", "outcome"])
log = structlog.get_logger()


class NotAccepted(Exception):
    """The cause is shown to the operator, so it quotes neither the message nor the receiver's answer."""

    def __init__(self, cause: str, *, for_good: bool = False) -> None:
        super().__init__(cause)
        self.cause, self.for_good = cause, for_good


class Withdrawn(Exception):
    """There is no longer anything to send."""


class Held(Exception):
    """Memory is off, so the reminder waits, and uses up no attempt."""


# Returns only once the receiver has accepted the letter.
Send = Callable[[queue.Letter], Awaitable[None]]


def wait_after(attempts: int, first_wait: float) -> float:
    return min(_LONGEST_WAIT, first_wait * 3.0 ** (attempts - 1))


class Courier:
    """Each target has its own, and no attempt waits for another, so a dead receiver delays only itself."""

    def __init__(self, pool: Pool, config: DeliveryConfig, target: str, send: Send) -> None:
        self._pool, self._config, self._target, self._send = pool, config, target, send
        self._under_way: dict[UUID, asyncio.Task[None]] = {}
        self.woken = asyncio.Event()
        DELIVERIES.labels(target, "failed")

    async def set_out(self) -> None:
        if free := _AT_ONCE - len(self._under_way):
            lease = self._config.delivery_timeout_seconds + _SECONDS_TO_RECORD
            for letter in await queue.take(self._pool, self._target, self._under_way, free, lease):
                self._under_way[letter.lane] = asyncio.create_task(self._carry(letter))
                # The look-ahead may have been filled by lanes that are busy from now on.
                self.woken.set()

    async def close(self) -> None:
        """A moment for attempts under way, since one that is accepted and not recorded is sent again."""
        if tasks := list(self._under_way.values()):
            await asyncio.wait(tasks, timeout=2)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _carry(self, letter: queue.Letter) -> None:
        try:
            DELIVERIES.labels(self._target, await self._attempt(letter)).inc()
        except PASSING_FAULTS as error:
            log.warning("delivery_not_recorded", target=self._target, id=str(letter.id), cause=cause_of(error))
        finally:
            del self._under_way[letter.lane]
            self.woken.set()

    async def _attempt(self, letter: queue.Letter) -> str:
        ending: queue.Ending = "delivered"
        try:
            async with asyncio.timeout(self._config.delivery_timeout_seconds):
                await self._send(letter)
        except Withdrawn:
            ending = "withdrawn"
        except Held:
            await queue.put_back(self._pool, letter, "memory_off", _HELD_SECONDS, was_tried=False)
            return "held"
        except NotAccepted as refusal:
            return await self._after_failure(letter, refusal)
        except Exception as error:  # noqa: BLE001 - whatever went wrong, it was not accepted
            return await self._after_failure(letter, NotAccepted(type(error).__name__))
        await queue.end(self._pool, letter, ending)
        return ending

    async def _after_failure(self, letter: queue.Letter, refusal: NotAccepted) -> str:
        if refusal.for_good or letter.attempts >= self._config.delivery_attempts:
            await queue.end(self._pool, letter, "failed", refusal.cause)
            log.error("delivery_failed", target=self._target, id=str(letter.id), cause=refusal.cause)
            return "failed"
        seconds = wait_after(letter.attempts, self._config.delivery_retry_seconds) * random.uniform(0.8, 1)
        await queue.put_back(self._pool, letter, refusal.cause, seconds)
        return "retried"
