"""The writer's SQL for memories, their evidence and their reminders."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID

from notewell.shared.audience import Reach
from notewell.shared.memory import Evidence
from notewell.shared.postgres import Connection
from notewell.shared.reading import WITHIN_REACH, reach_arguments
from notewell.writer.stored import COLUMNS, Stored

_SELECT = f"""SELECT {", ".join(f"m.{column}" for column in COLUMNS)}, s.title, s.grouping
              FROM memories m JOIN subjects s ON s.id = m.subject_id"""
_INSERT = f"""INSERT INTO memories ({", ".join(COLUMNS)})
              VALUES ({", ".join(f"${number}" for number in range(1, len(COLUMNS) + 1))})"""


async def where(connection: Connection, condition: str, *arguments: Any) -> list[Stored]:
    return [Stored(**row) for row in await connection.fetch(f"{_SELECT} WHERE {condition}", *arguments)]


async def within(connection: Connection, reach: Reach, condition: str, *arguments: Any) -> list[Stored]:
    """The condition's arguments start at $6."""
    return await where(connection, f"{WITHIN_REACH} AND {condition}", *reach_arguments(reach), *arguments)


async def with_history(connection: Connection, ids: Sequence[UUID]) -> list[Stored]:
    """The memories, and every earlier value that they replaced."""
    return await where(
        connection,
        """m.id IN (WITH RECURSIVE line (id) AS (
               SELECT unnest($1::uuid[]) UNION SELECT e.id FROM memories e JOIN line ON e.replaced_by = line.id
           ) SELECT id FROM line)""",
        ids,
    )


async def current_value_of(connection: Connection, memory_id: UUID) -> Stored | None:
    found = await where(
        connection,
        """m.status = 'kept' AND m.id IN (WITH RECURSIVE line (id) AS (
               SELECT $1::uuid UNION SELECT e.replaced_by FROM memories e JOIN line ON e.id = line.id
           ) SELECT id FROM line)""",
        memory_id,
    )
    return found[0] if found else None


async def insert(connection: Connection, memory: Stored) -> None:
    await connection.execute(_INSERT, *(getattr(memory, column) for column in COLUMNS))


async def update(connection: Connection, memory: Stored, **changes: Any) -> Stored:
    """Whatever stops being a kept, open commitment loses its reminder in the same statement."""
    assignments = ", ".join(f"{column} = ${number}" for number, column in enumerate(changes, start=2))
    await connection.execute(
        f"""WITH changed AS (UPDATE memories SET {assignments}, updated_at = now() WHERE id = $1 RETURNING *),
                 touched AS (UPDATE subjects SET updated_at = now() WHERE id = (SELECT subject_id FROM changed))
            DELETE FROM reminders USING changed
            WHERE memory_id = changed.id AND (status <> 'kept' OR state <> 'open' OR due_at IS NULL)""",
        memory.id,
        *changes.values(),
    )
    return replace(memory, **changes)


async def note_said_again(connection: Connection, memory_id: UUID, said_at: datetime) -> None:
    await connection.execute(
        "UPDATE memories SET last_said_at = $2 WHERE id = $1 AND last_said_at < $2", memory_id, said_at
    )


async def add_evidence(connection: Connection, memory: Stored, evidence: Evidence, open_to_workspace: bool) -> None:
    await connection.execute(
        """INSERT INTO evidence (memory_id, org_id, turn_id, chat_id, speaker_id, quote, said_at, open_to_workspace)
           VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING""",
        memory.id,
        memory.org_id,
        *evidence.model_dump().values(),
        open_to_workspace,
    )


async def set_reminder(connection: Connection, memory_id: UUID, reminder_id: UUID, fire_at: datetime) -> None:
    await connection.execute(
        """INSERT INTO reminders (memory_id, id, fire_at) VALUES ($1, $2, $3)
           ON CONFLICT (memory_id) DO UPDATE SET id = excluded.id, fire_at = excluded.fire_at""",
        memory_id,
        reminder_id,
        fire_at,
    )


async def clear_reminder(connection: Connection, memory_id: UUID) -> None:
    await connection.execute("DELETE FROM reminders WHERE memory_id = $1", memory_id)


async def has_reminder(connection: Connection, memory_ids: Sequence[UUID]) -> bool:
    """Locks it, so that it cannot fire between this look and whatever replaces it."""
    return bool(await connection.fetch("SELECT FROM reminders WHERE memory_id = ANY($1) FOR UPDATE", memory_ids))


async def spaces_of(connection: Connection, ids: Sequence[UUID]) -> list[UUID]:
    return [row[0] for row in await connection.fetch("SELECT DISTINCT space FROM memories WHERE id = ANY($1)", ids)]


async def claim(connection: Connection, keys: Sequence[UUID]) -> set[UUID]:
    """The keys that had not had their effect yet."""
    rows = await connection.fetch(
        "INSERT INTO inbox (key) SELECT unnest($1::uuid[]) ON CONFLICT DO NOTHING RETURNING key", sorted(keys)
    )
    return {row[0] for row in rows}
