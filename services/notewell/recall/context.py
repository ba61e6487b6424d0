"""Gathers what a chat's context might hold."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import chain, zip_longest
from uuid import UUID

from asyncpg import Record

from notewell.recall import store
from notewell.recall.compose import Listed, Material
from notewell.shared.audience import May, Reach, grant, space_of
from notewell.shared.memory import Memory, Scope
from notewell.shared.postgres import Pool
from notewell.shared.reading import memory_from
from notewell.shared.settings import Section
from notewell.shared.situation import Situation

# Few memories cost less than this with their label, so no more rows are fetched than could be shown.
_SHORT_LINE_TOKENS = 20
_MOST_IN_A_SECTION = 1000
_NEVER = datetime.max.replace(tzinfo=UTC)


async def gather(pool: Pool, situation: Situation, reach: Reach, budget: int, relevant: Sequence[Memory]) -> Material:
    caller, chat, sections = situation.caller, situation.chat, situation.settings.context_sections
    most = min(_MOST_IN_A_SECTION, 3 + budget // _SHORT_LINE_TOKENS)
    org, personal = space_of(caller.org_id, Scope.ORG), space_of(caller.org_id, Scope.PERSONAL, caller.user_id)
    rows, subjects, notes = [], [], ""
    async with pool.acquire() as connection:
        if reach.spaces:
            rows = await store.context_rows(connection, reach, sections, most, org=org, personal=personal)
        if reach.spaces and Section.INDEX in sections:
            subjects = [Listed(*row) for row in await store.subject_index(connection, reach)]
        if chat and May.KEEP_NOTES in grant(situation).may:
            notes = await store.notes(connection, caller, chat, situation.sharing)
        names = {row["author_id"]: row["author"] for row in rows if row["author"]}
        authors = {m.origin.author_id for m in relevant if m.scope is not Scope.PERSONAL and m.origin.author_id}
        if unnamed := authors - names.keys():
            names |= await store.names(connection, caller.org_id, unnamed)

    by_id, found, now = {row["id"]: row for row in rows}, {m.id: m for m in relevant}, datetime.now(UTC)

    @cache
    def memory(memory_id: UUID) -> Memory:
        return found.get(memory_id) or memory_from(by_id[memory_id], now)

    ids = {s: [row["id"] for row in _in_order(s, [row for row in rows if row[0] == s])] for s in sections}
    return Material(ids | {Section.RELEVANT: list(found)}, memory, subjects, names, notes)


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
