"""Reads subjects. Summaries and links are made from what the caller may see, at the moment they look."""

from datetime import datetime
from uuid import UUID

from pydantic import Field

from notewell.shared import reading
from notewell.shared.audience import Reach
from notewell.shared.memory import Memory, SubjectName
from notewell.shared.postgres import Database
from notewell.shared.reading import TITLE, WITHIN_REACH, reach_arguments

MOST_DETAILS = 200
_IN_SUMMARY, _MOST_RELATED = 3, 10
_KEPT_IN_S = f"m.subject_id = s.id AND m.status = 'kept' AND {WITHIN_REACH}"


class Subject(SubjectName):
    summary: str = Field(description="Its latest statements.")
    memories: int
    updated_at: datetime
    scope: str
    workspace_id: str | None


class SubjectPage(Subject):
    details: list[Memory] = Field(description=f"The latest {MOST_DETAILS}. List memories by `subject_id` for more.")
    related: list[SubjectName]


def summary_of(texts: list[str]) -> str:
    return " ".join(text if text[-1] in ".!?。！？" else f"{text}." for text in texts)


async def listed(database: Database, reach: Reach, subject_id: UUID | None = None, limit: int = 5000) -> list[Subject]:
    """The most recently updated first."""
    rows = await database.fetch(
        f"""SELECT s.id, s.grouping AS "group", held.*,
                   ARRAY(SELECT text FROM memories m WHERE {_KEPT_IN_S} ORDER BY seq DESC LIMIT {_IN_SUMMARY}) AS texts
            FROM subjects s, LATERAL (
                SELECT count(*) AS memories, max(updated_at) AS updated_at, max(scope) AS scope,
                       max(workspace_id) AS workspace_id, min({TITLE}) AS title
                FROM memories m WHERE {_KEPT_IN_S}) AS held
            WHERE {"s.id = $6" if subject_id else "$6::uuid IS NULL"} AND s.space = ANY($1) AND held.memories > 0
            ORDER BY s.updated_at DESC LIMIT $7""",
        *reach_arguments(reach),
        subject_id,
        limit,
    )
    return [Subject.model_validate({**row, "summary": summary_of(row["texts"])}) for row in rows]


async def page(database: Database, reach: Reach, subject_id: UUID) -> SubjectPage | None:
    if not (found := await listed(database, reach, subject_id)):
        return None
    latest = f"m.subject_id = $6 AND m.status = 'kept' ORDER BY m.seq DESC LIMIT {MOST_DETAILS}"
    details = reading.memories_from(await reading.select(database, reach, latest, subject_id))
    return SubjectPage(**dict(found[0]), details=details, related=await _related(database, reach, subject_id, details))


async def _related(database: Database, reach: Reach, subject_id: UUID, details: list[Memory]) -> list[SubjectName]:
    """Subjects that this one's memories mention by name, and those whose memories mention this one."""
    rows = await database.fetch(
        f"""SELECT s.id, s.grouping AS "group", shown.title
            FROM subjects s, LATERAL (SELECT {TITLE} AS title FROM memories m WHERE {_KEPT_IN_S} LIMIT 1) AS shown
            WHERE s.id <> $6 AND s.id IN (
                SELECT named.id FROM memories own JOIN subjects named ON named.terms && own.terms
                WHERE own.id = ANY($7) AND named.terms <@ own.terms
                UNION
                SELECT m.subject_id FROM subjects this JOIN memories m ON m.terms @> nullif(this.terms, '{{}}')
                WHERE this.id = $6 AND m.status = 'kept' AND {WITHIN_REACH})
            ORDER BY s.updated_at DESC LIMIT {_MOST_RELATED}""",
        *reach_arguments(reach),
        subject_id,
        [memory.id for memory in details],
    )
    return [SubjectName.model_validate(dict(row)) for row in rows]
