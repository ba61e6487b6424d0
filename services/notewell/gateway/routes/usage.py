"""The usage report: tokens by day, person and workspace, and what is left of the month's budget."""

from datetime import UTC, date, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from notewell.gateway.call import Call, Calling, user_of
from notewell.shared import usage
from notewell.shared.errors import Code, Refused
from notewell.shared.fields import Id
from notewell.shared.memory import Usage

router = APIRouter()
Grouping = Literal["day", "person", "workspace"]
_COLUMNS: dict[Grouping, str] = {
    "day": "day",
    "person": "nullif(user_id, '') AS user_id",
    "workspace": "nullif(workspace_id, '') AS workspace_id",
}
_SUMS = ", ".join(f"sum({tokens})::bigint AS {tokens}" for tokens in Usage.model_fields)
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
    columns = [_COLUMNS[grouping] for grouping in dict.fromkeys(query.by)]
    positions = ", ".join(str(number + 1) for number in range(len(columns)))
    found = await call.pool.fetch(
        f"""SELECT {", ".join(columns)}, {_SUMS} FROM usage
            WHERE org_id = $1 AND day BETWEEN $2 AND $3
              AND user_id = coalesce($4, user_id) AND workspace_id = coalesce($5, workspace_id)
            GROUP BY {positions} ORDER BY {positions} LIMIT {_MOST_ROWS + 1}""",
        *(org_id, first, last, user_id, query.workspace_id),
    )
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
