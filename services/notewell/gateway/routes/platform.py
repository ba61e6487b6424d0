"""What the platform sends: turns, directory and commitment events; and the tokens and receipts that it asks for."""

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from notewell.gateway.call import Calling
from notewell.gateway.tokens import TokenRequest
from notewell.shared import receipts
from notewell.shared.errors import Code, Refused
from notewell.shared.events.inbound import CommitmentEvent, DirectoryEvent, Turn
from notewell.shared.ids import turn_key
from notewell.shared.memory import Receipt

router = APIRouter(tags=["platform"])


class Turns(BaseModel):
    turns: list[Turn] = Field(max_length=500)


class Receipts(BaseModel):
    receipts: list[Receipt]


class Token(BaseModel):
    token: str
    expires_in: int


def _status_for(answers: list[Receipt], wait: bool) -> int:
    return 200 if wait and all(receipt.outcome != "pending" for receipt in answers) else 202


@router.post("/turns", responses={202: {"model": Receipt, "description": "Durable on the bus"}})
async def publish_turn(call: Calling, response: Response, turn: Turn, wait: bool = False) -> Receipt:
    """With `wait`, answers once the turn is stored, archived and searchable."""
    call.as_platform()
    answers = await call.gateway.door.send_turns([turn], wait=wait, trace_id=call.trace_id)
    response.status_code = _status_for(answers, wait)
    return answers[0]


@router.post("/turns/batch", responses={202: {"model": Receipts, "description": "Durable on the bus"}})
async def publish_turns(call: Calling, response: Response, batch: Turns, wait: bool = False) -> Receipts:
    """One person's turns take effect in the order given."""
    call.as_platform()
    answers = await call.gateway.door.send_turns(batch.turns, wait=wait, trace_id=call.trace_id)
    response.status_code = _status_for(answers, wait)
    return Receipts(receipts=answers)


@router.get("/turns/{turn_id:path}")
async def read_receipt(call: Calling, turn_id: str) -> Receipt:
    """For the person who spoke, or the platform with `Notewell-Org`."""
    if (caller := call.identity.caller) is None:
        raise Refused(Code.INVALID, "Turn ids belong to an organization: send the Notewell-Org header.")
    if not call.identity.is_platform:
        await call.person()
    key = turn_key(caller.org_id, turn_id)
    found = (await receipts.load(call.pool, [key])).get(key)
    if found is None or caller.user_id not in (None, found.user_id):
        raise Refused(Code.NOT_FOUND, "No receipt for this turn.")
    return found.result.receipt


@router.post("/directory", status_code=204)
async def publish_directory_event(call: Calling, event: DirectoryEvent) -> None:
    """Answers once the change is in effect."""
    call.as_platform()
    await call.gateway.door.send_event(event, call.trace_id)


@router.post("/commitment-events", status_code=204)
async def publish_commitment_event(call: Calling, event: CommitmentEvent) -> None:
    """Answers once the change is in effect."""
    call.as_platform()
    await call.gateway.door.send_event(event, call.trace_id)


@router.post("/tokens")
async def mint_token(call: Calling, request: TokenRequest) -> Token:
    """A short-lived token for one person."""
    call.as_platform()
    return Token(token=call.gateway.tokens.mint(request), expires_in=call.gateway.runtime.config.token_seconds)
