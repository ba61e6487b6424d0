"""Stores each piece of work's result, and tells whoever is waiting for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from notewell.shared.events.pipeline import Result
from notewell.shared.memory import Outcome, Receipt
from notewell.shared.postgres import Connection, Database
from notewell.shared.steps import label

FINISHED = "finished"
_LONGEST_NOTIFICATION = 7900  # Postgres allows 8,000 bytes


@dataclass(frozen=True)
class Unfinished:
    key: UUID
    org_id: str
    user_id: str | None
    turn_id: str


@dataclass(frozen=True)
class Finished:
    key: UUID
    org_id: str
    user_id: str | None
    result: Result


def _titled(result: Result, titles: dict[UUID | None, str]) -> Result:
    if not result.receipt.steps:
        return result
    steps = [s.model_copy(update={"label": label(s.type, titles.get(s.memory_id))}) for s in result.receipt.steps]
    return result.model_copy(update={"receipt": result.receipt.model_copy(update={"steps": steps})})


async def store(connection: Connection, finished: Sequence[Finished]) -> None:
    await connection.execute(
        """INSERT INTO receipts (key, org_id, user_id, result)
           SELECT key, org_id, user_id, result::jsonb
           FROM unnest($1::uuid[], $2::text[], $3::text[], $4::text[]) AS r (key, org_id, user_id, result)
           ON CONFLICT (key) DO UPDATE SET result = excluded.result, user_id = excluded.user_id""",
        [f.key for f in finished],
        [f.org_id for f in finished],
        [f.user_id for f in finished],
        [_titled(f.result, {}).model_dump_json(exclude_defaults=True) for f in finished],
    )


async def announce(connection: Connection, results: dict[UUID, Result | None]) -> None:
    """Sent on commit. A result rides along where it fits, since only this copy names a subject that is now gone."""
    payloads = []
    for key, result in results.items():
        body = result.model_dump_json(exclude_defaults=True) if result else ""
        payloads.append(key.hex + (body if len(body.encode()) < _LONGEST_NOTIFICATION else ""))
    await connection.execute("SELECT pg_notify($1, payload) FROM unnest($2::text[]) AS payload", FINISHED, payloads)


def _bare(turn_id: str, outcome: Outcome, reason: str | None = None) -> Result:
    return Result(receipt=Receipt(turn_id=turn_id, outcome=outcome, reason=reason))


def pending(turn_id: str) -> Result:
    return _bare(turn_id, "pending")


async def mark_pending(database: Database, turns: Sequence[Unfinished]) -> None:
    """Also for a turn that failed and is being sent again. One that has had its effect keeps its receipt."""
    unique = list({turn.key: turn for turn in sorted(turns, key=lambda turn: turn.key)}.values())
    await database.execute(
        """INSERT INTO receipts (key, org_id, user_id, result)
           SELECT key, org_id, user_id, result::jsonb
           FROM unnest($1::uuid[], $2::text[], $3::text[], $4::text[]) AS r (key, org_id, user_id, result)
           WHERE NOT EXISTS (SELECT FROM inbox WHERE inbox.key = r.key)
           ON CONFLICT (key) DO UPDATE SET result = excluded.result
           WHERE receipts.result -> 'receipt' ->> 'outcome' = 'failed'""",
        [turn.key for turn in unique],
        [turn.org_id for turn in unique],
        [turn.user_id for turn in unique],
        [pending(turn.turn_id).model_dump_json(exclude_defaults=True) for turn in unique],
    )


async def mark_failed(connection: Connection, work: Unfinished, cause: str) -> None:
    if not await connection.fetchval("SELECT true FROM inbox WHERE key = $1", work.key):
        result = _bare(work.turn_id, "failed", cause)
        await store(connection, [Finished(work.key, work.org_id, work.user_id, result)])
        await announce(connection, {work.key: result})


def _as_it_stands(result: Result, is_settled: bool) -> Result:
    """A turn that was deleted or fenced on its way never got a receipt of its own."""
    is_stale = is_settled and result.receipt.outcome in ("pending", "failed")
    return no_longer_kept(result.receipt.turn_id) if is_stale else result


async def load(database: Database, keys: Sequence[UUID]) -> dict[UUID, Finished]:
    rows = await database.fetch(
        "SELECT *, EXISTS (SELECT FROM inbox WHERE key = r.key) AS settled FROM receipts r WHERE key = ANY($1)", keys
    )
    results = [_as_it_stands(Result.model_validate(row["result"]), row["settled"]) for row in rows]
    named = [step.memory_id for result in results for step in result.receipt.steps]
    titles = await subject_titles(database, named) if named else {}
    return {
        row["key"]: Finished(row["key"], row["org_id"], row["user_id"], _titled(result, titles))
        for row, result in zip(rows, results, strict=True)
    }


async def subject_titles(database: Database, memory_ids: Sequence[UUID | None]) -> dict[UUID | None, str]:
    rows = await database.fetch(
        "SELECT m.id, s.title FROM memories m JOIN subjects s ON s.id = m.subject_id WHERE m.id = ANY($1)", memory_ids
    )
    return {row[0]: row[1] for row in rows}


async def settled(database: Database, keys: Sequence[UUID]) -> set[UUID]:
    """Those that have had their effect, whether or not their receipt is still kept."""
    return {row[0] for row in await database.fetch("SELECT key FROM inbox WHERE key = ANY($1)", keys)}


def no_longer_kept(turn_id: str) -> Result:
    return _bare(turn_id, "nothing", "already_handled")
