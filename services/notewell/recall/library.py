"""Gives a search its shelf, loading only what has been added since it was last searched."""

import asyncio
from weakref import WeakValueDictionary

from notewell.recall import archive_store
from notewell.recall.cache import Cache, Held, added_since, versions_of
from notewell.recall.shelf import Columns, Shelf
from notewell.shared.audience import Shelves
from notewell.shared.postgres import Pool

# Older passages than these are not searched, so that one archive cannot take all of the process's memory.
_MOST_PASSAGES = 200_000
# Below this, a shelf is built sooner than a thread would take it up.
_QUICK_TO_BUILD = 500


class Library:
    def __init__(self, pool: Pool, cache: Cache[Shelf]) -> None:
        self._pool, self._cache = pool, cache
        self._loading: WeakValueDictionary[Shelves, asyncio.Lock] = WeakValueDictionary()
        self._tasks: set[asyncio.Task[Shelf]] = set()

    async def current(self, shelves: Shelves) -> Shelf:
        """Holds everything that was committed before the call, by any process."""
        held = self._cache.get(shelves)
        if held and held.versions == await versions_of(self._pool, shelves.shelves):
            return held.value
        # A load outlives the search's deadline, or a shelf too large to load in time could never be searched.
        task = asyncio.create_task(self._load(shelves))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return await asyncio.shield(task)

    async def _load(self, shelves: Shelves) -> Shelf:
        async with self._loading.setdefault(shelves, asyncio.Lock()):
            held, kept, rows = self._cache.get(shelves), Columns.of([]), []
            async with self._pool.acquire() as connection, connection.transaction(isolation="repeatable_read"):
                versions = await versions_of(connection, shelves.shelves)
                added = added_since(held.versions, versions) if held else None
                if held and added == 0:
                    return held.value
                if held and added:
                    kept = held.value.columns
                    rows = await archive_store.index_rows(connection, shelves, int(kept.seqs.max(initial=0)), added)
                # Writers may commit out of order, which leaves a new passage behind the last one seen.
                if len(rows) != added or len(kept.seqs) + len(rows) > _MOST_PASSAGES * 1.1:
                    kept, rows = Columns.of([]), await archive_store.index_rows(connection, shelves, 0, _MOST_PASSAGES)

            def build() -> Shelf:
                return Shelf(kept.followed_by(Columns.of(rows[::-1])), held.value if held and len(kept.seqs) else None)

            shelf = build() if len(kept.seqs) + len(rows) < _QUICK_TO_BUILD else await asyncio.to_thread(build)
            self._cache.keep(shelves, Held(shelf, versions, shelf.bytes))
            return shelf
