"""Search, context, start and memory as the store grows: `python -m tests.benchmarks.scale [MOST_ITEMS]`."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.ours import Driver, resident_megabytes
from tests.benchmarks.seeding import seed
from tests.benchmarks.timing import took
from tests.benchmarks.workload import workload
from tests.support import deployments

EACH = 100


def main(most=1_000_000):
    work, seeded = workload(statements=1100), 0
    print("| Items | Search p50 | Context p50 | Warm start | Resident | On disk |")
    with tempfile.TemporaryDirectory() as folder, deployments.embedded(Path(folder)) as deployment:
        server, driver, data = deployment.processes["serve"], Driver(deployment), Path(folder, "data")
        for items in (size for size in (10_000, 100_000, 1_000_000) if size <= int(most)):
            people = {f"person-{number}": EACH for number in range(seeded, items // EACH)}
            seed(deployment, data, driver.org, people, work.statements)
            seeded = items // EACH
            server.stop()
            start = took(lambda: (server.start(), server.wait_until_ready()))
            # People from all over the store, none of whom has been looked up before.
            sample = [f"person-{number}" for number in range(0, seeded, seeded // 10)]
            search = sum(driver.searches("/v1/memories/search", work.queries[:100], who)["p50"] for who in sample) / 10
            context = sum(driver.contexts([None] * 60, who)["p50"] for who in sample) / 10
            files = (path for path in data.rglob("*") if path.is_file() and "pg_wal" not in path.parts)
            disk = sum(path.stat().st_blocks for path in files) * 512 / 2**20
            memory = resident_megabytes(server)
            print(
                f"| {items:,} | {search:.2f} ms | {context:.2f} ms | {start:.1f} s | {memory:.0f} MB | {disk:.0f} MB |"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
