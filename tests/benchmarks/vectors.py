"""The embedded vector store as it grows: search time, memory, and the pauses that a rebuild causes.

python -m tests.benchmarks.vectors [POINTS]; each tenant has 100 points of 384 dimensions.
"""

import asyncio
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from uuid import UUID, uuid4

import numpy as np
import psutil

from notewell.shared.vectors.base import Point
from notewell.shared.vectors.edge import EdgeCollection
from tests.support.vectors import nearest

_BATCH, _EACH_TENANT, _DIMENSIONS = 1000, 100, 384


async def grow(store, chance, start, end):
    """Tenants write in turns, as people do, so that one tenant's points lie apart."""
    tenants = chance.permutation(np.arange(start, end) // _EACH_TENANT).reshape(-1, _BATCH)
    for batch in tenants.tolist():
        vectors = chance.standard_normal((_BATCH, _DIMENSIONS), np.float32) / _DIMENSIONS**0.5
        await store.upsert(last := [Point(uuid4(), UUID(int=t), v) for t, v in zip(batch, vectors, strict=True)])
        await store.tidy()
    return last[0]


async def search_seconds(store, chance, size, query):
    began = time.process_time()
    for tenant in chance.integers(size // _EACH_TENANT, size=500).tolist():
        assert len(await nearest(store, [UUID(int=tenant)], query, 20)) == 20
    return (time.process_time() - began) / 500


async def rebuild(store):
    """Processor time in all, and the longest that the event loop was held: by processor time and by the clock."""
    task, marks = asyncio.create_task(store.tidy()), [(time.process_time(), time.monotonic())]
    while not task.done():
        await asyncio.sleep(0.002)
        marks.append((time.process_time(), time.monotonic()))
    await task
    return marks[-1][0] - marks[0][0], *np.diff(marks, axis=0).max(axis=0)


async def main(largest):
    chance, size = np.random.default_rng(0), 0
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(EdgeCollection(Path(folder), 0, uuid4(), _DIMENSIONS)) as store,
    ):
        await store.prepare()
        for goal in sorted({min(step, largest) for step in (10_000, 100_000, largest)}):
            last, size = await grow(store, chance, size, goal), goal
            seconds, memory = await search_seconds(store, chance, size, last.vector), psutil.Process().memory_info()
            print(
                f"{size:>9,} points: {seconds * 1000:.2f} ms of CPU a search; resident {memory.rss >> 20} MB, "
                f"of which {memory.shared >> 20} MB are mapped files"
            )
        await store.delete([last.id])
        seconds, busy, held = await rebuild(store)
        print(
            f"rebuild: {seconds:.1f} s of CPU; longest pause {busy * 1000:.0f} ms of CPU, {held * 1000:.0f} ms in all"
        )


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000))
