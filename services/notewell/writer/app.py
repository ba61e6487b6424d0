"""Wires the writer."""

from functools import partial

from notewell.shared.events.topics import CLEARED, DIRECTORY, ORDERS
from notewell.shared.inference import Inference
from notewell.shared.models.tagger import Tagger
from notewell.shared.retention import prune
from notewell.shared.runtime import Runtime
from notewell.shared.vectors.index import Index
from notewell.writer import indexer, pruning
from notewell.writer.handlers import Writer

SERVICE = "writer"


async def start(runtime: Runtime, index: Index, tagger: Tagger) -> None:
    inference = Inference(1, in_background=True, spare_core=runtime.inference.spare_core)
    runtime.stack.callback(inference.close)
    writer = Writer(runtime, index, tagger, inference)
    await runtime.consume(SERVICE, DIRECTORY, writer.handle_directory)
    await runtime.consume(SERVICE, ORDERS, writer.handle_work)
    await runtime.consume(SERVICE, CLEARED, writer.handle_work)
    await runtime.repeat(
        "indexer", partial(indexer.drain, runtime.pool, index), every=2, woken_by=writer.backlog_filled
    )
    await runtime.repeat("quiet-chats", writer.catch_up_quiet_chats, every=min(30, runtime.config.quiet_chat_seconds))
    await runtime.repeat("pruning", partial(prune, runtime.pool, pruning.RETENTION), every=30)
