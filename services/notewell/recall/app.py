"""Wires the recall service."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from notewell.recall.cache import Cache
from notewell.recall.compose import Opening
from notewell.recall.handlers import Reads
from notewell.recall.library import Library
from notewell.recall.meaning import Meaning
from notewell.recall.postings import time_keys
from notewell.recall.shelf import Shelf
from notewell.recall.spending import Spending
from notewell.shared.inference import Inference
from notewell.shared.postgres import open_pool
from notewell.shared.recall_api import Recall
from notewell.shared.runtime import Runtime
from notewell.shared.text.dates import period_in
from notewell.shared.vectors.index import Index

# The part of a read's deadline that embedding may take. The vector store has a deadline of its own.
_PATIENCE = 0.25
_SWEEP_SECONDS = 3


async def start(runtime: Runtime, index: Index) -> Recall:
    config, stack = runtime.config, runtime.stack
    # Connections and threads of its own, so that a chat never waits behind ingest. Its statements are written to have
    # one good plan, and planning them each time would cost more than running them.
    url, size = config.database_url.get_secret_value(), config.database_connections
    pool = await stack.enter_async_context(open_pool(url, size, plan_cache_mode="force_generic_plan"))
    inference = Inference(config.inference_threads)
    stack.callback(inference.close)
    meaning = Meaning(replace(index, inference=inference), config.read_seconds * _PATIENCE)
    room = config.recall_cache_megabytes * 2**20
    shelves, openings = Cache[Shelf](room * 3 // 4, idle_seconds=1800), Cache[Opening](room // 4, idle_seconds=600)
    spending = Spending(runtime.pool)
    stack.push_async_callback(spending.close)
    await runtime.repeat("search-usage", spending.flush, every=1)
    await runtime.repeat("shelves", partial(shelves.sweep, pool), every=_SWEEP_SECONDS)
    await runtime.repeat("openings", partial(openings.sweep, pool), every=_SWEEP_SECONDS)

    # Done now, so that the first search is as quick as the rest.
    time_keys()
    period_in("last week", datetime.now(UTC))
    await meaning.warm_up()
    library = Library(pool, shelves)
    return Reads(pool, meaning, library, openings, spending, config.read_seconds, runtime.inference.spare_core.ask_for)
