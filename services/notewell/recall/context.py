"""Gathers a chat's context. Its opening is kept between calls, since a chat may ask before every message."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import chain, zip_longest
from sys import getsizeof

from asyncpg import Record

from notewell.recall import store
from notewell.recall.cache import Cache, Held, Versions, directory_of
from notewell.recall.compose import Listed, Material, Opening, Plan, compose, opening
from notewell.shared import directory
from notewell.shared.audience import May, Reach, grant, space_of
from notewell.shared.memory import Memory, Scope
from notewell.shared.postgres import Database, Pool
from notewell.shared.reading import memory_from
from notewell.shared.recall_api import Context
from notewell.shared.settings import Section
from notewell.shared.situation import Situation

# Few memories cost less than this with their label, so no more rows are fetched than could be shown.
_SHORT_LINE_TOKENS = 20
_MOST_IN_A_SECTION = 1000
_BYTES_FOR_A_MEMORY = 4096
_NEVER = datetime.max.replace(tzinfo=UTC)


async def assemble(
    pool: Pool, openings: Cache[Opening], situation: Situation, reach: Reach, budget: int, relevant: Sequence[Memory]
) -> Context:
    caller, chat, sections, zone = situation.caller, situation.chat, situation.settings.context_sections, situation.zone
    noted_in = chat.id if chat and May.KEEP_NOTES in grant(situation).may else None
    sources = [*reach.spaces, directory_of(caller.org_id)]
    notes, versions = await store.notes_and_versions(pool, caller, noted_in, situation.sharing, sources)
    plan = Plan.of(budget, sections, notes)
    start = await _opening(pool, openings, situation, reach, plan.for_opening, versions)
    authors = {m.origin.author_id for m in relevant if m.scope is not Scope.PERSONAL and m.origin.author_id}
    names = await directory.names(pool, caller.org_id, authors)
    return compose(start, plan, relevant, names, zone)


async def _opening(
    database: Database, openings: Cache[Opening], situation: Situation, reach: Reach, room: int, versions: Versions
) -> Opening:
    if not reach.spaces:
        return Opening([], [], room)
    key, now = (reach, *situation.settings.context_sections, situation.zone, room), datetime.now(UTC)
    held = openings.get(key)
    if held and held.versions == versions and not any(_has_fallen_due(memory, now) for memory in held.value.memories):
        return held.value
    made = opening(await _gather(database, situation, reach, room, now), room, situation.zone)
    size = sum(map(getsizeof, made.lines)) * 2 + _BYTES_FOR_A_MEMORY * (1 + len(made.memories))
    openings.keep(key, Held(made, versions, size))
    return made


def _has_fallen_due(memory: Memory, now: datetime) -> bool:
    commitment = memory.commitment
    return commitment is not None and not commitment.overdue and (commitment.due_at or _NEVER) < now


async def _gather(database: Database, situation: Situation, reach: Reach, room: int, now: datetime) -> Material:
    caller, sections = situation.caller, situation.settings.context_sections
    most = min(_MOST_IN_A_SECTION, 3 + room // _SHORT_LINE_TOKENS)
    org, personal = space_of(caller.org_id, Scope.ORG), space_of(caller.org_id, Scope.PERSONAL, caller.user_id)
    rows = await store.context_rows(database, reach, sections, most, org=org, personal=personal)
    subjects = [Listed(*row) for row in await store.subject_index(database, reach)] if Section.INDEX in sections else []
    by_id = {row["id"]: row for row in rows}
    ids = {s: [row["id"] for row in _in_order(s, [row for row in rows if row["section"] == s])] for s in sections}
    names = {row["author_id"]: row["author"] for row in rows if row["author"]}
    return Material(ids, cache(lambda memory_id: memory_from(by_id[memory_id], now)), subjects, names)


def _in_order(section: Section, rows: list[Record]) -> list[Record]:
    if section is Section.COMMITMENTS:
        return sorted(rows, key=lambda row: (row["due_at"] or _NEVER, row["seq"]))
    rows.sort(key=lambda row: -row["seq"])
    if section is not Section.PROFILE:
        return rows
    # Profile and Preferences take turns, so that a tight budget still has some of each.
    titles = sorted({row["title"] for row in rows}, reverse=True)
    pages = [[row for row in rows if row["title"] == title] for title in titles]
    return [row for row in chain.from_iterable(zip_longest(*pages)) if row is not None]
