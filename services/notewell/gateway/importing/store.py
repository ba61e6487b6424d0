"""The importer's SQL."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from asyncpg import Record

from notewell.gateway.importing.items import Item
from notewell.gateway.importing.report import combined
from notewell.shared import receipts
from notewell.shared.caller import Caller, Via
from notewell.shared.ids import derived
from notewell.shared.postgres import Connection, Database, Pool, transaction
from notewell.shared.transfer import Import, ImportReport

# From its start, so that even an import that could never finish does not keep its words.
RETENTION = (("imports", "started_at", timedelta(days=30)),)
# Announced with each new import, which wakes every replica.
ARRIVED = derived("import-arrived")
_LISTED = 50
# A lease only saves work: should two replicas take the same items, these still take effect and are counted once.
_LEASE = timedelta(seconds=10)
# An item's stage, time, position and JSON.
Row = tuple[int, datetime, int, str]


@dataclass(frozen=True)
class Running:
    id: UUID
    caller: Caller
    started_at: datetime


@dataclass(frozen=True)
class Queued:
    stage: int
    said_at: datetime
    position: int
    item: Item


def _import_from(row: Record) -> Import:
    return Import.model_validate({**row, **row["report"]})


async def now(database: Database) -> datetime:
    """By the clock that fences are set by."""
    moment: datetime = await database.fetchval("SELECT clock_timestamp()")
    return moment


async def add(connection: Connection, caller: Caller, new: Import, rows: AsyncIterator[Row]) -> None:
    """Does nothing if the import is there already."""
    added = await connection.fetchval(
        """INSERT INTO imports (id, org_id, user_id, format, total, report, error, started_at)
           VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING RETURNING true""",
        *(new.id, caller.org_id, caller.user_id, new.format, new.total),
        *(new.model_dump(mode="json", include=set(ImportReport.model_fields)), new.error, new.started_at),
    )
    if added:
        await connection.copy_records_to_table("import_items", records=((new.id, *row) async for row in rows))
        await receipts.announce(connection, {ARRIVED: None})


async def find(database: Database, caller: Caller, import_id: UUID) -> Import | None:
    row = await database.fetchrow(
        "SELECT * FROM imports WHERE id = $1 AND org_id = $2 AND user_id = $3", import_id, caller.org_id, caller.user_id
    )
    return _import_from(row) if row else None


async def latest(database: Database, caller: Caller) -> list[Import]:
    rows = await database.fetch(
        "SELECT * FROM imports WHERE org_id = $1 AND user_id = $2 ORDER BY started_at DESC LIMIT $3",
        *(caller.org_id, caller.user_id, _LISTED),
    )
    return [_import_from(row) for row in rows]


async def count_running(database: Database, caller: Caller) -> int:
    count: int = await database.fetchval(
        "SELECT count(*) FROM imports WHERE org_id = $1 AND user_id = $2 AND state = 'running'",
        *(caller.org_id, caller.user_id),
    )
    return count


async def lease_next(database: Database) -> Running | None:
    row = await database.fetchrow(
        """UPDATE imports SET leased_until = now() + $1 WHERE id = (
               SELECT id FROM imports WHERE state = 'running' AND leased_until <= now()
               ORDER BY leased_until LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
           RETURNING id, org_id, user_id, started_at""",
        _LEASE,
    )
    return Running(row[0], Caller(via=Via.PERSON, org_id=row[1], user_id=row[2]), row[3]) if row else None


async def next_items(database: Database, import_id: UUID, limit: int) -> list[Queued]:
    """The oldest first, so that each value replaces the one before it."""
    rows = await database.fetch(
        "SELECT stage, said_at, position, body FROM import_items WHERE import_id = $1 ORDER BY 1, 2, 3 LIMIT $2",
        *(import_id, limit),
    )
    return [Queued(row[0], row[1], row[2], Item.model_validate_json(row[3])) for row in rows]


async def turns_with_evidence(database: Database, caller: Caller, turn_ids: Sequence[str]) -> set[str]:
    rows = await database.fetch(
        "SELECT turn_id FROM evidence WHERE org_id = $1 AND turn_id = ANY($2)", caller.org_id, turn_ids
    )
    return {row[0] for row in rows}


async def settle(pool: Pool, import_id: UUID, judged: Sequence[tuple[Queued, ImportReport]]) -> None:
    """Deletes the items and counts them, in one transaction, and gives the lease back."""
    async with transaction(pool) as connection:
        stored = await connection.fetchval("SELECT report FROM imports WHERE id = $1 FOR UPDATE", import_id)
        if stored is None:
            return
        rows = await connection.fetch(
            """DELETE FROM import_items WHERE import_id = $1 AND (stage, said_at, position) IN (
                   SELECT * FROM unnest($2::int[], $3::timestamptz[], $4::int[])) RETURNING position""",
            import_id,
            [queued.stage for queued, _ in judged],
            [queued.said_at for queued, _ in judged],
            [queued.position for queued, _ in judged],
        )
        report, deleted = ImportReport.model_validate(stored), {row[0] for row in rows}
        for queued, outcome in judged:
            if queued.position in deleted:
                report = combined(report, outcome)
        await connection.execute(
            "UPDATE imports SET report = $2, done = done + $3, leased_until = now() WHERE id = $1",
            *(import_id, report.model_dump(mode="json"), len(deleted)),
        )


async def finish(pool: Pool, import_id: UUID, error: str | None = None) -> None:
    """An import that lost part of its upload has its error from the start, and ends as failed too."""
    async with transaction(pool) as connection:
        await connection.execute(
            """UPDATE imports SET error = coalesce($2, error), finished_at = now(),
                                  state = CASE WHEN coalesce($2, error) IS NULL THEN 'done' ELSE 'failed' END
               WHERE id = $1 AND state = 'running'""",
            *(import_id, error),
        )
        await connection.execute("DELETE FROM import_items WHERE import_id = $1", import_id)
