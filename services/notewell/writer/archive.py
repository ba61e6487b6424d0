"""Keeps the past-chat archive."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

from notewell.shared.audience import May, grant, shelf_of
from notewell.shared.events.pipeline import Learn, Line
from notewell.shared.ids import derived
from notewell.shared.text.passages import cut, gist, packed_keys
from notewell.writer.desk import Desk, Job
from notewell.writer.scrubbing import Words


def passages_of(lines: Sequence[Line]) -> list[tuple[Line, str]]:
    return [(line, text) for line in lines for text in cut(line.text)]


def texts_to_embed(lines: Sequence[Line]) -> list[str]:
    return [gist(line.role, text) for line, text in passages_of(lines)]


def _shelf_for(job: Job) -> UUID | None:
    may, caller = grant(job.situation).may, job.work.caller
    if May.SEARCH_OWN_CHATS not in may:
        return None
    return shelf_of(
        caller.org_id, None if May.SEARCH_PROJECT_CHATS in may else caller.user_id, job.situation.project_id
    )


async def add(desk: Desk, jobs: Sequence[Job]) -> None:
    """Archives the turns, in one statement."""
    rows = []
    for job in jobs:
        work, turn, chat, shelf = job.work, job.work.command, job.work.chat, _shelf_for(job)
        assert isinstance(turn, Learn) and chat is not None
        # What a daily read needs to decide later whether it may read this.
        described = chat.model_dump(mode="json", exclude={"project": {"name"}}, exclude_defaults=True)
        daily = (described, May.LEARN_PERSONAL in grant(job.situation).may, job.situation.member.settings.org_learning)
        for number, (line, text) in enumerate(passages_of(job.parcel.lines)):
            passage_id = derived("passage", work.key, number)
            place = (work.caller.org_id, work.caller.user_id, shelf, chat.workspace_id, job.situation.project_id)
            said = (line.role, line.speaker, text, packed_keys(text), turn.at, job.received_at)
            rows.append((passage_id, *place, chat.id, job.parcel.chat_title, turn.turn_id, *said, *daily))
            if shelf:
                desk.add_point(passage_id, shelf, await job.vector_of(gist(line.role, text)))
    if rows:
        await desk.connection.execute(
            """INSERT INTO passages (id, org_id, user_id, shelf, workspace_id, project_id, chat_id, chat_title,
                                     turn_id, role, speaker, text, terms, said_at, received_at,
                                     chat, for_person, for_org)
               SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[], $4::uuid[], $5::text[], $6::text[], $7::text[],
                                    $8::text[], $9::text[], $10::text[], $11::text[], $12::text[],
                                    $13::bytea[], $14::timestamptz[], $15::timestamptz[],
                                    $16::jsonb[], $17::bool[], $18::bool[])""",
            *zip(*rows, strict=True),
        )


async def delete(desk: Desk, condition: str, *arguments: Any) -> None:
    rows = await desk.connection.fetch(f"DELETE FROM passages WHERE {condition} RETURNING id", *arguments)
    desk.out_of_step += [row[0] for row in rows]


async def scrub(desk: Desk, org_id: str, user_id: str, words: Words, own_turns: Collection[str]) -> None:
    rows = await desk.connection.fetch(
        """SELECT id, turn_id, text, chat_title FROM passages
           WHERE org_id = $1 AND user_id = $2 AND (turn_id = ANY($4) OR EXISTS (
               SELECT FROM unnest($3::text[]) AS needle WHERE strpos(lower(concat(text, chat_title)), needle) > 0))""",
        *(org_id, user_id, words.needles, own_turns),
    )
    changed = []
    for passage_id, turn_id, text, title in rows:
        left = words.taken_out_of(text, its_own_turn=turn_id in own_turns)
        title_left = None if title and words.are_in(title, its_own_turn=turn_id in own_turns) else title
        if (left, title_left) != (text, title):
            changed.append((passage_id, left, title_left, packed_keys(left)))
    await desk.connection.executemany(
        "UPDATE passages SET text = $2, chat_title = $3, terms = $4 WHERE id = $1", changed
    )
    desk.out_of_step += [passage_id for passage_id, left, *_ in changed if left]
    await delete(desk, "id = ANY($1)", [passage_id for passage_id, left, *_ in changed if not left])


async def reshelve(desk: Desk, org_id: str, chat_id: str, *, searchable: bool, project_id: str | None) -> None:
    """After a chat is shared or moved. An empty `project_id` is no project, and None leaves it where it is."""
    rows = await desk.connection.fetch(
        "SELECT id, user_id, shelf, project_id FROM passages WHERE org_id = $1 AND chat_id = $2", org_id, chat_id
    )
    moved = []
    for passage_id, user_id, shelf, was_in in rows:
        now_in = was_in if project_id is None else project_id or None
        # Never onto a shared project's shelf: no change widens who can find what was said before it.
        own = shelf if shelf and now_in == was_in else shelf_of(org_id, user_id, now_in)
        if (own if searchable else None, now_in) != (shelf, was_in):
            moved.append((passage_id, own if searchable else None, now_in))
    await desk.connection.executemany("UPDATE passages SET shelf = $2, project_id = $3 WHERE id = $1", moved)
    desk.out_of_step += [passage_id for passage_id, _, _ in moved]
