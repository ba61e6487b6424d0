"""Past-chat search as one person's archive grows: `python -m tests.benchmarks.history`."""

import statistics
import tempfile
from pathlib import Path

from tests.benchmarks.ours import NEW_CHAT, Driver
from tests.benchmarks.timing import took
from tests.benchmarks.workload import turns, workload
from tests.support import deployments

CHATS = "/v1/chats/search"


def search_after_a_turn(driver, queries):
    """The archive's word index has to take in the new turn first."""
    platform, assistant, seconds = driver.platform(), driver.assistant(), []
    for turn, query in zip(turns(driver.org, queries, people=1), queries, strict=True):
        platform("POST", "/v1/turns?wait=true", turn | {"id": f"later-{turn['id']}"})
        seconds.append(took(assistant, "POST", CHATS, {"query": query, "chat": NEW_CHAT}))
    return statistics.median(seconds) * 1000


def main():
    work = workload(messages=2000, share_keepable=0)
    print("| Turns | Search p50 | Just after a new turn |")
    with tempfile.TemporaryDirectory() as folder, deployments.embedded(Path(folder)) as deployment:
        for size in (1000, 20_000):
            driver = Driver(deployment)
            driver.ingest((work.messages * 10)[:size], people=1)
            search = driver.searches(CHATS, work.queries)["p50"]
            print(f"| {size:,} | {search:.2f} ms | {search_after_a_turn(driver, work.queries[:30]):.2f} ms |")


if __name__ == "__main__":
    main()
