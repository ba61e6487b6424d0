"""Wires the importer."""

from functools import partial

from notewell.gateway.call import Gateway
from notewell.gateway.importing import runner, store
from notewell.shared.retention import prune


async def start(gateway: Gateway) -> None:
    runtime = gateway.runtime
    arrivals = runtime.stack.enter_context(gateway.door.listener.waiting_for([store.ARRIVED]))
    await runtime.repeat("imports", partial(runner.advance, gateway), every=2, woken_by=arrivals.woken)
    await runtime.repeat("import-pruning", partial(prune, runtime.pool, store.RETENTION), every=3600)
