"""The SQL for e-mails and webhook calls that are yet to be accepted."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from uuid import UUID

import orjson

from notewell.shared.postgres import Database

EMAIL = "email"
# `withdrawn`: by the time it could be sent, there was nothing to remind of.
Ending = Literal["delivered", "withdrawn", "failed"]
_LOOK_AHEAD = 200


@dataclass(frozen=True)
class Letter:
    # `email`, or the topic whose webhook it goes to.
    target: str
    id: UUID
    org_id: str | None
    user_id: str | None
    lane: UUID
    body: dict[str, Any]
    attempts: int = 0


async def add(database: Database, letters: Sequence[Letter]) -> None:
    """One that is known already is left as it is, so a redelivered event is sent once."""
    if letters := sorted(letters, key=lambda letter: letter.id):
        await database.execute(
            """INSERT INTO deliveries (target, id, org_id, user_id, lane, body)
               SELECT target, id, org_id, user_id, lane, body::jsonb
               FROM unnest($1::text[], $2::uuid[], $3::text[], $4::text[], $5::uuid[], $6::text[])
                    AS letter (target, id, org_id, user_id, lane, body)
               ON CONFLICT DO NOTHING""",
            [letter.target for letter in letters],
            [letter.id for letter in letters],
            [letter.org_id for letter in letters],
            [letter.user_id for letter in letters],
            [letter.lane for letter in letters],
            [orjson.dumps(letter.body).decode() for letter in letters],
        )


async def take(database: Database, target: str, busy: Collection[UUID], limit: int, seconds: float) -> list[Letter]:
    """One from each lane that is not busy. Should this replica die, another takes them after `seconds`."""
    rows = await database.fetch(
        f"""UPDATE deliveries SET attempts = attempts + 1, at = now() + make_interval(secs => $4)
            WHERE target = $1 AND id = ANY(ARRAY(
                SELECT id FROM (
                    SELECT DISTINCT ON (lane) id, at FROM (
                        SELECT id, lane, at FROM deliveries
                        WHERE target = $1 AND state = 'pending' AND at <= now() AND lane <> ALL($2::uuid[])
                        ORDER BY at LIMIT {_LOOK_AHEAD} FOR UPDATE SKIP LOCKED
                    ) AS due ORDER BY lane, at
                ) AS firsts ORDER BY at LIMIT $3))
            RETURNING target, id, org_id, user_id, lane, body, attempts""",
        *(target, list(busy), limit, seconds),
    )
    return [Letter(*row) for row in rows]


async def put_back(database: Database, letter: Letter, cause: str, seconds: float, *, was_tried: bool = True) -> None:
    await database.execute(
        """UPDATE deliveries SET cause = $3, at = now() + make_interval(secs => $4), attempts = $5
           WHERE target = $1 AND id = $2 AND state = 'pending'""",
        *(letter.target, letter.id, cause, seconds, letter.attempts - (not was_tried)),
    )


async def end(database: Database, letter: Letter, ending: Ending, cause: str | None = None) -> None:
    """Only a failure keeps its body, so that it can be sent again."""
    await database.execute(
        """UPDATE deliveries SET state = $3, cause = $4, at = now(), body = CASE WHEN $3 = 'failed' THEN body END
           WHERE target = $1 AND id = $2 AND state = 'pending'""",
        *(letter.target, letter.id, ending, cause),
    )
