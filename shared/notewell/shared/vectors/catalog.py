"""The SQL of `vector_indexes`, which says what builds of the index exist and which one is in use."""

from dataclasses import astuple, dataclass
from datetime import timedelta
from typing import Literal
from uuid import UUID

from notewell.shared.postgres import Database, Pool, transaction
from notewell.shared.vectors.base import FIRST_ID
from notewell.shared.vectors.embedders import Model

# Long enough for every process to notice, and for calls under way to end.
_NOTICE = timedelta(seconds=4)
_CHECKED_EVERY = timedelta(days=1)
_HOLDS_NOTHING = "NOT EXISTS (SELECT FROM memories) AND NOT EXISTS (SELECT FROM passages)"
_ADD = "INSERT INTO vector_indexes (model, fingerprint, dimensions, scale, state, complete)"


@dataclass(frozen=True)
class Entry:
    id: UUID
    state: Literal["active", "building", "retired"]
    model: Model
    complete: bool
    check_is_due: bool
    check_from: UUID | None
    checked: int
    fault: str | None
    may_be_dropped: bool


async def entries(database: Database) -> list[Entry]:
    rows = await database.fetch(
        """SELECT id, state, model, fingerprint, dimensions, scale, complete, check_at <= now(), check_from, checked,
                  fault, state = 'retired' AND changed_at < now() - $1::interval
           FROM vector_indexes""",
        _NOTICE,
    )
    return [Entry(row[0], row[1], Model(*row[2:6]), *row[6:]) for row in rows]


async def add_first(database: Database, model: Model) -> None:
    await database.execute(
        f"{_ADD} VALUES ($1, $2, $3, $4, 'active', {_HOLDS_NOTHING}) ON CONFLICT DO NOTHING", *astuple(model)
    )


async def begin_build(pool: Pool, model: Model) -> UUID:
    """Goes on with a build of the same model, and gives up one of another."""
    async with transaction(pool) as connection:
        await connection.execute("LOCK vector_indexes IN SHARE ROW EXCLUSIVE MODE")
        await give_up_build(connection, "Another reindex took its place.", unless_of=model.fingerprint)
        await connection.execute(
            f"{_ADD} VALUES ($1, $2, $3, $4, 'building', false) ON CONFLICT DO NOTHING", *astuple(model)
        )
        index_id: UUID = await connection.fetchval("SELECT id FROM vector_indexes WHERE state = 'building'")
    return index_id


async def give_up_build(database: Database, fault: str, *, only: UUID | None = None, unless_of: str = "") -> bool:
    status = await database.execute(
        """UPDATE vector_indexes SET state = 'retired', fault = $1, changed_at = now()
           WHERE state = 'building' AND id = coalesce($2, id) AND fingerprint <> $3""",
        *(fault, only, unless_of),
    )
    return status == "UPDATE 1"


async def activate(pool: Pool, index_id: UUID) -> None:
    """Not before every process has had time to load a new model, or to say that it cannot."""
    async with transaction(pool) as connection:
        if await connection.fetchval(
            """SELECT true FROM vector_indexes
               WHERE id = $1 AND state = 'building' AND complete AND (
                   changed_at < now() - $2::interval
                   OR fingerprint = (SELECT fingerprint FROM vector_indexes WHERE state = 'active'))
               FOR UPDATE""",
            *(index_id, _NOTICE),
        ):
            await connection.execute(
                "UPDATE vector_indexes SET state = 'retired', changed_at = now() WHERE state = 'active'"
            )
            await connection.execute(
                "UPDATE vector_indexes SET state = 'active', changed_at = now() WHERE id = $1", index_id
            )


async def remove(database: Database, index_id: UUID) -> None:
    await database.execute("DELETE FROM vector_indexes WHERE id = $1", index_id)


async def note_loss(database: Database, index_id: UUID) -> None:
    await database.execute(
        f"UPDATE vector_indexes SET complete = {_HOLDS_NOTHING}, check_at = now(), check_from = NULL WHERE id = $1",
        index_id,
    )


async def start_afresh(database: Database) -> None:
    """For a restored database. New ids keep it away from the collections of the deployment that it came from."""
    await database.execute("DELETE FROM vector_indexes WHERE state <> 'active'")
    if index_id := await database.fetchval("UPDATE vector_indexes SET id = gen_random_uuid() RETURNING id"):
        await note_loss(database, index_id)


async def ask_for_check(database: Database, within: timedelta = timedelta()) -> None:
    await database.execute("UPDATE vector_indexes SET check_at = least(check_at, now() + $1::interval)", within)


async def begin_check(database: Database, index_id: UUID) -> None:
    await database.execute(
        """UPDATE vector_indexes SET check_from = $2, checked = 0, check_at = now() + $3::interval
           WHERE id = $1 AND check_from IS NULL""",
        *(index_id, FIRST_ID, _CHECKED_EVERY),
    )


async def advance_check(database: Database, entry: Entry, to: UUID | None, checked: int) -> None:
    """None ends the check. One that a loss has called off in the meantime stays called off."""
    await database.execute(
        """UPDATE vector_indexes SET check_from = $3, checked = checked + $4, complete = complete OR $3::uuid IS NULL
           WHERE id = $1 AND check_from = $2""",
        *(entry.id, entry.check_from, to, checked),
    )
