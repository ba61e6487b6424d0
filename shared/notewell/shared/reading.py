"""Reads memories for a caller. Every read of the memories table on someone's behalf goes through `WITHIN_REACH`."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from asyncpg import Record

from notewell.shared.audience import Reach
from notewell.shared.memory import Memory
from notewell.shared.postgres import Database

# A condition on `memories m`, with `reach_arguments` as $1 to $5.
WITHIN_REACH = """
    m.space = ANY($1::uuid[])
    AND ($2::text[] IS NULL OR m.narrowed_to = ANY($2))
    AND (m.scope = 'personal' OR m.status NOT IN ('waiting', 'dropped') OR m.author_id = $3
         OR (m.scope = 'org' AND $4))
    AND (m.reviewable OR NOT $5)
    AND (m.project_id IS NULL OR (
        SELECT data ->> 'mode' FROM directory WHERE (org_id, kind, id) = (m.org_id, 'project', m.project_id)
    ) IS DISTINCT FROM 'project_only')
"""
# Under review, a subject's title may come from a memory that was stored before review was on.
TITLE = "CASE WHEN $5 THEN m.own_title ELSE s.title END"
# What `memory_from` needs, from `memories m JOIN subjects s`.
COLUMNS = f"""
    m.id, m.seq, m.text, m.kind, m.scope, m.status, m.owner_id, m.workspace_id, m.narrowed_to, m.project_id,
    m.source, m.author_id, m.by_agent, m.chats, m.said_at, m.ended_at, m.updated_at, m.replaced_by,
    m.state, m.due_at, m.assignee_id, m.assignee_name, m.subject_id, s.grouping, {TITLE} AS title
"""
# For the person's own view only: in a chat, a quote from their private chat could reach other readers.
_EVIDENCE = """
    (SELECT jsonb_agg(shown) FROM (
        SELECT turn_id, chat_id, speaker_id, quote, said_at FROM evidence
        WHERE memory_id = m.id AND (speaker_id = $3 OR (open_to_workspace AND $3 IS NOT NULL))
        ORDER BY said_at DESC LIMIT 5) AS shown) AS evidence
"""
_WOULD_REPLACE = """
    (SELECT jsonb_build_object('id', id, 'text', text) FROM memories
     WHERE id = m.would_replace AND status = 'kept' AND (reviewable OR NOT $5)) AS would_replace
"""


def reach_arguments(reach: Reach) -> tuple[Any, ...]:
    return reach.spaces, reach.narrowings, reach.viewer_id, reach.curates_org, reach.only_reviewable


def memory_from(row: Record, now: datetime) -> Memory:
    fields = dict(row)
    narrowed_by, _, narrowed_to = row["narrowed_to"].partition(":")
    due_at, state = row["due_at"], row["state"]
    overdue = state == "open" and due_at is not None and due_at < now
    commitment = {"owner": row["assignee_name"], "owner_id": row["assignee_id"], "overdue": overdue}
    fields.update(
        subject={"id": row["subject_id"], "group": row["grouping"], "title": row["title"]},
        origin={name: row[name] for name in ("source", "author_id", "by_agent", "chats")},
        commitment=commitment | {"due_at": due_at, "state": state} if state else None,
        agent_id=(narrowed_to or None) if narrowed_by == "agent" else None,
        replaced_by_id=row["replaced_by"],
        evidence=fields.get("evidence") or [],
    )
    return Memory.model_validate(fields)


def with_ids(ids: str) -> str:
    """Memories to select from, for the SQL of an array. Given `id = ANY`, the planner may scan a whole space."""
    return f"unnest({ids}) AS named (id), LATERAL (SELECT * FROM memories WHERE id = named.id OFFSET 0)"


async def select(database: Database, reach: Reach, rest: str, *arguments: Any, among: str = "memories") -> list[Record]:
    """Rows within reach. `rest` continues the WHERE clause, and its arguments start at $6."""
    evidence = f", {_EVIDENCE}" if reach.narrowings is None else ""
    return await database.fetch(
        f"""SELECT {COLUMNS}, {_WOULD_REPLACE}{evidence}
            FROM {among} m, LATERAL (SELECT title, grouping FROM subjects WHERE id = m.subject_id OFFSET 0) s
            WHERE {WITHIN_REACH} AND {rest}""",
        *reach_arguments(reach),
        *arguments,
    )


def memories_from(rows: Sequence[Record]) -> list[Memory]:
    now = datetime.now(UTC)
    return [memory_from(row, now) for row in rows]


async def by_ids(database: Database, reach: Reach, ids: Sequence[UUID]) -> list[Memory]:
    unique = list(dict.fromkeys(ids))
    order = "true ORDER BY array_position($6, m.id)"
    return memories_from(await select(database, reach, order, unique, among=with_ids("$6::uuid[]")))
