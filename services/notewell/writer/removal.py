"""Removes memories for good, with every trace of their words."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from notewell.shared.events.topics import MEMORY_CHANGED
from notewell.shared.ids import lane, turn_key
from notewell.shared.memory import Scope, Status
from notewell.writer import archive, fences, keeping, store, subjects
from notewell.writer.desk import Job
from notewell.writer.scrubbing import Words
from notewell.writer.stored import Stored

# What an assistant saved this shortly before a turn that says the same was saved during that turn.
_LONGEST_REPLY = timedelta(hours=1)


async def _delete(job: Job, memories: Sequence[Stored]) -> list[str]:
    """Gives the names of the people and areas that went with them."""
    ids = [memory.id for memory in memories]
    await job.connection.execute("DELETE FROM memories WHERE id = ANY($1)", ids)
    job.desk.out_of_step += ids
    for memory in memories:
        if memory.replaced_by not in ids:
            job.report("removed", memory)
    return await subjects.tidy(job.connection, {memory.subject_id for memory in memories})


async def forget(job: Job, memories: Sequence[Stored], fence: datetime) -> None:
    """`memories` include their history. Work that the bus received up to `fence` cannot bring them back."""
    connection, first = job.connection, memories[0]
    evidence = await connection.fetch(
        "SELECT turn_id, quote FROM evidence WHERE memory_id = ANY($1)", [memory.id for memory in memories]
    )
    await fences.put_up(job, memories, fence)
    names = await _delete(job, memories)
    if first.scope != Scope.PERSONAL or first.owner_id is None:
        return
    words = Words.of([*(memory.text for memory in memories), *(row[1] for row in evidence if row[1])], names)
    await archive.scrub(job.desk, first.org_id, first.owner_id, words, {row[0] for row in evidence})
    await _scrub_quotes_and_notes(job, first.org_id, first.owner_id, words)
    # The embedded bus would otherwise keep earlier step labels until they expire.
    await connection.execute(
        """DELETE FROM bus_log
           WHERE topic = $1 AND key = $2 AND convert_from(value, 'UTF8')::jsonb ->> 'memory_id' = ANY($3)""",
        MEMORY_CHANGED.name,
        lane(first.org_id, first.owner_id),
        [str(memory.id) for memory in memories],
    )


async def _scrub_quotes_and_notes(job: Job, org_id: str, user_id: str, words: Words) -> None:
    connection = job.connection
    quotes = await connection.fetch(
        """SELECT e.memory_id, e.turn_id, e.quote, m.text FROM evidence e JOIN memories m ON m.id = e.memory_id
           WHERE e.org_id = $1 AND e.speaker_id = $2 AND e.quote <> m.text""",
        org_id,
        user_id,
    )
    await connection.executemany(
        "UPDATE evidence SET quote = NULL WHERE memory_id = $1 AND turn_id = $2",
        [(memory_id, turn_id) for memory_id, turn_id, quote, _ in quotes if words.are_in(quote)],
    )
    notes = await connection.fetch(
        "SELECT chat_id, sharing, text FROM notes WHERE org_id = $1 AND user_id = $2", org_id, user_id
    )
    await connection.executemany(
        "UPDATE notes SET text = $5 WHERE (org_id, user_id, chat_id, sharing) = ($1, $2, $3, $4)",
        [
            (org_id, user_id, chat_id, sharing, left)
            for chat_id, sharing, text in notes
            if (left := words.taken_out_of(text)) != text
        ],
    )


async def withdraw_turn(job: Job, turn_id: str, speaker_id: str | None) -> None:
    """An edited or deleted turn takes along what rested on it alone. With `speaker_id`, only if it was theirs."""
    connection, org_id = job.connection, job.work.caller.org_id
    # Should it still be on its way, it now arrives to no effect.
    await store.claim(connection, [turn_key(org_id, turn_id)])
    turn = (org_id, turn_id, speaker_id)
    await connection.execute(
        "DELETE FROM held_turns WHERE org_id = $1 AND turn_id = $2 AND user_id = coalesce($3, user_id)", *turn
    )
    await archive.delete(job.desk, "org_id = $1 AND turn_id = $2 AND user_id = coalesce($3, user_id)", *turn)
    cited = await connection.fetch(
        """DELETE FROM evidence WHERE org_id = $1 AND turn_id = $2 AND ($3::text IS NULL OR speaker_id = $3)
           RETURNING memory_id""",
        *turn,
    )
    for (memory_id,) in cited:
        # One at a time, since each removal can change what the next one was replaced by.
        for memory in await store.where(
            connection,
            """m.id = $1 AND m.scope = 'personal' AND NOT EXISTS (SELECT FROM evidence WHERE memory_id = m.id)
               AND (m.source = 'chat' OR (
                    m.source = 'assistant' AND m.said_at > (SELECT at FROM inbox WHERE key = $2) - $3::interval))""",
            *(memory_id, turn_key(org_id, turn_id), _LONGEST_REPLY),
        ):
            await _step_back(job, memory)


async def _step_back(job: Job, memory: Stored) -> None:
    for earlier in await store.where(job.connection, "m.replaced_by = $1", memory.id):
        if memory.status == Status.SUPERSEDED:
            await store.update(job.connection, earlier, replaced_by=memory.replaced_by, ended_at=memory.ended_at)
        else:
            earlier = await store.update(job.connection, earlier, status=Status.KEPT, replaced_by=None, ended_at=None)
            await keeping.schedule(job, earlier, even_if_past=False)
            job.report("updated", earlier)
    await _delete(job, [memory])
