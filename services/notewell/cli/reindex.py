"""`notewell reindex`: builds a new vector index beside the one in use, and follows it to the end.

Running writers do the building. This command joins in wherever it can reach the store, so it also works with none.
"""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from uuid import UUID

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from notewell.cli.indexing import open_builds
from notewell.cli.target import Target
from notewell.shared.errors import SetupError
from notewell.shared.inference import Inference
from notewell.shared.models.embedder import DEFAULT_EMBEDDER
from notewell.shared.postgres import Pool, migrate
from notewell.shared.vectors import catalog
from notewell.writer import index_store
from notewell.writer.index_keeper import Keeper

_POLL_SECONDS, _STALLED_SECONDS = 0.2, 300
_LINES = 20


async def reindex(target: Target, model_name: str | None) -> str:
    config = target.config
    if not (target.data or config.qdrant_url):
        raise SetupError("reindex needs NOTEWELL_QDRANT_URL beside NOTEWELL_DATABASE_URL.")
    with closing(Inference(config.inference_threads)) as inference:
        async with target.pool() as pool:
            if not target.is_served:
                await migrate(pool)
            async with open_builds(pool, config, target.data) as builds:
                models = {entry.state: entry.model.name for entry in await catalog.entries(pool)}
                name = model_name or config.embedding_model or models.get("building") or models.get("active")
                model = await builds.measured(name or DEFAULT_EMBEDDER, inference)
                index_id = await catalog.begin_build(pool, model)
                keeper = None if target.is_served else Keeper(builds, inference, new_builds_only=True)
                with _progress(await index_store.count(pool)) as show:
                    await _follow(pool, index_id, keeper, show)
            done = f"The index now holds {await index_store.count(pool):,} items, embedded with {model.name}."
    if models.get("active", model.name) != model.name:
        done += "\nWherever NOTEWELL_EMBEDDING_MODEL names the old model, change or unset it before the next start."
    return done


async def _follow(pool: Pool, index_id: UUID, keeper: Keeper | None, show: Callable[[int], None]) -> None:
    """Returns once the new build is in use and the old one is gone."""
    seen, seen_at = None, time.monotonic()
    while True:
        entries = {entry.id: entry for entry in await catalog.entries(pool)}
        entry = entries.get(index_id)
        if entry is None or entry.state == "retired":
            raise SetupError(f"The reindex was given up. {(entry and entry.fault) or ''}".strip())
        show(entry.checked)
        if entry.state == "active" and all(other.state != "retired" for other in entries.values()):
            return
        if entry != seen:
            seen, seen_at = entry, time.monotonic()
        elif time.monotonic() - seen_at > _STALLED_SECONDS:
            raise SetupError("The reindex makes no progress: see the writer's log. Run this again to go on with it.")
        if not (keeper and await keeper.step()):
            await asyncio.sleep(_POLL_SECONDS)


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    """A bar in a terminal, and a few lines in a log."""
    console, lines = Console(stderr=True), set()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task("Indexing", total=total)

        def show(done: int) -> None:
            done = min(done, total)
            bar.update(task, completed=done)
            if not console.is_terminal and (line := done * _LINES // (total or 1)) not in lines:
                lines.add(line)
                print(f"Indexed {done:,} of {total:,}", file=sys.stderr, flush=True)

        yield show


async def cancel(target: Target) -> str:
    async with target.pool() as pool:
        was_building = await catalog.give_up_build(pool, "It was cancelled.")
    return "Cancelled. The index in use is unchanged." if was_building else "No reindex is under way."
