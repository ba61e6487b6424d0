"""What `serve` and `run` share: settings, models, the runtime, and an HTTP server that stops on a signal."""

import asyncio
import gc
import signal
import socket
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager

import uvicorn
from fastapi import FastAPI

from notewell.shared.bus.base import Bus
from notewell.shared.config import Config
from notewell.shared.errors import SetupError
from notewell.shared.inference import Inference
from notewell.shared.logs import configure_logs
from notewell.shared.models.tagger import DEFAULT_BASE, Tagger
from notewell.shared.postgres import Pool
from notewell.shared.runtime import Runtime

_DRAIN_SECONDS = 5
_SWITCH_SECONDS = 0.0005
# By default a batch of turns sets off dozens of collections, each of which finds all of it still in use.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def configured() -> Config:
    config = Config.load()
    configure_logs(config.log_level)
    return config


def load_tagger(config: Config) -> Tagger:
    return Tagger.load(config.cache_dir, config.tagger_base or DEFAULT_BASE)


def bound(host: str, port: int) -> socket.socket:
    """Taken first, so that a port in use is reported before any download."""
    listening = socket.socket(
        socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP
    )
    listening.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listening.bind((host, port))
    except OSError as error:
        listening.close()
        raise SetupError(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another with --port.") from None
    return listening


@asynccontextmanager
async def running(config: Config, pool: Pool, bus: Bus) -> AsyncIterator[Runtime]:
    async with AsyncExitStack() as stack:
        inference = Inference(config.inference_threads, in_background=True)
        stack.callback(inference.close)
        yield Runtime(config, pool, bus, inference, stack)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn would raise the signal again on its way out, before the services behind it had stopped."""
        yield


async def serve_until_signalled(
    runtime: Runtime, app: FastAPI, listening: socket.socket, when_ready: Callable[[], None] = lambda: None
) -> None:
    server = _Server(
        uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )
    )

    def stop() -> None:
        server.should_exit = True
        runtime.stop()

    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    # What was loaded at start lives as long as the process, and walking it in each collection would pause reads.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # A thread that wants the GIL otherwise waits 5 ms for it, which is longer than a whole search.
    sys.setswitchinterval(_SWITCH_SECONDS)
    listening.listen(2048)
    when_ready()
    await server.serve([listening])
