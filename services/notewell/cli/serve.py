"""`notewell serve`: every service in one process, on an embedded Postgres and Qdrant Edge."""

import os
import secrets
import signal
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import uvloop
from pydantic import SecretStr

from notewell.cli import process
from notewell.cli.indexing import start_index
from notewell.cli.options import KEY_FILE
from notewell.cli.postgres_watch import watched_postgres
from notewell.cli.welcome import welcome
from notewell.extractor import app as extractor
from notewell.gateway import app as gateway
from notewell.gateway.web.app import mount_sample
from notewell.privacy_filter import app as privacy_filter
from notewell.recall import app as recall
from notewell.reminder import app as reminder
from notewell.shared.bus.log import LogBus
from notewell.shared.config import Config
from notewell.shared.errors import SetupError
from notewell.shared.models.tagger import Tagger
from notewell.shared.postgres import migrate, open_pool
from notewell.writer import app as writer

_CONNECTIONS = 24


def _kept_key(data: Path) -> str:
    path = data / KEY_FILE
    if not path.exists() or not path.stat().st_size:
        with open(path, "w", opener=partial(os.open, mode=0o600)) as file:
            file.write(secrets.token_urlsafe(32))
    return path.read_text().strip()


def serve(data: Path, port: int) -> None:
    # Until the server takes over, SIGTERM unwinds like Ctrl-C, so that Postgres is stopped cleanly.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    config = process.configured()
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"Cannot use {data} as the data folder: {error.strerror}.") from None
    with process.bound("127.0.0.1", port) as listening, ThreadPoolExecutor(1) as loader:
        tagger = loader.submit(process.load_tagger, config)
        with watched_postgres(data / "postgres", config.cache_dir) as database_url:
            given = {"database_url": SecretStr(database_url)}
            key_file = None if config.platform_keys else data / KEY_FILE
            config = config.model_copy(
                update=given | ({"platform_key": SecretStr(_kept_key(data))} if key_file else {})
            )
            when_ready = partial(welcome, port, key_file)
            uvloop.run(_run(config, data, listening, tagger.result(), when_ready))


async def _run(
    config: Config,
    data: Path,
    listening: socket.socket,
    tagger: Tagger,
    when_ready: Callable[[str], None],
) -> None:
    async with open_pool(config.database_url.get_secret_value(), _CONNECTIONS) as pool:
        await migrate(pool)
        async with process.running(config, pool, LogBus(pool)) as runtime:
            index = await start_index(runtime, data, as_writer=True)
            await runtime.relay_outbox()
            await writer.start(runtime, index, tagger)
            await privacy_filter.start(runtime, tagger)
            await extractor.start(runtime, tagger)
            await reminder.start(runtime)
            app = await gateway.start(runtime, await recall.start(runtime, index))
            sign_in = mount_sample(app, app.state.gateway, tagger)
            await process.serve_until_signalled(runtime, app, listening, partial(when_ready, sign_in))
