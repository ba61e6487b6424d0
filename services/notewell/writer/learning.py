"""Learns from a cleared turn, at once or together with its chat's fifth."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from notewell.shared import directory
from notewell.shared.audience import May, grant
from notewell.shared.events.findings import Candidate, Findings
from notewell.shared.events.inbound import Surface
from notewell.shared.events.pipeline import Learn, Work
from notewell.shared.memory import Source, Status, Usage
from notewell.shared.settings import Behaviour, no_wider_than
from notewell.shared.vectors.base import Search
from notewell.writer import keeping, placement, removal, requests
from notewell.writer.desk import Desk, Job

_TURNS_AT_A_TIME = 5


def look_ahead(job: Job) -> None:
    """Says which searches a turn is likely to make, so that a batch's can go to the vector store together."""
    for candidate in job.work.findings.candidates if job.turn_id else ():
        place = placement.in_chat(job.situation, candidate, Status.KEPT)
        if place and candidate.text in job.desk.vectors:
            job.desk.points.expect(Search([place.space], job.desk.vectors[candidate.text][0]))


async def learn(job: Job, turn: Learn) -> None:
    if turn.replaces and turn.replaces != turn.turn_id and job.work.caller.user_id:
        await removal.withdraw_turn(job, turn.replaces, job.work.caller.user_id)
    permitted, candidates = grant(job.situation), job.work.findings.candidates
    if not permitted.may & May.LEARN:
        job.skip(permitted.reason)
        return
    if job.parcel.requests:
        await catch_up_person(job)
    for request in job.parcel.requests:
        await requests.carry_out(job, request)
    learning = "each_turn" if turn.import_started_at else job.situation.settings.learning
    asked = [c for c in candidates if c.asked or c.for_team]
    await _keep_all(job, turn, candidates if learning == "each_turn" else asked)
    if learning == "each_fifth_turn":
        await _hold(job, turn, [candidate for candidate in candidates if candidate not in asked])
    elif learning == "daily_suggestions" and not asked:
        job.reason = job.reason or "background_learning_off"


async def _keep_all(job: Job, turn: Learn, candidates: Sequence[Candidate]) -> None:
    assert job.work.chat is not None
    source = Source.WORKFLOW if job.work.chat.surface is Surface.WORKFLOW else Source.CHAT
    source = Source.IMPORT if turn.import_started_at else source
    for candidate in candidates:
        if place := placement.in_chat(job.situation, candidate, placement.learned_status(job.situation)):
            # An imported chat was had with none of this platform's agents and in none of its workspaces.
            place = replace(place, narrowed_to="") if turn.import_started_at else place
            await keeping.keep(job, keeping.Statement(candidate, place, source, turn.at))
            if place.workspace_id:
                # Organization keys reach the workspaces that the directory knows of.
                await directory.mention(job.connection, place.org_id, "workspace", place.workspace_id)


async def _hold(job: Job, turn: Learn, candidates: list[Candidate]) -> None:
    work = job.work
    assert work.chat is not None
    chat = (work.caller.org_id, work.caller.user_id, work.chat.id)
    held = await job.connection.fetchval(
        "SELECT count(*) FROM held_turns WHERE (org_id, user_id, chat_id) = ($1, $2, $3)", *chat
    )
    if held + 1 >= _TURNS_AT_A_TIME:
        for earlier in await catch_up(job.desk, "(org_id, user_id, chat_id) = ($1, $2, $3)", *chat):
            job.steps += earlier.steps
        await _keep_all(job, turn, candidates)
        return
    rest = work.model_copy(
        update={"findings": Findings(candidates=candidates, blocked=work.findings.blocked), "usage": Usage()}
    )
    await job.connection.execute(
        "INSERT INTO held_turns (org_id, user_id, chat_id, turn_id, work, behaviour) VALUES ($1, $2, $3, $4, $5, $6)",
        *(*chat, turn.turn_id, rest.model_dump(mode="json")),
        job.situation.settings.model_dump(mode="json", include=set(Behaviour.model_fields)),
    )
    job.reason = job.reason or ("deferred" if candidates else None)


async def catch_up_person(job: Job) -> None:
    """Before a removal, so that it can name what the person has said and we have not learned yet."""
    await catch_up(job.desk, "org_id = $1 AND user_id = $2", job.work.caller.org_id, job.work.caller.user_id)


async def catch_up(desk: Desk, condition: str, *arguments: Any) -> list[Job]:
    """Learns from held turns, under the sharing and the switches that hold now."""
    rows = await desk.connection.fetch(
        f"WITH taken AS (DELETE FROM held_turns WHERE {condition} RETURNING *) SELECT * FROM taken ORDER BY seq",
        *arguments,
    )
    held = [(work, row["behaviour"]) for row in rows if (work := Work.model_validate(row["work"])).findings.candidates]
    situations = await directory.situations(desk.connection, [(work.caller, work.chat) for work, _ in held])
    jobs = []
    for (work, behaviour), situation in zip(held, situations, strict=True):
        assert isinstance(work.command, Learn) and work.received_at is not None
        settings = no_wider_than(Behaviour.model_validate(behaviour), situation.settings)
        situation = replace(situation, org=situation.org.model_copy(update={"settings": settings}))
        jobs.append(job := Job(desk, work, situation, work.received_at))
        await _keep_all(job, work.command, work.findings.candidates)
    return jobs
