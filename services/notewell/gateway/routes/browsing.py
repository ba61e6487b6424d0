"""Looking through memory: lists, counts, histories, commitments and subjects."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from pydantic import BaseModel

from notewell.gateway import store
from notewell.gateway.call import Call, Calling
from notewell.gateway.store import Listing, MemoryPage, Where
from notewell.shared import audit, reading, subjects
from notewell.shared.audience import Reach, reach, review_reach
from notewell.shared.errors import Code, Refused
from notewell.shared.fields import Id
from notewell.shared.memory import CommitmentState, Memory, Status
from notewell.shared.subjects import Subject, SubjectPage

router = APIRouter(tags=["memories"])


class Subjects(BaseModel):
    subjects: list[Subject]


class CommitmentListing(Where):
    state: CommitmentState = CommitmentState.OPEN


def known_id(text: str) -> UUID:
    """Ids are opaque to callers, so a malformed one is simply not found."""
    try:
        return UUID(text)
    except ValueError:
        raise Refused(Code.NOT_FOUND, "Nothing has this id.") from None


async def _reach(call: Call, owner_id: str | None, action: str) -> Reach:
    situation = await call.viewer()
    if owner_id is None or owner_id == situation.caller.user_id:
        return reach(situation)
    if not (reviewed := review_reach(situation, owner_id)).spaces:
        raise Refused(Code.NOT_FOUND, "Nothing of this person's is visible to you.")
    await audit.record(call.pool, situation.caller, f"review.{action}", owner_id)
    return reviewed


@router.get("/memories")
async def list_memories(call: Calling, listing: Annotated[Listing, Query()]) -> MemoryPage:
    """All that the caller may see, the latest first."""
    return await store.page(call.pool, await _reach(call, listing.owner_id, "list"), listing)


@router.get("/memories/counts")
async def count_memories(call: Calling, where: Annotated[Where, Query()]) -> dict[Status, int]:
    return await store.counts(call.pool, await _reach(call, where.owner_id, "count"), where)


async def _reach_for(call: Call, memory_id: UUID) -> Reach:
    situation = await call.viewer()
    owner_id = await store.owner_of(call.pool, situation.caller.org_id, memory_id)
    if owner_id is None or not review_reach(situation, owner_id).spaces:
        return reach(situation)
    return await _reach(call, owner_id, "inspect")


@router.get("/memories/{memory_id}")
async def read_memory(call: Calling, memory_id: str) -> Memory:
    wanted = known_id(memory_id)
    if not (found := await reading.by_ids(call.pool, await _reach_for(call, wanted), [wanted])):
        raise Refused(Code.NOT_FOUND, "No such memory.")
    return found[0]


@router.get("/memories/{memory_id}/history")
async def read_history(call: Calling, memory_id: str) -> MemoryPage:
    """Every value that the memory has had, the latest first."""
    wanted = known_id(memory_id)
    line = await store.history(call.pool, await _reach_for(call, wanted), wanted)
    if all(memory.id != wanted for memory in line):
        raise Refused(Code.NOT_FOUND, "No such memory.")
    return MemoryPage(memories=line)


@router.get("/commitments")
async def list_commitments(call: Calling, listing: Annotated[CommitmentListing, Query()]) -> MemoryPage:
    """The 1,000 soonest due."""
    within = await _reach(call, listing.owner_id, "list")
    return MemoryPage(memories=await store.commitments(call.pool, within, listing, listing.state))


@router.get("/subjects")
async def list_subjects(call: Calling, owner_id: Id | None = None) -> Subjects:
    """The 5,000 most recently updated."""
    return Subjects(subjects=await subjects.listed(call.pool, await _reach(call, owner_id, "list")))


@router.get("/subjects/{subject_id}")
async def read_subject(call: Calling, subject_id: str, owner_id: Id | None = None) -> SubjectPage:
    if page := await subjects.page(call.pool, await _reach(call, owner_id, "inspect"), known_id(subject_id)):
        return page
    raise Refused(Code.NOT_FOUND, "No such subject.")
