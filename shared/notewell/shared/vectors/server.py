"""A Qdrant server, through qdrant-client."""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from uuid import UUID

from qdrant_client import AsyncQdrantClient, models
from qdrant_client.http.exceptions import ApiException

from notewell.shared.config import Config
from notewell.shared.errors import Unavailable
from notewell.shared.vectors.base import Point, Vector

_COLLECTION = "notewell"


@contextmanager
def _reachable() -> Iterator[None]:
    try:
        yield
    except ApiException as error:
        raise Unavailable("Qdrant") from error


class ServerStore:
    def __init__(self, client: AsyncQdrantClient, dimensions: int) -> None:
        self._client, self._dimensions, self._exists = client, dimensions, False

    async def _ensure_collection(self) -> None:
        if not self._exists and not await self._client.collection_exists(_COLLECTION):
            vectors = models.VectorParams(size=self._dimensions, distance=models.Distance.DOT)
            await self._client.create_collection(_COLLECTION, vectors)
        self._exists = True

    async def upsert(self, points: Sequence[Point]) -> None:
        stored = [
            models.PointStruct(id=str(p.id), vector=p.vector.tolist(), payload={"tenant": p.tenant.hex}) for p in points
        ]
        with _reachable():
            await self._ensure_collection()
            await self._client.upsert(_COLLECTION, stored)

    async def delete(self, ids: Sequence[UUID]) -> None:
        with _reachable():
            await self._ensure_collection()
            await self._client.delete(_COLLECTION, [str(point_id) for point_id in ids])

    async def nearest(self, tenants: Sequence[UUID], vector: Vector, limit: int) -> list[tuple[UUID, float]]:
        within = models.FieldCondition(key="tenant", match=models.MatchAny(any=[tenant.hex for tenant in tenants]))
        with _reachable():
            await self._ensure_collection()
            found = await self._client.query_points(
                _COLLECTION, vector.tolist(), query_filter=models.Filter(must=[within]), limit=limit
            )
        return [(UUID(str(point.id)), point.score) for point in found.points]


@asynccontextmanager
async def open_server(config: Config, dimensions: int) -> AsyncIterator[ServerStore]:
    api_key = config.qdrant_api_key.get_secret_value() if config.qdrant_api_key else None
    client = AsyncQdrantClient(config.qdrant_url, api_key=api_key, check_compatibility=False)
    try:
        yield ServerStore(client, dimensions)
    finally:
        await client.close()
