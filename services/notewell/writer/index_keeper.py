"""Compares each build of the vector index with Postgres, a page at a time, and mends what differs.

That one walk refills an index after a crash, removes points whose rows never committed, and, begun on an empty
collection, is a reindex. Its place is kept in Postgres, so any replica can take the next step.
"""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from notewell.shared.errors import Unavailable
from notewell.shared.inference import Inference
from notewell.shared.postgres import Connection, transaction
from notewell.shared.vectors import catalog
from notewell.shared.vectors.builds import Build, Builds
from notewell.writer import index_store
from notewell.writer.indexer import align

_PAGE, _MENDED_IN_A_STEP = 512, 64
# The embedded store holds the event loop while it lists a page, and searches go on beside a routine check.
_ROUTINE_PAGE = 96
# Leaves the indexers' lock free for the backlog.
_PAUSE_SECONDS = 0.01
Page = Sequence[tuple[UUID, UUID]]


@dataclass(frozen=True)
class Comparison:
    differing: list[UUID]
    checked: int
    # None once both sides have been read to the end.
    go_on_from: UUID | None


def compare(wanted: Page, held: Page, page_size: int, most_differing: int) -> Comparison:
    """Both pages start at the same id. They can be compared only as far as the shorter full one reaches."""
    ours, theirs = dict(wanted), dict(held)
    last = min((page[-1][0] for page in (wanted, held) if len(page) == page_size), default=None)
    differing = sorted(
        point_id
        for point_id in ours.keys() | theirs.keys()
        if ours.get(point_id) != theirs.get(point_id) and (last is None or point_id <= last)
    )
    if len(differing) > most_differing:
        differing, last = differing[:most_differing], differing[most_differing - 1]
    checked = sum(last is None or point_id <= last for point_id in ours)
    return Comparison(differing, checked, last and UUID(int=last.int + 1))


@dataclass
class Keeper:
    builds: Builds
    inference: Inference
    # `notewell reindex` sets this: the active build is not its business, and may have a model that it cannot load.
    new_builds_only: bool = False
    _lost: set[UUID] = field(default_factory=set)
    # A writer that was killed, or a call that timed out, may have left a point with no row.
    _has_doubts: bool = True

    async def step(self) -> bool:
        await self.builds.refresh()
        await self._drop_retired()
        more = False
        for build in self._kept():
            await self.prepare(build)
            await build.collection.tidy()
        # Not while the store is struggling.
        if self._has_doubts and not self.new_builds_only and not self.builds.active.breaker.is_open:
            await catalog.ask_for_check(self.builds.pool)
            self._has_doubts = False
        for build in self._kept():
            more |= await self._walk(build)
        return more

    def _kept(self) -> list[Build]:
        return [b for b in self.builds.in_use if b.entry.state == "building" or not self.new_builds_only]

    async def prepare(self, build: Build) -> None:
        self._has_doubts |= build.breaker.is_open
        try:
            if await build.collection.prepare():
                self._lost.add(build.entry.id)
        except Unavailable:
            self._has_doubts = True
            raise
        if build.entry.id in self._lost:
            await catalog.note_loss(self.builds.pool, build.entry.id)
            self._lost.remove(build.entry.id)
            await self.builds.refresh()

    async def _drop_retired(self) -> None:
        for build in [build for build in self.builds.by_id.values() if build.entry.may_be_dropped]:
            await build.collection.drop()
            await catalog.remove(self.builds.pool, build.entry.id)

    async def _walk(self, build: Build) -> bool:
        entry, pool, began = build.entry, self.builds.pool, time.monotonic()
        if entry.state == "building" and entry.complete:
            await catalog.activate(pool, entry.id)
            return False
        if entry.check_from:
            async with transaction(pool) as connection:
                if await index_store.take_turn(connection):
                    await self._mend_page(connection, build, entry)
            # A routine check takes half the time at most. One that searches are waiting for takes what it needs.
            await asyncio.sleep(_PAUSE_SECONDS + (time.monotonic() - began if entry.complete else 0))
        elif entry.check_is_due:
            # Rows that were written before this build existed, and so not queued for it, must be visible first.
            await index_store.wait_for_writes(pool)
            await catalog.begin_check(pool, entry.id)
        else:
            return False
        return True

    async def _mend_page(self, connection: Connection, build: Build, entry: catalog.Entry) -> None:
        assert entry.check_from is not None
        size = _ROUTINE_PAGE if entry.complete else _PAGE
        held = await build.collection.page(entry.check_from, size)
        found = compare(await index_store.page(connection, entry.check_from, size), held, size, _MENDED_IN_A_STEP)
        if await index_store.absent(connection, found.differing):
            # Most points with no row are a writer's that is about to commit, and must not vanish even for a moment.
            await index_store.wait_for_writes(connection)
        if await align(connection, build, found.differing, self.inference):
            raise Unavailable("The embedding model")
        await catalog.advance_check(connection, entry, found.go_on_from, found.checked)
