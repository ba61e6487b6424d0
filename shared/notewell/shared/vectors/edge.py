"""Qdrant Edge as a collection, for one process: safe to kill, safe on a full disk, and rid of deleted bytes soon.

The engine only marks a point as deleted, so the live points are copied to a new shard and the old one is removed.
Shards are numbered folders. The lowest is always the whole one, and any other is an unfinished copy.
"""

import asyncio
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import UUID

import structlog

from notewell.shared.errors import Unavailable
from notewell.shared.logs import cause_of
from notewell.shared.vectors.base import FIRST_ID, Neighbours, Point, Search
from notewell.shared.vectors.shard import Shard, need_room

# Markers of a clean stop. With neither, the process was killed and the shard cannot be trusted.
_CLEAN, _CLEAN_WITH_DELETED = "closed", "closed-with-deleted-points"
_COPY_PAGE = 64
# Bounds both the pause that a flush causes and what must be embedded again after a crash.
_FLUSH_POINTS, _FLUSH_SECONDS = 4096, 60
# A large shard rests this many times the processor time of its last rebuild.
_REST_FACTOR = 20
_BYTES_BESIDE_A_VECTOR = 300
log = structlog.get_logger()


class EdgeCollection:
    def __init__(self, root: Path, purge_seconds: float, index_id: UUID, dimensions: int) -> None:
        self._folder, self._dimensions = root / index_id.hex, dimensions
        self._purge_seconds = self._rest_seconds = purge_seconds
        self._shard: Shard | None = None
        self._copy: Shard | None = None
        self._deleted_since: float | None = None
        self._flushed_at = time.monotonic()
        self._is_suspect = self._may_have_lost = False

    async def prepare(self) -> bool:
        if self._shard is None:
            with self._engine_faults():
                self._folder.mkdir(parents=True, exist_ok=True)
                need_room(self._folder)
                self._shard = self._open()
        may_have_lost, self._may_have_lost = self._may_have_lost, False
        return may_have_lost

    def _open(self) -> Shard:
        names = {path.name for path in self._folder.iterdir()}
        whole = min((name for name in names if name.isdigit()), key=int, default="")
        for name in names - {whole}:
            _remove(self._folder / name)
        if whole:
            with suppress(Unavailable), self._engine_faults():
                shard = Shard.load(self._folder / whole)
                self._is_suspect = self._may_have_lost = not names & {_CLEAN, _CLEAN_WITH_DELETED}
                self._deleted_since = time.monotonic() if _CLEAN_WITH_DELETED in names else None
                return shard
            _remove(self._folder / whole)
        self._is_suspect, self._may_have_lost = False, True
        return Shard.create(self._folder / "1", self._dimensions)

    @contextmanager
    def _engine_faults(self) -> Iterator[None]:
        """The engine has no error types of its own, and its panics are not even exceptions."""
        try:
            yield
        except (Unavailable, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:
            self._is_suspect = self._may_have_lost = True
            log.warning("vector_shard_fault", cause=cause_of(error))
            raise Unavailable("The vector shard") from error

    @contextmanager
    def _reading(self) -> Iterator[Shard]:
        if self._shard is None or self._is_suspect:
            raise Unavailable("The vector shard is being repaired")
        with self._engine_faults():
            yield self._shard

    @contextmanager
    def _writing(self) -> Iterator[list[Shard]]:
        if self._shard is None:
            raise Unavailable("The vector shard is not open")
        need_room(self._folder)
        with self._engine_faults():
            yield [self._shard] if self._copy is None else [self._shard, self._copy]

    def _note_deleted(self) -> None:
        self._deleted_since = self._deleted_since or time.monotonic()

    async def upsert(self, points: Sequence[Point]) -> None:
        with self._writing() as shards:
            overwrites = shards[0].holds_any([point.id for point in points])
            for shard in shards:
                shard.upsert(points)
            if overwrites:
                self._note_deleted()
                # After a crash, a comparison of ids would not notice that a vector is the old text's.
                shards[0].flush()

    async def delete(self, ids: Sequence[UUID]) -> None:
        with self._writing() as shards:
            if shards[0].holds_any(ids):
                self._note_deleted()
                for shard in shards:
                    shard.delete(ids)

    async def nearest(self, searches: Sequence[Search], limit: int) -> list[Neighbours]:
        found: list[Neighbours] = []
        for tenants, vector in searches:
            if found:
                # The engine holds the event loop, and a chat may be waiting.
                await asyncio.sleep(0)
            with self._reading() as shard:
                found.append(shard.nearest(tenants, vector, limit))
        return found

    async def page(self, start: UUID, limit: int) -> list[tuple[UUID, UUID]]:
        with self._reading() as shard:
            return shard.page(start, limit)

    async def tidy(self) -> None:
        now = time.monotonic()
        if self._is_suspect:
            await self._rebuild()
        elif self._deleted_since and now - self._deleted_since >= self._rest_seconds:
            try:
                await self._rebuild()
            except Unavailable as error:
                # A disk with no room for a second shard must not stop the rest of the upkeep.
                self._deleted_since = now
                log.warning("deleted_vectors_remain", cause=str(error))
        with self._writing() as [shard]:
            if shard.unflushed >= (1 if now - self._flushed_at > _FLUSH_SECONDS else _FLUSH_POINTS):
                shard.flush()
                self._flushed_at = now

    async def _rebuild(self) -> None:
        """Reads go on from the old shard, and writes go to both."""
        with self._writing() as [old]:
            need_room(self._folder, len(old) * (2 * self._dimensions + _BYTES_BESIDE_A_VECTOR))
            folder = self._folder / str(int(old.folder.name) + 1)
            _remove(folder)
            new = self._copy = Shard.create(folder, self._dimensions)
        deleted_since, self._deleted_since = self._deleted_since, None
        try:
            seconds = await self._copy_all(old, new)
            with self._writing():
                new.flush()
                old.close()
                self._shard, self._is_suspect = new, False
                discarded = old.folder.rename(self._folder / f"discarded-{old.folder.name}")
        finally:
            self._copy = None
            if self._shard is not new:
                self._deleted_since = deleted_since
                new.close()
                _remove(folder)
        self._rest_seconds = max(self._purge_seconds, _REST_FACTOR * seconds)
        await asyncio.to_thread(_remove, discarded)
        log.info("vector_shard_rebuilt", points=len(new))

    async def _copy_all(self, old: Shard, new: Shard) -> float:
        """Gives the processor time that it took."""
        start: UUID | None = FIRST_ID
        seconds = 0.0
        while start:
            began, page, start = time.thread_time(), start, None
            need_room(self._folder)
            # What cannot be read is left behind, and is embedded again from Postgres.
            with suppress(Unavailable), self._engine_faults():
                start = old.copy_page(new, page, _COPY_PAGE)
                if new.unflushed >= _FLUSH_POINTS:
                    new.flush()
            seconds += (took := time.thread_time() - began)
            await asyncio.sleep(min(took, 0.005))
        return seconds

    async def drop(self) -> None:
        self.close()
        await asyncio.to_thread(_remove, self._folder)

    def close(self) -> None:
        if (shard := self._shard) is None:
            return
        self._shard = None
        with suppress(Unavailable), self._engine_faults():
            try:
                need_room(self._folder)
                shard.flush()
            finally:
                shard.close()
            if not self._is_suspect:
                (self._folder / (_CLEAN_WITH_DELETED if self._deleted_since else _CLEAN)).touch()


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def remove_all_but(root: Path, index_ids: Sequence[UUID]) -> None:
    """Removes shards that the database does not know, as after a restore."""
    for path in set(root.glob("*")) - {root / index_id.hex for index_id in index_ids}:
        _remove(path)
