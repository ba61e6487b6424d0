"""Daily suggestion runs: asking for one now, and what came of earlier ones."""

import asyncio
import time
from datetime import date, datetime
from typing import Literal
from uuid import UUID

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from notewell.gateway import store
from notewell.gateway.call import Call, Calling, user_of
from notewell.shared import audit
from notewell.shared.errors import Code, Refused

router = APIRouter()
_MOST_REQUESTS_A_DAY = 24
_THE_ORG = ""


class SuggestionRun(BaseModel):
    id: UUID
    day: date
    at: datetime
    on_request: bool
    state: Literal["pending", "done", "skipped", "failed"]
    reason: Literal["learning_off", "budget_spent", "nothing_new", "interrupted"] | None
    chats: int = Field(description="How many chats it read.")
    suggested: int = Field(description="How many statements it left waiting.")


class SuggestionRuns(BaseModel):
    runs: list[SuggestionRun]


async def _runs(call: Call, org_id: str, user_id: str, run_id: UUID | None = None) -> list[SuggestionRun]:
    rows = await store.suggestion_runs(call.pool, org_id, user_id, run_id)
    return [SuggestionRun.model_validate(dict(row)) for row in rows]


async def _run_now(call: Call, response: Response, org_id: str, user_id: str, wait: bool) -> SuggestionRun:
    run_id = await store.ask_for_suggestions(call.pool, org_id, user_id, _MOST_REQUESTS_A_DAY)
    if run_id is None:
        raise Refused(Code.RATE_LIMITED, f"Suggestions can be asked for {_MOST_REQUESTS_A_DAY} times a day.")
    deadline = time.monotonic() + call.gateway.runtime.config.wait_seconds * wait
    while found := await _runs(call, org_id, user_id, run_id):
        if found[0].state != "pending" or time.monotonic() >= deadline or call.gateway.runtime.stopping.is_set():
            response.status_code = 202 if found[0].state == "pending" else 200
            return found[0]
        await asyncio.sleep(0.05)
    raise Refused(Code.CONFLICT, "The run was erased in the meantime.")


@router.post("/org/suggestions/runs", tags=["organization"], responses={202: {"model": SuggestionRun}})
async def run_org_suggestions(call: Calling, response: Response, wait: bool = False) -> SuggestionRun:
    """Reads members' unseen chats now, apart from the daily run. With `wait`, answers once it has ended."""
    caller = (await call.admin()).caller
    await audit.record(call.pool, caller, "suggestions.run")
    return await _run_now(call, response, caller.org_id, _THE_ORG, wait)


@router.get("/org/suggestions/runs", tags=["organization"])
async def list_org_suggestion_runs(call: Calling) -> SuggestionRuns:
    """The latest 100."""
    return SuggestionRuns(runs=await _runs(call, (await call.admin()).caller.org_id, _THE_ORG))


@router.post("/me/suggestions/runs", tags=["person"], responses={202: {"model": SuggestionRun}})
async def run_my_suggestions(call: Calling, response: Response, wait: bool = False) -> SuggestionRun:
    """Reads the person's unseen chats now, apart from the daily run. With `wait`, answers once it has ended."""
    situation = await call.person()
    return await _run_now(call, response, situation.caller.org_id, user_of(situation), wait)


@router.get("/me/suggestions/runs", tags=["person"])
async def list_my_suggestion_runs(call: Calling) -> SuggestionRuns:
    """The latest 100."""
    situation = await call.person()
    return SuggestionRuns(runs=await _runs(call, situation.caller.org_id, user_of(situation)))
