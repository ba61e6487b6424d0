"""What the embedded store adds to Qdrant Edge: it survives a kill and a full disk, and sheds deleted bytes."""

import asyncio
import shutil
from contextlib import closing
from uuid import uuid4

import numpy as np
import pytest

from notewell.shared.errors import Unavailable
from notewell.shared.vectors.base import FIRST_ID, Point
from notewell.shared.vectors.edge import EdgeCollection
from tests.support.vectors import filled, nearest, points, small_disk

INDEX, SAM, NOOR = uuid4(), uuid4(), uuid4()


def shard_in(folder):
    return closing(EdgeCollection(folder, 0, INDEX, 8))


def on_disk(folder, needle):
    return any(needle in path.read_bytes() for path in folder.rglob("*") if path.is_file())


def traces(point):
    return [point.vector.astype(np.float16).tobytes(), point.tenant.hex.encode()]


async def ids_in(store):
    return {point_id for point_id, _ in await store.page(FIRST_ID, 10_000)}


@pytest.mark.parametrize("how", ["deleted", "overwritten"])
async def test_old_bytes_leave_the_disk_even_across_a_restart(tmp_path, how):
    [gone], kept = points(1, NOOR, seed=1), points(20, SAM)
    with shard_in(tmp_path) as store:
        await store.prepare()
        await store.upsert([gone, *kept])
    assert all(on_disk(tmp_path, trace) for trace in traces(gone))
    with shard_in(tmp_path) as store:
        assert not await store.prepare()
        await (store.delete([gone.id]) if how == "deleted" else store.upsert([Point(gone.id, SAM, kept[0].vector)]))
    with shard_in(tmp_path) as store:
        await store.prepare()
        await store.tidy()
        assert not any(on_disk(tmp_path, trace) for trace in traces(gone))
        assert await ids_in(store) >= {point.id for point in kept}


async def test_reads_and_writes_go_on_during_a_rebuild_and_none_is_lost(tmp_path):
    stored = points(2000, SAM)
    with shard_in(tmp_path) as store:
        await store.prepare()
        await store.upsert(stored)
        await store.delete([stored.pop().id])
        rebuild, rounds = asyncio.create_task(store.tidy()), 0
        while not rebuild.done():
            rounds += 1
            await store.upsert(added := points(1, NOOR, seed=rounds))
            await store.delete([stored.pop(0).id])
            stored += added
            assert (await nearest(store, [NOOR], added[0].vector, 1))[0][0] == added[0].id
            await asyncio.sleep(0.001)
        await rebuild
        assert rounds > 10
        assert await ids_in(store) == {point.id for point in stored}


async def test_a_shard_that_was_not_closed_answers_nothing_until_it_is_rebuilt(tmp_path):
    flushed = points(5, SAM)
    with shard_in(tmp_path / "live") as store:
        await store.prepare()
        await store.upsert(flushed)
    with shard_in(tmp_path / "live") as store:
        await store.prepare()
        await store.upsert(points(5, SAM, seed=1))
        shutil.copytree(tmp_path / "live", tmp_path / "as-a-kill-leaves-it")
    with shard_in(tmp_path / "as-a-kill-leaves-it") as store:
        assert await store.prepare()
        with pytest.raises(Unavailable):
            await nearest(store, [SAM], flushed[0].vector, 1)
        await store.tidy()
        assert await ids_in(store) >= {point.id for point in flushed}


async def test_a_damaged_shard_is_replaced_and_says_that_points_are_missing(tmp_path):
    with shard_in(tmp_path) as store:
        await store.prepare()
        await store.upsert(points(5, SAM))
    for path in tmp_path.rglob("*.json"):
        path.write_text("{")
    with shard_in(tmp_path) as store:
        assert await store.prepare()
        assert await ids_in(store) == set()


async def test_a_full_disk_refuses_writes_and_keeps_what_was_written(tmp_path):
    before, after = points(5, SAM), points(5000, SAM, seed=1)
    with small_disk(tmp_path, 64) as is_mounted:
        if not is_mounted:
            pytest.skip("Mounting a tmpfs needs root")
        with shard_in(tmp_path) as store:
            await store.prepare()
            await store.upsert(before)
            with filled(tmp_path):
                with pytest.raises(Unavailable):
                    await store.upsert(after)
                assert (await nearest(store, [SAM], before[0].vector, 1))[0][0] == before[0].id
            await store.upsert(after)
            assert len(await ids_in(store)) == 5005
            with filled(tmp_path):
                store.close()
        with shard_in(tmp_path) as store:
            assert await store.prepare()
