"""Qdrant's embedded engine, for one process."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID

import qdrant_edge as edge

from notewell.shared.vectors.base import Point, Vector


class EdgeStore:
    def __init__(self, shard: edge.EdgeShard) -> None:
        self._shard = shard

    async def upsert(self, points: Sequence[Point]) -> None:
        stored = [edge.Point(str(p.id), p.vector.tolist(), {"tenant": p.tenant.hex}) for p in points]
        self._shard.update(edge.UpdateOperation.upsert_points(stored))

    async def delete(self, ids: Sequence[UUID]) -> None:
        self._shard.update(edge.UpdateOperation.delete_points([str(point_id) for point_id in ids]))

    async def nearest(self, tenants: Sequence[UUID], vector: Vector, limit: int) -> list[tuple[UUID, float]]:
        within = edge.Filter(must=[edge.FieldCondition("tenant", match=edge.MatchAny([t.hex for t in tenants]))])
        found = self._shard.search(edge.SearchRequest(edge.Query.Nearest(vector.tolist()), limit, filter=within))
        return [(UUID(str(point.id)), point.score) for point in found]


@contextmanager
def open_edge(folder: Path, dimensions: int) -> Iterator[EdgeStore]:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        shard = edge.EdgeShard.load(str(folder))
    else:
        # Building an HNSW graph would hold the GIL, and one owner's points are quick to scan.
        optimizers = edge.EdgeOptimizersConfig(indexing_threshold=0)
        vectors = edge.EdgeVectorParams(dimensions, edge.Distance.Dot)
        shard = edge.EdgeShard.create(str(folder), edge.EdgeConfig(vectors, optimizers=optimizers))
        shard.update(edge.UpdateOperation.create_field_index("tenant", edge.KeywordIndexParams(is_tenant=True)))
    try:
        yield EdgeStore(shard)
    finally:
        shard.close()
