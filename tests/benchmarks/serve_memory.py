"""The memory of `notewell serve` with 100,000 archived passages, through a start, use, and a rebuild of the shard."""

import tempfile
from contextlib import closing
from pathlib import Path
from uuid import UUID

import numpy as np
import psutil

from notewell.shared.vectors.base import Point
from notewell.shared.vectors.edge import EdgeCollection
from tests.chaos.play import wait_until_idle
from tests.support import deployments
from tests.support.machine import wait_until
from tests.support.platform import platform_on, run_alone

_ITEMS = 100_000
_FILL = """INSERT INTO passages (id, org_id, user_id, shelf, chat_id, turn_id, role, text, terms, said_at, received_at)
           SELECT gen_random_uuid(), 'filler', (n % 1000)::text, md5((n % 1000)::text)::uuid, (n % 5000)::text, n::text,
                  'user', repeat('some words ', 20), '', now(), now()
           FROM generate_series(1, $1) AS n RETURNING id, shelf"""


async def fill_shard(data, index_id, dimensions, rows):
    """With random vectors, which take the same room as real ones."""
    chance = np.random.default_rng(0)
    with closing(EdgeCollection(data / "vectors", 0, index_id, dimensions)) as store:
        await store.prepare()
        for start in range(0, len(rows), 1000):
            vectors = chance.standard_normal((1000, dimensions), np.float32) / dimensions**0.5
            await store.upsert([Point(*row, v) for row, v in zip(rows[start : start + 1000], vectors, strict=True)])


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        deployments.embedded(Path(folder), vector_purge_seconds=0) as deployment,
        platform_on(deployment) as platform,
    ):
        serve = deployment.processes["serve"]
        wait_until_idle(platform)
        [index], rows = platform.sql("SELECT id, dimensions FROM vector_indexes"), platform.sql(_FILL, _ITEMS)
        serve.stop()
        run_alone(fill_shard(deployment.data, *index, [(UUID(str(a)), UUID(str(b))) for a, b in rows]))
        serve.start()
        serve.wait_until_ready()
        for number in range(20):
            platform.chat().say(f"I lead project number {number}. What should its plan cover?")
            platform.chat().search_chats("project plan")
        wait_until_idle(platform)
        platform.person()("POST", "/v1/me/erase")
        wait_until(lambda: "vector_shard_rebuilt" in deployment.logs(), "the rebuild", 600)
        status = dict(line.split(":") for line in Path(f"/proc/{serve.child.pid}/status").read_text().splitlines())
        now, peak, mapped = (int(status[name].split()[0]) >> 10 for name in ("VmRSS", "VmHWM", "RssFile"))
        postgres = sum(child.memory_full_info().pss for child in psutil.Process(serve.child.pid).children(True)) >> 20
        print(f"serve: {now} MB resident ({mapped} MB mapped files), {peak} MB at the peak; Postgres: {postgres} MB")


if __name__ == "__main__":
    main()
