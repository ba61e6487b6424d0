"""One shard of Qdrant's embedded engine. Every call holds the GIL, so each is kept small."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Self, cast
from uuid import UUID

import qdrant_edge as edge

from notewell.shared.errors import Unavailable
from notewell.shared.vectors.base import Neighbours, Point, Vector

# The engine writes to mapped, sparse files. On a full disk that is not an error but SIGBUS.
RESERVE_BYTES = 32 * 2**20


def need_room(folder: Path, extra_bytes: int = 0) -> None:
    if shutil.disk_usage(folder).free < RESERVE_BYTES + extra_bytes:
        raise Unavailable("The disk is nearly full")


class Shard:
    def __init__(self, folder: Path, engine: edge.EdgeShard) -> None:
        self.folder, self._engine = folder, engine
        self.unflushed = 0

    @classmethod
    def create(cls, folder: Path, dimensions: int) -> Self:
        config = edge.EdgeConfig(
            edge.EdgeVectorParams(
                dimensions, edge.Distance.Dot, datatype=edge.VectorStorageDatatype.Float16, memory=edge.Memory.Cold
            ),
            # Building an HNSW graph would hold the GIL, and one owner's points are quick to scan.
            optimizers=edge.EdgeOptimizersConfig(indexing_threshold=0),
            max_search_threads=1,
            # Postgres is the log: a second one would only keep deleted vectors for longer.
            wal_enabled=False,
        )
        engine = edge.EdgeShard.create(str(folder), config)
        engine.update(edge.UpdateOperation.create_field_index("tenant", edge.KeywordIndexParams(is_tenant=True)))
        return cls(folder, engine)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(folder, edge.EdgeShard.load(str(folder)))

    def __len__(self) -> int:
        return self._engine.info().points_count

    def holds_any(self, ids: Sequence[UUID]) -> bool:
        return bool(self._engine.retrieve([*ids], with_payload=False, with_vector=False))

    def upsert(self, points: Sequence[Point]) -> None:
        self._write([edge.Point(p.id, p.vector.tolist(), {"tenant": p.tenant.hex}) for p in points])

    def _write(self, points: list[edge.Point]) -> None:
        self._engine.update(edge.UpdateOperation.upsert_points(points))
        self.unflushed += len(points)

    def delete(self, ids: Sequence[UUID]) -> None:
        self._engine.update(edge.UpdateOperation.delete_points([*ids]))
        self.unflushed += len(ids)

    def nearest(self, tenants: Sequence[UUID], vector: Vector, limit: int) -> Neighbours:
        within = edge.Filter(must=[edge.FieldCondition("tenant", match=edge.MatchAny([t.hex for t in tenants]))])
        found = self._engine.search(edge.SearchRequest(edge.Query.Nearest(vector.tolist()), limit, filter=within))
        return [(cast(UUID, point.id), point.score) for point in found]

    def page(self, start: UUID, limit: int) -> list[tuple[UUID, UUID]]:
        found, _ = self._engine.scroll(edge.ScrollRequest(start, limit, with_payload=True, with_vector=False))
        return [(UUID(str(point.id)), UUID((point.payload or {})["tenant"])) for point in found]

    def copy_page(self, to: "Shard", start: UUID, limit: int) -> UUID | None:
        """Gives the id to go on from, or None at the end. A point that a crash left half written stays behind."""
        found, following = self._engine.scroll(edge.ScrollRequest(start, limit, with_payload=True, with_vector=True))
        to._write([edge.Point(p.id, p.vector, p.payload) for p in found if p.vector and p.payload])
        return UUID(str(following)) if following else None

    def flush(self) -> None:
        self._engine.flush()
        self.unflushed = 0

    def close(self) -> None:
        self._engine.close()
