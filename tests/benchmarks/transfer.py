"""Imports a large ChatGPT export into `notewell serve`, killing the server halfway.

python -m tests.benchmarks.transfer [MEGABYTES]
"""

import json
import random
import statistics
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.support import deployments
from tests.support.exports import NEW_YEAR, chatgpt_conversation, finished, until
from tests.support.platform import platform_on

THINGS = ("the report", "this query", "our roadmap", "the contract", "that function", "the forecast", "my slides")
ASKS = ("Can you shorten {}?", "Explain {} step by step.", "What is wrong with {}?", "Now translate {}, please.")
FACTS = ("I lead the payments team.", "I prefer short answers.", "We use Postgres for billing.", "I work in Lisbon.")
TURNS, REPLY_WORDS = 5, 14_000


def write_export(path, megabytes):
    """Mostly long replies, as with code and research. One message in a hundred says something lasting."""
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlucmé", k=chance.randint(2, 9))) for _ in range(5000)]

    def message():
        ask = f"{chance.choice(ASKS).format(chance.choice(THINGS))} See part {chance.randrange(10_000)}."
        return chance.choice(FACTS) if chance.random() < 0.01 else ask

    with path.open("w") as file:
        number = 0
        while file.tell() < megabytes * 10**6:
            reply = " ".join(chance.choices(words, k=chance.randint(REPLY_WORDS // 4, 2 * REPLY_WORDS)))
            said = [message() for _ in range(TURNS)]
            conversation = chatgpt_conversation(*said, name=f"c{number}", at=NEW_YEAR - 3600 * number, reply=reply)
            file.write(("," if number else "[") + json.dumps(conversation))
            number += 1
        file.write("]")


@contextmanager
def watching(server, what):
    """Prints the server's processor time and the most memory that it took beyond what it had."""
    process, ended = psutil.Process(server.child.pid), threading.Event()
    sizes, cpu, began = [process.memory_info().rss], sum(process.cpu_times()[:2]), time.monotonic()

    def watch():
        while not ended.wait(0.02):
            sizes.append(process.memory_info().rss)

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
    cpu, extra = sum(process.cpu_times()[:2]) - cpu, (max(sizes) - sizes[0]) / 10**6
    print(f"{what}: {time.monotonic() - began:.1f} s, {cpu:.1f} s of CPU, {extra:.0f} MB of extra memory", flush=True)


def time_live_turns(platform, what):
    chat, seconds = platform.chat("noor"), []
    for number in range(30):
        began = time.perf_counter()
        chat.say(f"Could you check line {number} of the draft, {what}?")
        seconds.append(time.perf_counter() - began)
        time.sleep(0.03)
    print(f"live turn {what}: median {statistics.median(seconds) * 1000:.0f} ms, most {max(seconds) * 1000:.0f} ms")


def main(megabytes):
    with (
        tempfile.TemporaryDirectory() as folder,
        deployments.embedded(Path(folder), token_seconds=86_400) as deployment,
        platform_on(deployment) as platform,
    ):
        write_export(path := Path(folder) / "conversations.json", megabytes)
        sam, server = platform.person(), deployment.processes["serve"]
        time_live_turns(platform, "with no import")
        with watching(server, f"upload and read {megabytes} MB"), path.open("rb") as file:
            started = sam.request("POST", "/v1/imports", files={"file": file}, timeout=3600).json()
        with watching(server, f"judge half of {started['total']} messages"):
            time_live_turns(platform, "during the import")
            until(sam, started, lambda current: current["done"] * 2 >= current["total"], 7200)
        server.kill()
        server.start()
        server.wait_until_ready()
        with watching(server, "judge the rest after a crash"):
            report = finished(sam, started, 7200)
        print({name: report[name] for name in ("state", "total", "done", "added", "left_out")})


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
