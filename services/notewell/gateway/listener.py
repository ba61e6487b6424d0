"""Hears from Postgres when work finishes and when a space's feed grows, whichever replica wrote it."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

import asyncpg

from notewell.shared.events.pipeline import Result
from notewell.shared.feed import FED
from notewell.shared.receipts import FINISHED

_HEX_KEY = 32


class Waiter:
    """Results by key. None means finished, with the result to be read from the table."""

    def __init__(self) -> None:
        self.heard: dict[UUID, Result | None] = {}
        self.woken = asyncio.Event()


class Listener:
    """Notifications are only a shortcut: whoever waits also polls, so one lost in a reconnect costs a second."""

    def __init__(self, database_url: str, on_finished: Callable[[UUID], None]) -> None:
        self._database_url, self._on_finished = database_url, on_finished
        self._waiters: defaultdict[UUID, set[Waiter]] = defaultdict(set)

    async def listen(self) -> bool:
        """Returns when the connection is lost."""
        connection, lost = await asyncpg.connect(self._database_url), asyncio.Event()
        try:
            connection.add_termination_listener(lambda _: lost.set())
            await connection.add_listener(FINISHED, self._finished)
            await connection.add_listener(FED, self._fed)
            await lost.wait()
        finally:
            connection.terminate()
        return True

    def _finished(self, _connection: Any, _pid: int, _channel: str, payload: Any) -> None:
        key, body = UUID(payload[:_HEX_KEY]), payload[_HEX_KEY:]
        self._on_finished(key)
        for waiter in self._waiters.get(key, ()):
            waiter.heard[key] = Result.model_validate_json(body) if body else waiter.heard.get(key)
            waiter.woken.set()

    def _fed(self, _connection: Any, _pid: int, _channel: str, space: Any) -> None:
        for waiter in self._waiters.get(UUID(space), ()):
            waiter.woken.set()

    def wake_all(self) -> None:
        for waiters in self._waiters.values():
            for waiter in waiters:
                waiter.woken.set()

    @contextmanager
    def waiting_for(self, keys_or_spaces: Iterable[UUID]) -> Iterator[Waiter]:
        waiter, keys = Waiter(), set(keys_or_spaces)
        for key in keys:
            self._waiters[key].add(waiter)
        try:
            yield waiter
        finally:
            for key in keys:
                self._waiters[key].discard(waiter)
                if not self._waiters[key]:
                    del self._waiters[key]
