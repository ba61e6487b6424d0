"""Wires the recall service."""

from dataclasses import replace
from datetime import UTC, datetime

from notewell.recall.handlers import Reads
from notewell.recall.library import Library
from notewell.recall.meaning import Meaning
from notewell.recall.shelf import time_keys
from notewell.recall.spending import Spending
from notewell.shared.inference import Inference
from notewell.shared.recall_api import Recall
from notewell.shared.runtime import Runtime
from notewell.shared.text.dates import period_in
from notewell.shared.vectors.index import Index

# The part of a read's deadline that embedding may take. The vector store has a deadline of its own.
_PATIENCE = 0.25


async def start(runtime: Runtime, index: Index) -> Recall:
    config, pool = runtime.config, runtime.pool
    # Threads of its own, so that a chat never waits behind ingest.
    inference = Inference(config.inference_threads)
    runtime.stack.callback(inference.close)
    meaning = Meaning(replace(index, inference=inference), config.read_seconds * _PATIENCE)
    library, spending = Library(pool, config.archive_cache_megabytes * 2**20), Spending(pool)
    # Done now, so that the first search is as quick as the rest.
    time_keys()
    period_in("last week", datetime.now(UTC))
    await meaning.warm_up()
    runtime.stack.push_async_callback(spending.close)
    await runtime.repeat("search-usage", spending.flush, every=1)
    await runtime.repeat("shelves", library.sweep, every=5)
    return Reads(pool, meaning, library, spending, config.read_seconds)
