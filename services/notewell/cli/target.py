"""What an operator's command works on: an embedded data folder, served or not, or external servers."""

import signal
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import asyncpg
from pydantic import SecretStr

from notewell.cli.options import DEFAULT_DATA
from notewell.cli.postgres import DataFolderInUse, embedded_postgres, running_dsn
from notewell.shared.config import Config
from notewell.shared.errors import SetupError, Unavailable
from notewell.shared.logs import configure_logs
from notewell.shared.postgres import PASSING_FAULTS, Pool, open_pool


@dataclass(frozen=True)
class Target:
    config: Config
    # None for external servers.
    data: Path | None
    # `notewell serve` has the folder, and with it the only access to the vector shard.
    is_served: bool = False

    def __str__(self) -> str:
        return str(self.data or "the database at NOTEWELL_DATABASE_URL")

    @asynccontextmanager
    async def pool(self) -> AsyncIterator[Pool]:
        try:
            async with open_pool(self.config.database_url.get_secret_value(), 4) as pool:
                yield pool
        except asyncpg.UndefinedTableError:
            remedy = "Start `notewell serve` on it once" if self.data else "Run `notewell migrate`"
            raise SetupError(f"Notewell's tables are missing from {self}. {remedy}.") from None
        except (
            asyncpg.InvalidAuthorizationSpecificationError,
            asyncpg.InvalidCatalogNameError,
            *PASSING_FAULTS,
        ) as error:
            raise SetupError(f"Cannot use {self}: {type(error).__name__}.") from None
        except Unavailable as error:
            raise SetupError(f"Not available: {error}. Run this again once it is back.") from None


@contextmanager
def target(data: Path | None, *, may_be_new: bool = False) -> Iterator[Target]:
    """A folder that is named wins, then NOTEWELL_DATABASE_URL, then the default folder."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    config = Config.load()
    configure_logs("debug" if config.log_level == "debug" else "error")
    if data is None and config.database_url:
        yield Target(config, None)
        return
    data = data or DEFAULT_DATA
    if not (may_be_new or (data / "postgres" / "cluster").exists()):
        raise SetupError(f"{data} holds no Notewell data. Name the folder with --data, or set NOTEWELL_DATABASE_URL.")
    with ExitStack() as stack:
        try:
            data.mkdir(mode=0o700, parents=True, exist_ok=True)
            url, is_served = stack.enter_context(embedded_postgres(data / "postgres", config.cache_dir)), False
        except DataFolderInUse:
            url, is_served = running_dsn(data / "postgres"), True
        except OSError as error:
            raise SetupError(f"Cannot use {data} as the data folder: {error.strerror}.") from None
        yield Target(config.model_copy(update={"database_url": SecretStr(url)}), data, is_served)
