"""Keeps subjects in step with their memories."""

from collections.abc import Collection
from dataclasses import replace
from uuid import UUID

from notewell.shared.ids import derived
from notewell.shared.memory import Group
from notewell.shared.postgres import Connection
from notewell.shared.text.hashing import term_keys
from notewell.shared.text.words import terms
from notewell.writer.stored import Stored
from notewell.writer.titles import Existing, Title, joined


async def file_under(connection: Connection, memory: Stored, title: Title) -> Stored:
    """Finds or makes the memory's subject."""
    keys = sorted(set(term_keys(memory.space, terms(title.text)))) if title.from_words else []
    existing = []
    if title.group not in (Group.YOU, Group.PROJECTS):
        # A subject that holds only suggestions has a title that not every reader may see yet.
        rows = await connection.fetch(
            """SELECT id, grouping, title, terms FROM subjects s
               WHERE terms && $1 AND space = $2 AND narrowed_to = $3
                 AND EXISTS (SELECT FROM memories WHERE subject_id = s.id AND status = 'kept')
               ORDER BY terms <@ $1 DESC, updated_at DESC LIMIT 50""",
            [*memory.terms, *keys],
            memory.space,
            memory.narrowed_to,
        )
        existing = [Existing(row[0], row[1], row[2], frozenset(row[3])) for row in rows]
    other = joined(title, frozenset(keys), frozenset(memory.terms), existing)
    own_title = other.title if other and other.terms <= set(memory.terms) else title.text
    name = memory.project_id or (str(keys) if keys else title.text)
    subject_id = other.id if other else derived("subject", memory.space, memory.narrowed_to, title.group, name)
    row = await connection.fetchrow(
        """INSERT INTO subjects (id, org_id, space, narrowed_to, grouping, title, terms)
           VALUES ($1, $2, $3, $4, $5, $6, $7)
           ON CONFLICT (id) DO UPDATE SET updated_at = now() RETURNING title, grouping""",
        *(subject_id, memory.org_id, memory.space, memory.narrowed_to, title.group, title.text, keys),
    )
    assert row is not None
    return replace(memory, subject_id=subject_id, own_title=own_title, title=row[0], grouping=row[1])


async def tidy(connection: Connection, subject_ids: Collection[UUID]) -> list[str]:
    """After a removal: empty subjects go, and the rest take a title from what is left. Gives the names that went."""
    gone = await connection.fetch(
        """DELETE FROM subjects s WHERE id = ANY($1) AND NOT EXISTS (SELECT FROM memories WHERE subject_id = s.id)
           RETURNING title, grouping""",
        subject_ids,
    )
    renamed = await connection.fetch(
        """SELECT s.id, s.space, eldest.own_title FROM subjects s,
                LATERAL (SELECT own_title FROM memories WHERE subject_id = s.id ORDER BY seq LIMIT 1) AS eldest
           WHERE s.id = ANY($1) AND s.terms <> '{}' AND eldest.own_title <> s.title""",
        subject_ids,
    )
    for subject_id, space, title in renamed:
        keys = sorted(set(term_keys(space, terms(title))))
        await connection.execute("UPDATE subjects SET title = $2, terms = $3 WHERE id = $1", subject_id, title, keys)
    return [title for title, group in gone if group in (Group.AREAS, Group.PEOPLE)]
