"""Notewell beside its peers and its own models, in one run: `make bench`. Prints a table and draws the chart."""

import argparse
import os
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from notewell.extractor import local
from notewell.privacy_filter.screen import read_ahead, screen
from notewell.shared.models.embedder import LocalEmbedder
from notewell.shared.models.tagger import Tagger
from tests.benchmarks.chart import draw
from tests.benchmarks.ours import Driver, cpu_seconds, resident_megabytes, saturated
from tests.benchmarks.peers import peers
from tests.benchmarks.timing import latencies, took
from tests.benchmarks.workload import workload
from tests.support import deployments, servers
from tests.support.machine import CACHE

MEMORIES, CHATS = "/v1/memories/search", "/v1/chats/search"


def models_alone(work, others):
    """Every model call that a turn needs before the writer compares it with anything, on every core."""
    embedder, tagger, now = LocalEmbedder.load(CACHE), Tagger.load(CACHE), datetime.now(UTC)

    def some_turns(texts):
        findings = local.extract(tagger, [local.Exchange([text], [], [], now) for text in texts])
        candidates = [candidate for found in findings for candidate in found.candidates]
        read_ahead(tagger, candidates)
        screened = screen(tagger, candidates, [()] * len(candidates))
        embedder.embed([*texts, *(kept.text for one in screened for kept in one.kept)])

    some_turns(others[:200])
    slices = [work.messages[start : start + 10] for start in range(0, len(work.messages), 10)]
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        rate = len(work.messages) / took(lambda: list(threads.map(some_turns, slices)))
    return {"search": latencies(lambda query: embedder.embed([query]), work.queries), "adds_per_second": rate}


def embedded(work, others, folder):
    with deployments.embedded(folder) as deployment:
        server, reader, figures = deployment.processes["serve"], Driver(deployment), {}
        reader.add(work.statements)
        reader.ingest(others[:600], people=1)
        # Each of the pool's connections prepares its statements once.
        Driver(deployment).ingest(others)
        figures["adds_per_second"] = Driver(deployment).ingest(work.messages)
        alone = Driver(deployment)
        alone.add(work.statements)
        figures["search"] = alone.searches(MEMORIES, work.queries)
        figures["past-chat search"] = reader.searches(CHATS, work.queries)
        figures["context"] = alone.contexts([None] * 300)
        figures["context with a message"] = alone.contexts(work.queries)
        figures["bare route"] = alone.bare_route()
        figures["turn to receipt"] = Driver(deployment).receipts(others[600:640])
        with saturated(deployment, work.messages):
            figures["search under ingest"] = alone.searches(MEMORIES, work.queries * 3)
        is_running = Driver(deployment).start_import(workload(messages=3000, seed=0).messages)
        figures["search under an import"] = alone.searches(MEMORIES, work.queries * 3)
        assert is_running()
        figures["resident MB"] = resident_megabytes(server)
        server.stop()
        figures["warm start, s"] = took(lambda: (server.start(), server.wait_until_ready()))
    return figures


def on_kafka(work, others, folder):
    with (
        servers.postgres_server(folder) as postgres,
        servers.kafka_broker(folder) as kafka,
        deployments.on_kafka(folder, postgres.new_database(), kafka.bootstrap) as deployment,
    ):
        # The broker's JIT compiler needs some traffic first.
        for _ in range(3):
            Driver(deployment).ingest(others)
        before = {name: cpu_seconds(process) for name, process in deployment.processes.items()}
        figures = {"adds_per_second": Driver(deployment).ingest(work.messages)}
        for name, process in deployment.processes.items():
            figures[f"{name}, CPU ms a turn"] = (cpu_seconds(process) - before[name]) * 1000 / len(work.messages)
        figures["turn to receipt"] = Driver(deployment).receipts(others[600:640])
        alone = Driver(deployment)
        alone.add(work.statements)
        figures["search"] = alone.searches(MEMORIES, work.queries)
    return figures


def ratios(runs):
    ours, models = runs["Notewell"], runs["models alone"]
    yield "search p50 / embedding alone", ours["search"]["p50"] / models["search"]["p50"]
    yield "past-chat search p50 / embedding alone", ours["past-chat search"]["p50"] / models["search"]["p50"]
    yield "context p50 / bare route", ours["context"]["p50"] / ours["bare route"]["p50"]
    for load in ("ingest", "an import"):
        yield f"search p95 under {load} / idle", ours[f"search under {load}"]["p95"] / ours["search"]["p95"]
    for name, theirs in runs.items():
        for cut in ("p50", "p95") if name.startswith(("mem0", "Hindsight")) else ():
            yield f"{name} search {cut} / ours", theirs["search"][cut] / ours["search"][cut]
        for bus in (bus for bus in runs if bus.startswith("Notewell") and not name.startswith("Notewell")):
            yield f"{bus} ingest / {name}", runs[bus]["adds_per_second"] / theirs["adds_per_second"]


def one_round(seed, without):
    work = workload(seed=seed)
    # The tagger remembers what it has read, so nothing that is timed may be among the texts that warm it up.
    others = [text for text in workload(messages=1000, seed=seed + 1000).messages if text not in work.messages]
    with tempfile.TemporaryDirectory() as folder:
        runs = {"models alone": models_alone(work, others)}
        runs["Notewell"] = embedded(work, others, Path(folder, "embedded"))
        if "kafka" not in without:
            runs["Notewell on Kafka"] = on_kafka(work, others, Path(folder, "kafka"))
    if "peers" not in without:
        runs |= {f"mem0 {mode}": peers.mem0(work, mode) for mode in ("plain", "hybrid")}
        runs["Hindsight"] = peers.hindsight(work)
    return runs


def medians(rounds):
    """Figure by figure, however they are nested."""
    if isinstance(rounds[0], dict):
        return {name: medians([figures[name] for figures in rounds]) for name in rounds[0]}
    return statistics.median(rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without", nargs="*", default=[], choices=["peers", "kafka"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3, help="each with other texts; a figure is their median")
    parser.add_argument("--chart", type=Path)
    given = parser.parse_args()
    rounds = [one_round(given.seed + number, given.without) for number in range(given.rounds)]
    runs = medians(rounds)
    for name, figures in runs.items():
        for measure, value in figures.items():
            shown = f"{value['p50']:.2f} / {value['p95']:.2f} ms" if isinstance(value, dict) else f"{value:.1f}"
            print(f"| {name} | {measure} | {shown} |")
    for name, ratio in ratios(runs):
        each = [dict(ratios(figures))[name] for figures in rounds]
        print(f"| {name} | {ratio:.2f} | from {min(each):.2f} to {max(each):.2f} |")
    if given.chart:
        given.chart.write_text(draw(runs))


if __name__ == "__main__":
    main()
