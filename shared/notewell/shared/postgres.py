"""The connection pool, migrations and locks."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from importlib import resources
from typing import TYPE_CHECKING, Any, TypeAlias
from uuid import UUID

import asyncpg
import orjson
from asyncpg.pool import PoolConnectionProxy

from notewell.shared.errors import SetupError

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[asyncpg.Record] | PoolConnectionProxy[asyncpg.Record]
    Pool: TypeAlias = asyncpg.Pool[asyncpg.Record]
else:
    Connection, Pool = asyncpg.Connection | PoolConnectionProxy, asyncpg.Pool
Database: TypeAlias = Connection | Pool

# Faults of the server or the way to it, as opposed to faults of the statement.
PASSING_FAULTS = (
    OSError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.TransactionRollbackError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.PostgresSystemError,
)
_MIGRATION_LOCK = 0x6E6F7465


def _as_jsonb(value: Any) -> bytes:
    return b"\x01" + orjson.dumps(value, default=str)


async def _prepare(connection: Connection) -> None:
    await connection.set_type_codec(
        "jsonb", schema="pg_catalog", format="binary", encoder=_as_jsonb, decoder=lambda data: orjson.loads(data[1:])
    )


async def _keep_session(_connection: Connection) -> None:
    """No code leaves session state behind, so the pool's usual reset would only cost a round trip."""


@asynccontextmanager
async def open_pool(url: str, size: int = 10, **settings: str) -> AsyncIterator[Pool]:
    pool = await asyncpg.create_pool(
        url,
        min_size=1,
        max_size=size,
        init=_prepare,
        reset=_keep_session,
        # Plans are cached from when a table was small or a queue empty, and must still use its index once it is not.
        server_settings={"jit": "off", "timezone": "UTC", "enable_seqscan": "off"} | settings,
    )
    try:
        yield pool
    finally:
        pool.terminate()


@asynccontextmanager
async def transaction(pool: Pool) -> AsyncIterator[Connection]:
    async with pool.acquire() as connection, connection.transaction():
        yield connection


async def migrate(pool: Pool) -> list[str]:
    """Applies the missing migrations and names them. Replicas that start together take turns."""
    scripts = {f.name: f for f in (resources.files("notewell.shared") / "migrations").iterdir() if f.is_file()}
    async with transaction(pool) as connection:
        await connection.execute("SELECT pg_advisory_xact_lock($1)", _MIGRATION_LOCK)
        await connection.execute("CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY)")
        applied = {row[0] for row in await connection.fetch("SELECT name FROM migrations")}
        if unknown := applied - scripts.keys():
            raise SetupError(f"This database is from a newer Notewell (it has {max(unknown)}). Upgrade Notewell.")
        missing = sorted(scripts.keys() - applied)
        for name in missing:
            await connection.execute(scripts[name].read_text("utf-8"))
            await connection.execute("INSERT INTO migrations VALUES ($1)", name)
    return missing


async def lock(connection: Connection, exclusive: Iterable[UUID], shared: Iterable[UUID] = ()) -> None:
    """Holds the keys until the transaction ends. One order for everyone keeps replicas from deadlocking."""
    modes = {key.int >> 65: False for key in shared} | {key.int >> 65: True for key in exclusive}
    keys = sorted(modes)
    await connection.execute(
        """SELECT CASE WHEN alone THEN pg_advisory_xact_lock(key) ELSE pg_advisory_xact_lock_shared(key) END
           FROM unnest($1::bigint[], $2::bool[]) AS wanted (key, alone)""",
        keys,
        [modes[key] for key in keys],
    )
