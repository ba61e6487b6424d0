"""Deletes everything of a person, a chat, a workspace or an organization, and fences off older work."""

from typing import Any

from notewell.shared import directory, usage
from notewell.shared.audience import space_of
from notewell.shared.events.outbound import Audience
from notewell.shared.events.topics import MEMORY_CHANGED
from notewell.shared.ids import lane
from notewell.shared.memory import Scope, Step
from notewell.shared.situation import MemberEntry
from notewell.shared.steps import label
from notewell.writer import archive, store, subjects
from notewell.writer.desk import Job

_SWITCHED_OFF = {"memory": False, "chat_search": False, "daily_suggestions": False, "org_learning": False}


async def _delete_everywhere(job: Job, **owner: str) -> None:
    """From every table that has these columns, so that a new table cannot be forgotten."""
    tables = await job.connection.fetch(
        """SELECT attrelid::regclass::text FROM pg_attribute JOIN pg_class ON oid = attrelid
           WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace AND attname = ANY($1)
             AND relname <> 'model_queue'
           GROUP BY attrelid HAVING count(*) = cardinality($1) ORDER BY attrelid""",
        list(owner),
    )
    condition = " AND ".join(f"{column} = ${number}" for number, column in enumerate(owner, start=1))
    # Turns that wait for a language model go no further, so they are settled here. One that is queued after this
    # statement must stay: it meets the fence, where deleting it would leave it pending for ever.
    queued = await job.connection.fetch(f"DELETE FROM model_queue WHERE {condition} RETURNING key", *owner.values())
    job.desk.announcements |= dict.fromkeys(await store.claim(job.connection, [row[0] for row in queued]))
    for (table,) in tables:
        await job.connection.execute(f"DELETE FROM {table} WHERE {condition}", *owner.values())


async def _delete_memories(job: Job, condition: str, *arguments: Any) -> None:
    rows = await job.connection.fetch(f"DELETE FROM memories WHERE {condition} RETURNING id, subject_id", *arguments)
    job.desk.out_of_step += [row[0] for row in rows]
    await subjects.tidy(job.connection, {row[1] for row in rows})


async def _delete_from_the_bus(job: Job, key: str, *, as_prefix: bool = False) -> None:
    """Step labels that are yet to go out or to expire, and dead records. Turns in flight go when they are handled."""
    matches = "starts_with(key, $2)" if as_prefix else "key = $2"
    await job.connection.execute(f"DELETE FROM outbox WHERE topic = $1 AND {matches}", MEMORY_CHANGED.name, key)
    await job.connection.execute(
        f"DELETE FROM bus_log WHERE (topic = $1 OR parked) AND {matches}", MEMORY_CHANGED.name, key
    )


async def reset(job: Job, user_id: str) -> None:
    connection, org_id = job.connection, job.work.caller.org_id
    space = space_of(org_id, Scope.PERSONAL, user_id)
    await _delete_memories(job, "space = $1", space)
    await connection.execute("DELETE FROM fences WHERE space = $1", space)
    await connection.execute("DELETE FROM feed WHERE space = $1", space)
    await connection.execute("DELETE FROM held_turns WHERE org_id = $1 AND user_id = $2", org_id, user_id)
    await _delete_from_the_bus(job, lane(org_id, user_id))
    await directory.update(connection, org_id, "member", user_id, {"reset_at": job.received_at})
    job.tell(Audience(scope=Scope.PERSONAL, user_id=user_id), Step(type="removed", label=label("removed", None)))


async def erase(job: Job, user_id: str) -> None:
    connection, person = job.connection, (job.work.caller.org_id, user_id)
    await reset(job, user_id)
    await archive.delete(job.desk, "org_id = $1 AND user_id = $2", *person)
    await connection.execute("DELETE FROM evidence WHERE org_id = $1 AND speaker_id = $2", *person)
    await _delete_memories(job, "org_id = $1 AND author_id = $2 AND status IN ('waiting', 'dropped')", *person)
    await usage.anonymise(connection, *person)
    await _delete_everywhere(job, org_id=person[0], user_id=user_id)
    change = {"erased_at": job.received_at, "settings": _SWITCHED_OFF}
    await directory.update(connection, person[0], "member", user_id, change)


async def delete_person(job: Job, user_id: str) -> None:
    connection, org_id = job.connection, job.work.caller.org_id
    await erase(job, user_id)
    await connection.execute(
        "UPDATE memories SET author_id = NULL WHERE org_id = $1 AND author_id = $2", org_id, user_id
    )
    await connection.execute(
        "UPDATE memories SET assignee_id = NULL, assignee_name = NULL WHERE org_id = $1 AND assignee_id = $2",
        org_id,
        user_id,
    )
    await connection.execute("UPDATE feed SET actor_id = NULL WHERE org_id = $1 AND actor_id = $2", org_id, user_id)
    member = await directory.entry(connection, MemberEntry, org_id, "member", user_id)
    gone = dict.fromkeys(("name", "email", "timezone", "role")) | {
        "deleted_at": job.received_at,
        "workspaces": dict.fromkeys(member.workspaces, "left"),
    }
    await directory.update(connection, org_id, "member", user_id, gone)


async def delete_chat(job: Job, chat_id: str) -> None:
    connection, chat = job.connection, (job.work.caller.org_id, chat_id)
    await archive.delete(job.desk, "org_id = $1 AND chat_id = $2", *chat)
    for table in ("notes", "held_turns", "approvals"):
        await connection.execute(f"DELETE FROM {table} WHERE org_id = $1 AND chat_id = $2", *chat)
    # The rows stay without their words: the memories still rest on something.
    await connection.execute("UPDATE evidence SET quote = NULL WHERE org_id = $1 AND chat_id = $2", *chat)
    await directory.update(connection, chat[0], "chat", chat_id, {"deleted_at": job.received_at})


async def delete_workspace(job: Job, workspace_id: str) -> None:
    connection, workspace = job.connection, (job.work.caller.org_id, workspace_id)
    space = space_of(workspace[0], Scope.WORKSPACE, workspace_id)
    await _delete_memories(job, "org_id = $1 AND workspace_id = $2", *workspace)
    await archive.delete(job.desk, "org_id = $1 AND workspace_id = $2", *workspace)
    await connection.execute("DELETE FROM notes WHERE org_id = $1 AND workspace_id = $2", *workspace)
    await connection.execute(
        "DELETE FROM held_turns WHERE org_id = $1 AND work -> 'chat' ->> 'workspace_id' = $2", *workspace
    )
    await connection.execute("DELETE FROM feed WHERE space = $1", space)
    await connection.execute(
        "UPDATE directory SET data = data #- ARRAY['workspaces', $2] WHERE org_id = $1 AND kind = 'member'"
        " AND data -> 'workspaces' ->> $2 <> 'left'",
        *workspace,
    )
    change = {"deleted_at": job.received_at, "enabled": False, "name": None}
    await directory.update(connection, workspace[0], "workspace", workspace_id, change)


async def delete_org(job: Job) -> None:
    org_id = job.work.caller.org_id
    await _delete_memories(job, "org_id = $1", org_id)
    await archive.delete(job.desk, "org_id = $1", org_id)
    await _delete_everywhere(job, org_id=org_id)
    await _delete_from_the_bus(job, lane(org_id, None), as_prefix=True)
    await directory.update(job.connection, org_id, "org", "", {"deleted_at": job.received_at})
