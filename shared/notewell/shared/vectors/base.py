"""What a vector store is, to the services and to the indexer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]
# Ids with their cosine, best first.
Neighbours = list[tuple[UUID, float]]
FIRST_ID = UUID(int=0)


@dataclass(frozen=True, slots=True)
class Point:
    """A memory under its space, or a passage under its shelf. That key is the whole payload."""

    id: UUID
    tenant: UUID
    vector: Vector


class Search(NamedTuple):
    tenants: Sequence[UUID]
    vector: Vector


class VectorStore(Protocol):
    """Each method raises `Unavailable` when the store cannot be reached."""

    async def upsert(self, points: Sequence[Point]) -> None: ...

    async def nearest(self, searches: Sequence[Search], limit: int) -> list[Neighbours]:
        """They are only nominations: Postgres must confirm each."""


class Collection(VectorStore, Protocol):
    """Where one build of the index is kept."""

    async def prepare(self) -> bool:
        """Opens or creates it, and says whether points may have been lost since the last call. Cheap to repeat."""

    async def delete(self, ids: Sequence[UUID]) -> None: ...

    async def page(self, start: UUID, limit: int) -> list[tuple[UUID, UUID]]:
        """Ids with their tenant, in order from `start`."""

    async def tidy(self) -> None:
        """Does whatever upkeep is due."""

    async def drop(self) -> None: ...

    def close(self) -> None: ...


class Collections(Protocol):
    def __call__(self, index_id: UUID, dimensions: int, /) -> Collection: ...
