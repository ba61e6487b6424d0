"""Holds what was derived from Postgres, for as long as Postgres says that its source is unchanged."""

import time
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Generic, TypeVar
from uuid import UUID

from asyncpg import Record

from notewell.shared.postgres import Database

V = TypeVar("V")
# For each shelf, space or directory: its edition, and how many passages have been added. None before any write.
Versions = dict[UUID, tuple[UUID, int] | None]
VERSIONS = "SELECT source, edition, added FROM editions WHERE source = ANY($1)"


def directory_of(org_id: str) -> UUID:
    """The source that stands for an organization's members' names and projects' modes."""
    return UUID(bytes=sha256(org_id.encode()).digest()[:16])


async def versions_of(database: Database, sources: Sequence[UUID]) -> Versions:
    """Read these before the rows that they vouch for, so that a write in between makes them stale and not wrong."""
    return versions_in(await database.fetch(VERSIONS, sources), sources)


def versions_in(rows: Sequence[Record], sources: Sequence[UUID]) -> Versions:
    return dict.fromkeys(sources) | {row[0]: (row[1], row[2]) for row in rows}


def added_since(held: Versions, now: Versions) -> int | None:
    """None when anything but adding has happened."""
    pairs = [(held[source], now[source]) for source in held if held[source] != now[source]]
    grown = [later[1] - earlier[1] for earlier, later in pairs if earlier and later and earlier[0] == later[0]]
    return sum(grown) if len(grown) == len(pairs) else None


@dataclass
class Held(Generic[V]):
    value: V
    versions: Versions
    size: int
    used_at: float = field(default_factory=time.monotonic)


class Cache(Generic[V]):
    """The least recently used go first. A reader compares `versions` with Postgres before each use."""

    def __init__(self, most_bytes: int, idle_seconds: float) -> None:
        self._most_bytes, self._idle_seconds = most_bytes, idle_seconds
        self._held: OrderedDict[Hashable, Held[V]] = OrderedDict()
        self._bytes = 0

    def get(self, key: Hashable) -> Held[V] | None:
        if held := self._held.get(key):
            held.used_at = time.monotonic()
            self._held.move_to_end(key)
        return held

    def keep(self, key: Hashable, held: Held[V]) -> None:
        self._drop(key)
        self._held[key] = held
        self._bytes += held.size
        while self._bytes > self._most_bytes and len(self._held) > 1:
            self._drop(next(iter(self._held)))

    def _drop(self, key: Hashable) -> None:
        if held := self._held.pop(key, None):
            self._bytes -= held.size

    async def sweep(self, database: Database) -> None:
        """Drops what is idle or out of date, so that erased words do not wait for their owner's next read."""
        if not (checked := dict(self._held)):
            return
        now = await versions_of(database, list({source for held in checked.values() for source in held.versions}))
        idle_since = time.monotonic() - self._idle_seconds
        for key, held in checked.items():
            if held.used_at < idle_since or added_since(held.versions, now) is None:
                self._drop(key)
