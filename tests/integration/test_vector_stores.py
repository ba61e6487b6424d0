"""One suite for every place that vectors can be kept."""

import asyncio
import os
import signal
import time
from contextlib import AsyncExitStack, closing
from functools import partial
from uuid import uuid4

import httpx
import pytest
from qdrant_client import AsyncQdrantClient

from notewell.shared.config import Config
from notewell.shared.errors import SetupError, Unavailable
from notewell.shared.vectors.base import FIRST_ID, Point, Search
from notewell.shared.vectors.breaker import Breaker
from notewell.shared.vectors.config import VectorConfig
from notewell.shared.vectors.edge import EdgeCollection
from notewell.shared.vectors.server import ServerCollection, collection_name, open_server
from tests.support.machine import docker_answers, wait_until
from tests.support.vectors import nearest, points, stand_in

pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes have no effect", "ignore:Api key is used with")
SAM, NOOR = uuid4(), uuid4()
KEY = "test-only"


@pytest.fixture(scope="module")
def keyed_stand_in(tmp_path_factory):
    with stand_in(tmp_path_factory.mktemp("qdrant"), NOTEWELL_QDRANT_API_KEY=KEY) as process:
        yield process


@pytest.fixture(scope="module")
def real_server():
    if url := os.environ.get("TEST_QDRANT_URL"):
        yield Config(qdrant_url=url, qdrant_api_key=os.environ.get("TEST_QDRANT_API_KEY"))
    elif docker_answers():
        from testcontainers.core.container import DockerContainer

        container = DockerContainer("qdrant/qdrant:v1.16.3").with_env("QDRANT__SERVICE__API_KEY", KEY)
        with container.with_exposed_ports(6333):
            wait_until(lambda: b"HTTP listening" in b"".join(container.get_logs()), "Qdrant to start")
            url = f"http://{container.get_container_host_ip()}:{container.get_exposed_port(6333)}"
            yield Config(qdrant_url=url, qdrant_api_key=KEY)
    else:
        pytest.skip("A Qdrant server needs a Docker engine or TEST_QDRANT_URL")


def on(process, key=KEY):
    return open_server(Config(qdrant_url=process.url, qdrant_api_key=key), VectorConfig())


@pytest.fixture(params=["edge", "local mode", "stand-in", "server"])
def opening(request, tmp_path):
    async def in_process(stack):
        if request.param == "edge":
            return partial(EdgeCollection, tmp_path, 0)
        client = AsyncQdrantClient(":memory:")
        stack.push_async_callback(client.close)
        return partial(ServerCollection, client, VectorConfig())

    if request.param == "stand-in":
        process = request.getfixturevalue("keyed_stand_in")
        return lambda stack: stack.enter_async_context(on(process))
    if request.param == "server":
        config = request.getfixturevalue("real_server")
        return lambda stack: stack.enter_async_context(open_server(config, VectorConfig()))
    return in_process


@pytest.fixture
async def make(opening):
    """Gives handles on one collection."""
    async with AsyncExitStack() as stack:
        collections, index_id = await opening(stack), uuid4()

        def handle():
            collection = collections(index_id, 8)
            stack.push_async_callback(collection.drop)
            return collection

        yield handle


@pytest.fixture
async def store(make):
    collection = make()
    await collection.prepare()
    return collection


async def test_the_nearest_come_first_with_their_cosine_and_only_from_the_tenants_named(store):
    ours, theirs = points(30, SAM), points(30, NOOR)
    await store.upsert(ours + theirs)
    query = ours[3].vector
    best = sorted(ours, key=lambda point: -point.vector @ query)[:5]
    found = await nearest(store, [SAM], query, 5)
    assert found == [(point.id, pytest.approx(point.vector @ query, abs=0.005)) for point in best]
    assert {point_id for point_id, _ in await nearest(store, [SAM, NOOR], query, 2)} == {ours[3].id, theirs[3].id}
    assert await nearest(store, [uuid4()], query, 5) == await nearest(store, [], query, 5) == []


async def test_searches_that_are_asked_together_are_each_answered_from_their_own_tenants(store):
    ours, theirs = points(3, SAM), points(3, NOOR)
    await store.upsert(ours + theirs)
    searches = [Search([NOOR], theirs[1].vector), Search([uuid4()], ours[0].vector), Search([SAM], ours[2].vector)]
    answers = await store.nearest(searches, 1)
    assert [[point_id for point_id, _ in found] for found in answers] == [[theirs[1].id], [], [ours[2].id]]


