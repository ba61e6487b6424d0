"""A Qdrant server, through qdrant-client: one collection for all tenants, told apart by their payload."""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from uuid import UUID

import httpx
from qdrant_client import AsyncQdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException, UnexpectedResponse

from notewell.shared.config import Config
from notewell.shared.errors import SetupError, Unavailable
from notewell.shared.vectors.base import Collections, Neighbours, Point, Search, Vector
from notewell.shared.vectors.config import VectorConfig

# For background work. Turns and searches give up much sooner: see `breaker.py`.
_LONGEST_CALL_SECONDS = 20
# Every search names its tenants, so each tenant gets a graph and the collection as a whole needs none.
_GRAPH_FOR_EACH_TENANT = models.HnswConfigDiff(m=0, payload_m=16)
_TENANT_INDEX = models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, is_tenant=True)


class KeyRefused(Unavailable, SetupError):
    """It stops a service from starting. One that is already running goes on by words."""


@contextmanager
def _reachable() -> Iterator[None]:
    try:
        yield
    except (ApiException, QdrantException) as error:
        if isinstance(error, UnexpectedResponse) and error.status_code in (401, 403):
            raise KeyRefused("Qdrant refused the request. Check NOTEWELL_QDRANT_API_KEY.") from error
        raise Unavailable("Qdrant") from error


def _numbers(vector: Vector) -> list[float]:
    """To more digits than the collection keeps, and in under half the JSON."""
    numbers: list[float] = vector.astype(float).round(6).tolist()
    return numbers


def _of(tenants: Sequence[UUID]) -> models.Filter:
    keys = models.MatchAny(any=[tenant.hex for tenant in tenants])
    return models.Filter(must=[models.FieldCondition(key="tenant", match=keys)])


def collection_name(index_id: UUID) -> str:
    return f"notewell-{index_id.hex}"


class ServerCollection:
    def __init__(self, client: AsyncQdrantClient, settings: VectorConfig, index_id: UUID, dimensions: int) -> None:
        self._client, self._settings = client, settings
        self._name, self._dimensions = collection_name(index_id), dimensions
        self._was_missing = self._has_tenant_index = False

    async def prepare(self) -> bool:
        with _reachable():
            if not await self._client.collection_exists(self._name):
                self._was_missing, self._has_tenant_index = True, False
                await self._create()
            if not self._has_tenant_index:
                # Also where another replica made the collection: it may have died before this step.
                await self._client.create_payload_index(self._name, "tenant", _TENANT_INDEX)
                self._has_tenant_index = True
        was_missing, self._was_missing = self._was_missing, False
        return was_missing

    async def _create(self) -> None:
        try:
            await self._client.create_collection(
                self._name,
                models.VectorParams(
                    size=self._dimensions, distance=models.Distance.DOT, datatype=models.Datatype.FLOAT16
                ),
                hnsw_config=_GRAPH_FOR_EACH_TENANT,
                shard_number=self._settings.qdrant_shards,
                replication_factor=self._settings.qdrant_replicas,
            )
        except UnexpectedResponse:
            # The loser of a race is told 409 or 400, depending on how far the winner has got.
            if not await self._client.collection_exists(self._name):
                raise

    async def upsert(self, points: Sequence[Point]) -> None:
        batch = models.Batch(
            ids=[str(point.id) for point in points],
            vectors=[_numbers(point.vector) for point in points],
            payloads=[{"tenant": point.tenant.hex} for point in points],
        )
        with _reachable():
            await self._client.upsert(self._name, batch, wait=True)

    async def delete(self, ids: Sequence[UUID]) -> None:
        with _reachable():
            await self._client.delete(self._name, [str(point_id) for point_id in ids], wait=True)

    async def nearest(self, searches: Sequence[Search], limit: int) -> list[Neighbours]:
        requests = [
            models.QueryRequest(
                query=models.NearestQuery(nearest=_numbers(vector)),
                filter=_of(tenants),
                limit=limit,
                with_payload=False,
            )
            for tenants, vector in searches
        ]
        with _reachable():
            answers = await self._client.query_batch_points(self._name, requests)
        return [[(UUID(str(point.id)), point.score) for point in answer.points] for answer in answers]

    async def page(self, start: UUID, limit: int) -> list[tuple[UUID, UUID]]:
        with _reachable():
            found, _ = await self._client.scroll(self._name, limit=limit, offset=str(start))
        return [(UUID(str(point.id)), UUID((point.payload or {})["tenant"])) for point in found]

    async def tidy(self) -> None:
        """The server's own optimizers do this."""

    async def drop(self) -> None:
        with _reachable():
            await self._client.delete_collection(self._name)

    def close(self) -> None:
        """The client is shared, and closed by `open_server`."""


@asynccontextmanager
async def open_server(config: Config, settings: VectorConfig) -> AsyncIterator[Collections]:
    api_key = config.qdrant_api_key.get_secret_value() if config.qdrant_api_key else None
    try:
        client = AsyncQdrantClient(
            config.qdrant_url,
            api_key=api_key,
            timeout=_LONGEST_CALL_SECONDS,
            check_compatibility=False,
            # Otherwise the client inspects each request for text to embed.
            cloud_inference=True,
            # Idle connections end before the server's five seconds, so that none is reused as it closes.
            limits=httpx.Limits(max_connections=64, max_keepalive_connections=16, keepalive_expiry=3),
        )
    except ValueError:
        raise SetupError("NOTEWELL_QDRANT_URL must look like http://host:6333 or https://host:6333.") from None
    try:
        yield partial(ServerCollection, client, settings)
    finally:
        await client.close()
