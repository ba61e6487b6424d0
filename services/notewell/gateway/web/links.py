"""Sign-in links. Browsers keep a history of addresses, so a link holds a one-time code, not a token."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from notewell.gateway.call import Calling, user_of
from notewell.gateway.web import link_store
from notewell.shared.errors import Code, Refused

router = APIRouter(tags=["person"])
# Outside /v1, since the code is the only credential that the page has yet.
redeeming = APIRouter(include_in_schema=False)


class PageLink(BaseModel):
    path: str = Field(description="Add it to the gateway's address and send the person's browser there.")
    expires_in: int


@router.post("/page-links", status_code=201)
async def create_page_link(call: Calling, request: Request) -> PageLink:
    """A link that works once, and signs the Memory page in with the person's token that this call is made with."""
    situation = await call.person()
    token = request.headers["authorization"].split()[-1]
    code = await link_store.deposit(call.pool, situation.caller.org_id, user_of(situation), token)
    return PageLink(path=f"/#code={code}", expires_in=link_store.LIFE.seconds)


@redeeming.post("/sign-in")
async def redeem_page_link(request: Request) -> dict[str, str]:
    """The code comes as a header: a body would be read, at any size, before anyone was known."""
    code = request.headers.get("authorization", "").removeprefix("Bearer ")
    if token := await link_store.withdraw(request.app.state.gateway.runtime.pool, code):
        return {"token": token}
    raise Refused(Code.UNAUTHENTICATED, "This sign-in link has been used or has expired.")
