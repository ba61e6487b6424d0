"""The usage report: tokens by day, person and workspace, and what is left of the month's budget."""

from datetime import UTC, date, datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from notewell.gateway.call import Call, Calling, user_of
from notewell.shared import usage
from notewell.shared.errors import Code, Refused
from notewell.shared.fields import Id
from notewell.shared.memory import Usage
from notewell.shared.usage import Grouping

router = APIRouter()
_MOST_ROWS = 10_000


class UsageQuery(BaseModel):
    first: date | None = Field(None, alias="from", description="Defaults to the first day of `to`'s month.")
    last: date | None = Field(None, alias="to", description="Included. Defaults to today. Days are UTC.")
    by: list[Grouping] = Field(["day"], min_length=1, description="Repeat it to group by several.")
    workspace_id: Id | None = None


class OrgUsageQuery(UsageQuery):
    user_id: Id | None = None


class UsageRow(Usage):
    day: date | None = None
    user_id: str | None = Field(None, description="Null for the organization's own work and for erased people.")
    workspace_id: str | None = None


class UsageReport(BaseModel):
    first: date = Field(serialization_alias="from")
    last: date = Field(serialization_alias="to")
    rows: list[UsageRow]
    total: Usage


class Budget(BaseModel):
    monthly_tokens: int | None = Field(description="Null is no limit.")
    used: int = Field(description="Language model tokens, input and output, in this calendar month.")
    spent: bool


class OrgUsageReport(UsageReport):
    budget: Budget


async def _report(call: Call, org_id: str, user_id: str | None, query: UsageQuery) -> UsageReport:
    last = query.last or datetime.now(UTC).date()
    first = query.first or last.replace(day=1)
    if first > last:
        raise Refused(Code.INVALID, "from: it must not be later than to.")
    found = await usage.totals(call.pool, org_id, (first, last), query.by, user_id, query.workspace_id, _MOST_ROWS + 1)
    if len(found) > _MOST_ROWS:
        raise Refused(Code.INVALID, f"A report holds up to {_MOST_ROWS:,} rows: ask for fewer days or groupings.")
    total = Usage(**{tokens: sum(row[tokens] for row in found) for tokens in Usage.model_fields})
    return UsageReport(first=first, last=last, rows=[UsageRow.model_validate(dict(row)) for row in found], total=total)


@router.get("/org/usage", tags=["organization"])
async def read_org_usage(call: Calling, query: Annotated[OrgUsageQuery, Query()]) -> OrgUsageReport:
    situation = await call.admin()
    org_id, limit = situation.caller.org_id, situation.settings.monthly_token_budget
    month = (await _report(call, org_id, None, UsageQuery.model_validate({}))).total
    used = month.model_input_tokens + month.model_output_tokens
    budget = Budget(monthly_tokens=limit, used=used, spent=await usage.budget_is_spent(call.pool, situation))
    return OrgUsageReport(**dict(await _report(call, org_id, query.user_id, query)), budget=budget)


@router.get("/me/usage", tags=["person"])
async def read_my_usage(call: Calling, query: Annotated[UsageQuery, Query()]) -> UsageReport:
    situation = await call.person()
    return await _report(call, situation.caller.org_id, user_of(situation), query)
