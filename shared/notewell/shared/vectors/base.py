"""What a vector store is, to the services."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Point:
    """A memory under its space, or a passage under its shelf. That key is the whole payload."""

    id: UUID
    tenant: UUID
    vector: Vector


class VectorStore(Protocol):
    """Each method raises `Unavailable` when the store cannot be reached."""

    async def upsert(self, points: Sequence[Point]) -> None: ...

    async def delete(self, ids: Sequence[UUID]) -> None: ...

    async def nearest(self, tenants: Sequence[UUID], vector: Vector, limit: int) -> list[tuple[UUID, float]]:
        """Ids with their cosine, best first. They are only nominations: Postgres must confirm each."""
