"""Carries out "forget that", "it went out" and "make that Tuesday"."""

from datetime import timedelta

from notewell.shared.audience import May, Reach, grant, reach
from notewell.shared.events.findings import Request
from notewell.shared.events.pipeline import Learn
from notewell.shared.memory import CommitmentState, Scope, Source, Status
from notewell.shared.text.hashing import fingerprint
from notewell.shared.vectors.base import Vector
from notewell.writer import naming, neighbours, permissions, removal, review, store
from notewell.writer.desk import Job
from notewell.writer.stored import Stored

_CONSIDERED = 5
_JUST_SAID, _MEANS_THE_SAME = ("the last thing I told you", "what I just said"), 0.88
# A turn's own lane keeps it behind the person's earlier turns, and a later turn can carry the same bus time.
_TICK = timedelta(milliseconds=1)


async def carry_out(job: Job, request: Request) -> None:
    permitted = grant(job.situation)
    if job.work.chat and not permitted.may & May.LEARN:
        job.skip(permitted.reason)
    elif request.action == "forget":
        job.unarchivable = True
        await _forget(job, request, reach(job.situation))
    else:
        await _close_or_move(job, request, reach(job.situation))


def _could_mean(job: Job, stored: Stored) -> bool:
    """A late turn cannot be about what was said after it, nor an imported chat about what was learned here."""
    turn = job.work.command
    if not isinstance(turn, Learn):
        return True
    if turn.import_started_at:
        return stored.source == Source.IMPORT and stored.last_said_at <= turn.at
    return stored.source != Source.CHAT or stored.said_at <= turn.at


async def _named(job: Job, request: Request, near: list[Stored]) -> Stored | None:
    if len(same := [s for s in near if s.fingerprint == fingerprint(s.space, request.text)]) == 1:
        return same[0]
    verdicts = await job.desk.compare([(stored.text, request.text) for stored in near], "request")
    return naming.the_one(request.text, near, [verdict.names for verdict in verdicts])


async def _points_back(job: Job, vector: Vector | None) -> bool:
    """Whether the request means "what I just said", in any language that the embedder knows."""
    known = [(await job.desk.vector_of(text, job.work.caller.org_id))[0] for text in _JUST_SAID]
    return vector is not None and any(other is not None and other @ vector >= _MEANS_THE_SAME for other in known)


async def _learned_last(job: Job, among: Reach) -> list[Stored]:
    """From the person's latest turn in this chat that left a memory."""
    return await store.within(
        job.connection,
        among,
        """m.status = 'kept' AND m.id IN (SELECT memory_id FROM evidence WHERE org_id = $6 AND turn_id = (
               SELECT turn_id FROM evidence e WHERE org_id = $6 AND chat_id = $7 AND speaker_id = $3
               ORDER BY said_at DESC, (SELECT seq FROM memories WHERE id = e.memory_id) DESC LIMIT 1))""",
        job.work.caller.org_id,
        job.work.chat and job.work.chat.id,
    )


async def _learned_just_before(job: Job, among: Reach) -> list[Stored]:
    """The one memory of the chat's previous turn. Only the archive knows which turn that was."""
    found = await store.within(
        job.connection,
        among,
        """m.status = 'kept' AND m.id IN (SELECT memory_id FROM evidence WHERE org_id = $6 AND speaker_id = $3
               AND turn_id = (
                   SELECT turn_id FROM passages WHERE org_id = $6 AND chat_id = $7 ORDER BY seq DESC LIMIT 1))""",
        job.work.caller.org_id,
        job.work.chat and job.work.chat.id,
    )
    return found if len(found) == 1 else []


async def _forget(job: Job, request: Request, among: Reach) -> None:
    def removable(stored: Stored) -> bool:
        in_the_record = stored.scope == Scope.WORKSPACE and stored.status == Status.KEPT
        is_theirs = permissions.answers_for(job.situation, stored)
        return (stored.scope == Scope.PERSONAL or in_the_record) and is_theirs and _could_mean(job, stored)

    vector = await job.vector_of(request.text)

    async def nearest(*, superseded: bool) -> list[Stored]:
        """Apart, so that one memory's history cannot crowd out the rivals that make a request unclear."""

        def wanted(stored: Stored) -> bool:
            is_wanted = removable(stored) and (stored.status == Status.SUPERSEDED) == superseded
            return is_wanted and not naming.lacks_a_name(request.text, stored)

        return (await neighbours.nearest(job, among, request.text, vector, wanted=wanted, limit=_CONSIDERED))[0]

    current, past = await nearest(superseded=False), await nearest(superseded=True)
    named: list[Stored] = []
    if job.turn_id and await _points_back(job, vector):
        named = list(filter(removable, await _learned_last(job, among)))
    elif request.vague:
        named = list(filter(removable, await _learned_just_before(job, among)))
    elif example := naming.whole_subject(request.text, current + past):
        in_subject = await store.within(job.connection, among, "m.subject_id = $6", example.subject_id)
        named = list(filter(removable, in_subject))
    elif one := await _named(job, request, current) or naming.the_one(request.text, past, [0] * len(past)):
        named = [one]
    if not named:
        job.reason = "unclear_which_memory"
    for stored in named:
        if stored.scope == Scope.WORKSPACE:
            await review.apply_decision(job, "retract", stored)
    if personal := [stored.id for stored in named if stored.scope == Scope.PERSONAL]:
        fence = job.received_at - _TICK if job.turn_id else job.received_at
        await removal.forget(job, await store.with_history(job.connection, personal), fence)


async def _close_or_move(job: Job, request: Request, among: Reach) -> None:
    def closable(stored: Stored) -> bool:
        is_open = stored.status == Status.KEPT and stored.state == CommitmentState.OPEN
        return is_open and _could_mean(job, stored) and permissions.may_close(job.situation, stored)

    if request.vague:
        named = await _pointed_at(job, among)
        named = named if named and closable(named) else None
    else:
        vector = await job.vector_of(request.text)
        near, _ = await neighbours.nearest(job, among, request.text, vector, wanted=closable, limit=_CONSIDERED)
        named = await _named(job, request, near)
    if named is None or (request.action == "move" and request.due_at is None):
        job.reason = "unclear_which_commitment"
    elif request.action == "move":
        await review.move(job, named, request.due_at)
    else:
        await review.apply_decision(job, "done" if request.action == "done" else "cancel", named)


async def _pointed_at(job: Job, among: Reach) -> Stored | None:
    """What "that" means: the only open commitment made in this chat, or else the person's only one."""
    caller, chat = job.work.caller, job.work.chat
    own = "m.status = 'kept' AND m.state = 'open' AND $3 IN (m.assignee_id, m.author_id)"
    here = "m.id IN (SELECT memory_id FROM evidence WHERE org_id = $6 AND chat_id = $7)"
    found = await store.within(job.connection, among, f"{own} AND {here} LIMIT 2", caller.org_id, chat and chat.id)
    found = found or await store.within(job.connection, among, f"{own} LIMIT 2")
    return found[0] if len(found) == 1 else None
