"""Keeps the shelves that were searched lately, and checks each against Postgres before every use."""

import asyncio
import time
from collections import OrderedDict
from dataclasses import dataclass
from uuid import UUID
from weakref import WeakValueDictionary

from notewell.recall import archive_store
from notewell.recall.archive_store import Version
from notewell.recall.shelf import Columns, Shelf
from notewell.shared.audience import Shelves
from notewell.shared.postgres import Pool

# Older passages than these are not searched, so that one archive cannot take all of the process's memory.
_MOST_PASSAGES = 200_000
_IDLE_SECONDS = 1800
# Below this, building a shelf takes less than handing the work to a thread would be worth.
_QUICK_TO_BUILD = 500

Versions = dict[UUID, Version]


@dataclass
class _Held:
    shelf: Shelf
    versions: Versions
    last_seq: int
    used_at: float


def _added_since(held: Versions, now: Versions) -> int | None:
    """None when anything but adding has happened."""
    if held.keys() != now.keys() or any(held[shelf][0] != now[shelf][0] for shelf in held):
        return None
    return sum(now[shelf][1] - held[shelf][1] for shelf in held)


class Library:
    def __init__(self, pool: Pool, most_bytes: int) -> None:
        self._pool, self._most_bytes = pool, most_bytes
        self._held: OrderedDict[Shelves, _Held] = OrderedDict()
        self._bytes = 0
        self._loading: WeakValueDictionary[Shelves, asyncio.Lock] = WeakValueDictionary()
        self._tasks: set[asyncio.Task[Shelf]] = set()

    async def current(self, shelves: Shelves) -> Shelf:
        """Holds everything that was committed before the call, by any process."""
        held = self._held.get(shelves)
        if held and held.versions == await archive_store.versions(self._pool, shelves.shelves):
            held.used_at = time.monotonic()
            if shelves in self._held:
                self._held.move_to_end(shelves)
            return held.shelf
        # A load outlives the search's deadline, or a shelf too large to load in time could never be searched.
        task = asyncio.create_task(self._load(shelves))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return await asyncio.shield(task)

    async def _load(self, shelves: Shelves) -> Shelf:
        async with self._loading.setdefault(shelves, asyncio.Lock()):
            held = self._held.get(shelves)
            async with self._pool.acquire() as connection, connection.transaction(isolation="repeatable_read"):
                versions = await archive_store.versions(connection, shelves.shelves)
                if held and held.versions == versions:
                    return held.shelf
                added = _added_since(held.versions, versions) if held else None
                rows = (
                    await archive_store.index_rows(connection, shelves, held.last_seq, added) if held and added else []
                )
                # Writers may commit out of order, which leaves a new passage behind the last one seen.
                if not held or len(rows) != added or held.shelf.size + len(rows) > _MOST_PASSAGES:
                    held, rows = None, await archive_store.index_rows(connection, shelves, 0, _MOST_PASSAGES)

            def build() -> Shelf:
                columns = Columns.of(rows[::-1])
                return Shelf(held.shelf.columns.followed_by(columns) if held else columns)

            size = len(rows) + (held.shelf.size if held else 0)
            shelf = build() if size < _QUICK_TO_BUILD else await asyncio.to_thread(build)
            self._keep(shelves, _Held(shelf, versions, rows[0][0] if rows else 0, time.monotonic()))
            return shelf

    def _keep(self, shelves: Shelves, held: _Held) -> None:
        self._drop(shelves)
        self._held[shelves] = held
        self._bytes += held.shelf.bytes
        while self._bytes > self._most_bytes and len(self._held) > 1:
            self._drop(next(iter(self._held)))

    def _drop(self, shelves: Shelves) -> None:
        if held := self._held.pop(shelves, None):
            self._bytes -= held.shelf.bytes

    async def sweep(self) -> None:
        """Drops idle shelves, and those that lost a passage, so that not even hashes of erased words stay."""
        if not (checked := dict(self._held)):
            return
        now = await archive_store.versions(self._pool, [shelf for shelves in checked for shelf in shelves.shelves])
        for shelves, held in checked.items():
            shrank = _added_since(held.versions, {shelf: now[shelf] for shelf in held.versions if shelf in now}) is None
            if shrank or time.monotonic() - held.used_at > _IDLE_SECONDS:
                self._drop(shelves)
