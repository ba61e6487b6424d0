"""The gateway's SQL: lists and histories of memories, approvals, suggestion runs, the event feed and the audit log."""

from uuid import UUID

from asyncpg import Record
from pydantic import BaseModel, Field

from notewell.shared import reading
from notewell.shared.audience import Reach
from notewell.shared.caller import Caller
from notewell.shared.fields import Id, Moment
from notewell.shared.memory import CommitmentState, Kind, Memory, Scope, Status
from notewell.shared.postgres import Database
from notewell.shared.reading import WITHIN_REACH, reach_arguments
from notewell.shared.recall_api import Approval

_NO_CURSOR = 2**63 - 1


class Where(BaseModel):
    scope: Scope | None = None
    workspace_id: Id | None = None
    owner_id: Id | None = Field(None, description="Another person's memory, for an admin where review is on.")


class Listing(Where):
    status: Status = Status.KEPT
    kind: Kind | None = None
    subject_id: UUID | None = None
    as_of: Moment | None = Field(None, description="What was true at this time, in place of `status`.")
    limit: int = Field(50, ge=1, le=500)
    cursor: str | None = Field(None, pattern=r"^[0-9]{0,18}$")


class MemoryPage(BaseModel):
    memories: list[Memory]
    next_cursor: str | None = None


_WHERE = "($6::text IS NULL OR m.scope = $6) AND ($7::text IS NULL OR m.workspace_id = $7)"


async def page(database: Database, reach: Reach, listing: Listing) -> MemoryPage:
    """The latest first. Each space is read in index order, so a page costs the same however much is stored."""
    current = "m.status IN ('kept', 'superseded') AND m.said_at <= $8 AND (m.ended_at IS NULL OR m.ended_at > $8)"
    rows = await reading.select(
        database,
        reach,
        f"""m.id = ANY(ARRAY(SELECT id FROM unnest($1::uuid[]) AS own, LATERAL (
                SELECT id FROM memories m
                WHERE m.space = own AND {WITHIN_REACH} AND {_WHERE} AND {current if listing.as_of else "m.status = $8"}
                  AND ($9::text IS NULL OR m.kind = $9) AND m.seq < $10
                  AND {"m.subject_id = $11" if listing.subject_id else "$11::uuid IS NULL"}
                ORDER BY m.seq DESC LIMIT $12) AS latest))
            ORDER BY m.seq DESC LIMIT $12""",
        *(listing.scope, listing.workspace_id, listing.as_of or listing.status, listing.kind),
        *(int(listing.cursor or _NO_CURSOR), listing.subject_id, listing.limit + 1),
    )
    next_cursor = str(rows[listing.limit - 1]["seq"]) if len(rows) > listing.limit else None
    return MemoryPage(memories=reading.memories_from(rows[: listing.limit]), next_cursor=next_cursor)


async def counts(database: Database, reach: Reach, where: Where) -> dict[Status, int]:
    rows = await database.fetch(
        f"SELECT status, count(*) FROM memories m WHERE {WITHIN_REACH} AND {_WHERE} GROUP BY 1",
        *reach_arguments(reach),
        *(where.scope, where.workspace_id),
    )
    return dict.fromkeys(Status, 0) | {Status(row[0]): row[1] for row in rows}


async def commitments(database: Database, reach: Reach, where: Where, state: CommitmentState) -> list[Memory]:
    rest = f"{_WHERE} AND m.status = 'kept' AND m.state = $8 ORDER BY m.due_at, m.seq LIMIT 1000"
    return reading.memories_from(await reading.select(database, reach, rest, where.scope, where.workspace_id, state))


async def history(database: Database, reach: Reach, memory_id: UUID) -> list[Memory]:
    """Every value in the memory's line, the latest first."""
    line = """m.id IN (
        WITH RECURSIVE later (id) AS (SELECT $6::uuid UNION SELECT e.replaced_by FROM memories e JOIN later USING (id)),
             line (id) AS (SELECT id FROM later UNION SELECT e.id FROM memories e JOIN line ON e.replaced_by = line.id)
        SELECT id FROM line) ORDER BY m.ended_at DESC, m.seq DESC"""
    return reading.memories_from(await reading.select(database, reach, line, memory_id))


async def owner_of(database: Database, org_id: str, memory_id: UUID) -> str | None:
    owner_id: str | None = await database.fetchval(
        "SELECT owner_id FROM memories WHERE id = $1 AND org_id = $2", memory_id, org_id
    )
    return owner_id


async def waiting_approvals(database: Database, caller: Caller) -> list[Approval]:
    rows = await database.fetch(
        "SELECT * FROM approvals WHERE org_id = $1 AND user_id = $2 AND state = 'waiting' ORDER BY created_at",
        *(caller.org_id, caller.user_id),
    )
    return [Approval.model_validate(dict(row)) for row in rows]


async def answer_approval(database: Database, caller: Caller, approval_id: UUID, state: str) -> Approval | None:
    row = await database.fetchrow(
        "UPDATE approvals SET state = $4 WHERE id = $1 AND org_id = $2 AND user_id = $3 RETURNING *",
        *(approval_id, caller.org_id, caller.user_id, state),
    )
    return Approval.model_validate(dict(row)) if row else None


async def suggestion_runs(database: Database, org_id: str, user_id: str, run_id: UUID | None) -> list[Record]:
    return await database.fetch(
        """SELECT * FROM suggestion_runs WHERE org_id = $1 AND user_id = $2 AND id = coalesce($3, id)
           ORDER BY at DESC LIMIT 100""",
        *(org_id, user_id, run_id),
    )


async def ask_for_suggestions(database: Database, org_id: str, user_id: str, most_a_day: int) -> UUID | None:
    """A run that is already pending is the answer; the update is there only to return it."""
    run_id: UUID | None = await database.fetchval(
        """INSERT INTO suggestion_runs (org_id, user_id, day, on_request)
           SELECT $1, $2, current_date, true
           WHERE (SELECT count(*) FROM suggestion_runs
                  WHERE org_id = $1 AND user_id = $2 AND day = current_date AND on_request) < $3
           ON CONFLICT (org_id, user_id) WHERE state = 'pending' DO UPDATE SET day = suggestion_runs.day
           RETURNING id""",
        *(org_id, user_id, most_a_day),
    )
    return run_id


async def feed_after(database: Database, reach: Reach, position: int, limit: int) -> list[Record]:
    return await database.fetch(
        f"""SELECT f.*, (SELECT s.title FROM memories m JOIN subjects s ON s.id = m.subject_id
                         WHERE m.id = f.memory_id AND {WITHIN_REACH}) AS title
            FROM feed f WHERE f.space = ANY($1) AND f.id > $6 ORDER BY f.id LIMIT $7""",
        *reach_arguments(reach),
        *(position, limit),
    )


async def end_of_feed(database: Database) -> int:
    position: int = await database.fetchval("SELECT coalesce(max(id), 0) FROM feed")
    return position


async def audit_entries(database: Database, org_id: str, before: int) -> list[Record]:
    return await database.fetch(
        "SELECT * FROM audit_log WHERE org_id = $1 AND id < $2 ORDER BY id DESC LIMIT 100", org_id, before
    )
