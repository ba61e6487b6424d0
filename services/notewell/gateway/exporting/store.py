"""Reads an export's memories a page at a time, so that a slow download holds no connection."""

from collections.abc import AsyncIterator, Sequence
from uuid import UUID

from notewell.shared import reading
from notewell.shared.audience import Reach
from notewell.shared.memory import Memory
from notewell.shared.postgres import Database
from notewell.shared.reading import WITHIN_REACH, reach_arguments

_PAGE = 200


async def ids_in_order(database: Database, reach: Reach) -> list[UUID]:
    """By subject. Listed once, so that a memory whose status changes meanwhile is neither missed nor doubled."""
    ids: list[UUID] = await database.fetchval(
        f"""SELECT ARRAY(
                SELECT m.id FROM memories m JOIN subjects s ON s.id = m.subject_id WHERE {WITHIN_REACH}
                ORDER BY array_position($1, m.space), s.grouping <> 'you', s.grouping, s.title, s.id, m.seq)""",
        *reach_arguments(reach),
    )
    return ids


async def pages(database: Database, reach: Reach, ids: Sequence[UUID]) -> AsyncIterator[list[Memory]]:
    for start in range(0, len(ids), _PAGE):
        if page := await reading.by_ids(database, reach, ids[start : start + _PAGE]):
            yield page
