"""Recall's SQL over memories. Each statement's cost is bounded by what it returns, not by what is stored."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID, uuid4

from asyncpg import Record

from notewell.recall.cache import VERSIONS, Versions, versions_in
from notewell.shared import reading
from notewell.shared.audience import Reach
from notewell.shared.caller import Caller
from notewell.shared.events.inbound import Chat
from notewell.shared.memory import Status
from notewell.shared.postgres import Database
from notewell.shared.reading import COLUMNS, WITHIN_REACH, reach_arguments, with_ids
from notewell.shared.recall_api import Approval, MemorySearch
from notewell.shared.settings import Section
from notewell.shared.text.hashing import term_keys

_MOST_SUBJECTS = 60

_AUTHOR = """CASE WHEN m.scope <> 'personal' THEN (
    SELECT data ->> 'name' FROM directory WHERE (org_id, kind, id) = (m.org_id, 'member', m.author_id)) END AS author"""
_KEPT = f"{WITHIN_REACH} AND m.status = 'kept'"
_CURRENT = f"{_KEPT} AND coalesce(m.state, 'open') = 'open'"
# Each yields up to $6 memories from each space or subject. $7 is the organization's space.
_SECTIONS = {
    Section.ORG: f"SELECT m.* FROM memories m WHERE {_CURRENT} AND m.space = $7 ORDER BY seq DESC LIMIT $6",
    Section.PROFILE: f"""SELECT m.* FROM subjects s, LATERAL (
        SELECT * FROM memories m WHERE {_CURRENT} AND m.subject_id = s.id ORDER BY seq DESC LIMIT $6) m
        WHERE s.space = $8 AND s.grouping = 'you' AND s.narrowed_to = ANY($2)""",
    Section.COMMITMENTS: f"""SELECT m.* FROM unnest($1::uuid[]) AS one (space), LATERAL (
        SELECT * FROM memories m WHERE {_KEPT} AND m.space = one.space AND m.state = 'open'
        ORDER BY due_at, seq LIMIT $6) m""",
    Section.RECENT: f"""SELECT m.* FROM unnest($1::uuid[]) AS one (space), LATERAL (
        SELECT * FROM memories m WHERE {_CURRENT} AND m.space = one.space ORDER BY seq DESC LIMIT $6) m
        ORDER BY seq DESC LIMIT $6""",
}
_CONTEXT = " UNION ALL ".join(
    f"""SELECT '{section}' AS section, {COLUMNS}, {_AUTHOR}
        FROM ({memories}) m, LATERAL (SELECT * FROM subjects WHERE id = m.subject_id LIMIT 1) s
        WHERE '{section}' = ANY($9::text[])"""
    for section, memories in _SECTIONS.items()
)


async def context_rows(
    database: Database, reach: Reach, sections: Collection[Section], most: int, *, org: UUID, personal: UUID
) -> list[Record]:
    return await database.fetch(_CONTEXT, *reach_arguments(reach), most, org, personal, list(sections))


async def subject_index(database: Database, reach: Reach) -> list[Record]:
    return await database.fetch(
        f"""SELECT listed.id, title, scope, oldest_id FROM unnest($1::uuid[]) AS one (space), LATERAL (
                SELECT s.id, s.title, s.updated_at, oldest.scope, oldest.id AS oldest_id FROM subjects s, LATERAL (
                    SELECT id, scope FROM memories m WHERE {_KEPT} AND m.subject_id = s.id ORDER BY seq LIMIT 1) oldest
                WHERE s.space = one.space AND s.narrowed_to = ANY($2)
                ORDER BY s.updated_at DESC LIMIT {_MOST_SUBJECTS}) listed
            ORDER BY updated_at DESC, listed.id LIMIT {_MOST_SUBJECTS}""",
        *reach_arguments(reach),
    )


async def subjects_named(database: Database, reach: Reach, title: str) -> list[UUID]:
    """Matches a title as stored or as context shows it."""
    rows = await database.fetch(
        """SELECT id FROM subjects WHERE space = ANY($1)
               AND translate(lower(title), '[]', '()') = translate(lower(replace($2, '&lt;', '<')), '[]', '()')
           ORDER BY array_position($1, space), updated_at DESC""",
        reach.spaces,
        title.strip(),
    )
    return [row[0] for row in rows]


async def notes_and_versions(
    database: Database, caller: Caller, chat_id: str | None, sharing: str, sources: Sequence[UUID]
) -> tuple[str, Versions]:
    """In one round trip, which is a third of what context costs."""
    rows = await database.fetch(
        f"""SELECT *, NULL AS text FROM ({VERSIONS}) AS versions UNION ALL
            SELECT NULL, NULL, NULL, text FROM notes WHERE (org_id, chat_id, user_id, sharing) = ($2, $3, $4, $5)""",
        *(sources, caller.org_id, chat_id, caller.user_id, sharing),
    )
    notes = "".join(row["text"] for row in rows if row["text"])
    return notes, versions_in([row for row in rows if row["source"]], sources)


def _wanted(search: MemorySearch) -> tuple[str, list[Any]]:
    """A condition on `memories m`, with arguments from $7. Only the filters in use appear, so each mix has its plan."""
    status = Status.KEPT if search.chat else search.status
    filters = (
        ("m.status = {}", None if search.as_of else status),
        # What was retracted is withdrawn from chats, for any date.
        (
            f"""m.status IN ('kept', 'superseded'{"" if search.chat else ", 'retracted'"})
                AND m.said_at <= {{0}} AND (m.status = 'kept' OR m.ended_at > {{0}})""",
            search.as_of,
        ),
        ("m.kind = {}", search.kind),
        ("m.scope = {}", search.scope),
        ("m.workspace_id = {}", search.workspace_id),
        ("{} IN (m.owner_id, m.assignee_id, CASE WHEN m.state IS NULL THEN m.author_id END)", search.owner_id),
        ("(SELECT lower(title) FROM subjects WHERE id = m.subject_id) = lower({})", search.subject),
        ("m.last_said_at >= {}", search.since),
        ("m.said_at <= {}", search.until),
    )
    used = [(condition, value) for condition, value in filters if value is not None]
    return " AND ".join(c.format(f"${n}") for n, (c, _) in enumerate(used, 7)), [value for _, value in used]


# The inner OFFSET keeps the term index as the only way in: any other would scan the whole space.
_HOLDING = f"SELECT id FROM (SELECT * FROM memories WHERE terms @> probe::int[] OFFSET 0) m WHERE {WITHIN_REACH}"


def _probe(keys: Sequence[int]) -> str:
    return f"{{{','.join(map(str, keys))}}}"


async def postings(
    database: Database, reach: Reach, search: MemorySearch, terms: Sequence[str], most: int
) -> list[list[UUID]]:
    """For each term up to `most` memories of each space that hold it, and last those that hold every term."""
    if not terms:
        return [[]]
    wanted, arguments = _wanted(search)
    keys = [term_keys(space, terms) for space in reach.spaces]
    probes = [_probe(some) for every in keys for some in (*zip(every), every)]
    rows = await database.fetch(
        f"SELECT ARRAY({_HOLDING} AND {wanted} LIMIT {most}) FROM unnest($6::text[]) AS probe",
        *reach_arguments(reach),
        probes,
        *arguments,
    )
    step = len(terms) + 1
    return [[memory_id for row in rows[at::step] for memory_id in row[0]] for at in range(step)]


async def confirmed(
    database: Database, reach: Reach, search: MemorySearch, ids: Sequence[UUID], holding: Sequence[Sequence[str]] = ()
) -> list[Record]:
    """Those of the ids that may be shown, and up to the search's limit of memories that hold each set of terms."""
    if not (ids or holding):
        return []
    wanted, arguments = _wanted(search)
    if not holding:
        return await reading.select(database, reach, wanted, ids, *arguments, among=with_ids("$6::uuid[]"))
    probes = [_probe(term_keys(space, terms)) for space in reach.spaces for terms in holding]
    first = len(arguments) + 7
    among = f"""ARRAY(SELECT unnest($6::uuid[]) UNION
                      SELECT id FROM unnest(${first}::text[]) AS probe, LATERAL (
                          {_HOLDING} AND {wanted} LIMIT ${first + 1}) AS exact)"""
    return await reading.select(database, reach, wanted, ids, *arguments, probes, search.limit, among=with_ids(among))


async def ask(database: Database, caller: Caller, chat: Chat) -> Approval | None:
    """Uses up a granted approval, or returns the one that the person has yet to grant."""
    row = await database.fetchrow(
        """WITH here AS (
               SELECT id, state FROM approvals
               WHERE org_id = $1 AND user_id = $2 AND chat_id = $3 AND agent_id IS NOT DISTINCT FROM $4
                   AND state IN ('granted', 'waiting')
               ORDER BY state LIMIT 1 FOR UPDATE
           ), used AS (
               DELETE FROM approvals WHERE id = (SELECT id FROM here WHERE state = 'granted')
           ), asked AS (
               INSERT INTO approvals (org_id, user_id, chat_id, agent_id, id)
               SELECT $1, $2, $3, $4, $5 WHERE NOT EXISTS (SELECT FROM here) RETURNING id, state)
           SELECT * FROM here UNION ALL SELECT * FROM asked""",
        caller.org_id,
        caller.user_id,
        chat.id,
        chat.agent_id,
        uuid4(),
    )
    assert row is not None
    waits = row["state"] == "waiting"
    return Approval(id=row["id"], chat_id=chat.id, agent_id=chat.agent_id, state="waiting") if waits else None