async def test_writing_a_point_again_moves_it(store):
    [first, other] = points(2, SAM)
    await store.upsert([first])
    await store.upsert([Point(first.id, NOOR, other.vector)])
    assert await nearest(store, [SAM], first.vector, 5) == []
    assert await nearest(store, [NOOR], other.vector, 5) == [(first.id, pytest.approx(1, abs=0.005))]


async def test_a_deleted_point_is_gone_and_deleting_it_again_is_no_fault(store):
    gone, kept = points(2, SAM)
    await store.upsert([gone, kept])
    for _ in range(2):
        await store.delete([gone.id, uuid4()])
        await store.tidy()
        assert await store.page(FIRST_ID, 10) == [(kept.id, SAM)]
        assert [point_id for point_id, _ in await nearest(store, [SAM], gone.vector, 5)] == [kept.id]


async def test_pages_come_in_the_order_of_ids_from_any_start(store):
    await store.upsert(stored := points(40, SAM))
    expected = sorted((point.id, SAM) for point in stored)
    assert await store.page(FIRST_ID, 10) == expected[:10]
    await store.delete([expected[30][0]])
    assert await store.page(expected[30][0], 100) == expected[31:]


async def test_a_new_collection_says_once_that_points_may_be_missing(make):
    collection = make()
    assert [await collection.prepare(), await collection.prepare()] == [True, False]
    await collection.upsert(points(1, SAM))
    await collection.drop()
    assert (await collection.prepare(), await collection.page(FIRST_ID, 1)) == (True, [])


@pytest.mark.parametrize("opening", ["stand-in", "server"], indirect=True)
async def test_replicas_that_create_the_collection_together_all_get_it(make):
    replicas = [make() for _ in range(8)]

    async def prepared(replica):
        # A real server may answer 500 for a moment after the race, and the indexer then tries again.
        for _ in range(50):
            try:
                return await replica.prepare()
            except Unavailable:
                await asyncio.sleep(0.1)

    assert any(await asyncio.gather(*map(prepared, replicas)))
    await asyncio.gather(*(replica.upsert(points(1, SAM)) for replica in replicas))
    assert len(await replicas[0].page(FIRST_ID, 100)) == 8


async def test_the_collection_is_set_up_for_many_tenants(keyed_stand_in):
    async with on(keyed_stand_in) as collections:
        await collections(index_id := uuid4(), 8).prepare()
    made = httpx.get(f"{keyed_stand_in.url}/stand-in/collections").json()[collection_name(index_id)]
    assert made["collection"]["hnsw_config"] == {"m": 0, "payload_m": 16}
    assert made["index"] == {"field_name": "tenant", "field_schema": {"type": "keyword", "is_tenant": True}}


async def test_a_wrong_key_is_named(keyed_stand_in):
    async with on(keyed_stand_in, key="wrong") as collections:
        with pytest.raises(SetupError, match="NOTEWELL_QDRANT_API_KEY"):
            await collections(uuid4(), 8).prepare()


async def test_a_server_that_is_killed_is_unavailable_and_then_has_its_points(keyed_stand_in):
    async with on(keyed_stand_in) as collections:
        with closing(collections(uuid4(), 8)) as store:
            await store.prepare()
            [point] = points(1, SAM)
            await store.upsert([point])
            keyed_stand_in.kill()
            with pytest.raises(Unavailable):
                await nearest(store, [SAM], point.vector, 1)
            keyed_stand_in.start()
            keyed_stand_in.wait_until_ready()
            assert await store.page(FIRST_ID, 10) == [(point.id, SAM)]


async def test_a_server_that_hangs_is_waited_for_once(keyed_stand_in):
    async with on(keyed_stand_in) as collections:
        store, breaker, reached = collections(uuid4(), 8), Breaker(0.2), 0
        await store.prepare()
        keyed_stand_in.child.send_signal(signal.SIGSTOP)
        try:
            for _ in range(20):
                with pytest.raises(Unavailable):
                    async with breaker.call():
                        reached += 1
                        await store.upsert(points(1, SAM))
        finally:
            keyed_stand_in.child.send_signal(signal.SIGCONT)
    assert reached == 1


async def test_a_store_that_is_only_slow_is_given_up_until_a_probe_is_quick():
    breaker = Breaker(0.04)
    for _ in range(3):
        assert not breaker.is_open
        async with breaker.call():
            time.sleep(0.02)
    assert breaker.is_open
    async with breaker.call(is_probe=True):
        pass
    assert not breaker.is_open
