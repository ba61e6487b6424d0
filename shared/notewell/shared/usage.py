"""Counts tokens by day, person and workspace, and publishes each use."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from asyncpg import Record

from notewell.shared import metrics, outbox
from notewell.shared.bus.base import Outgoing
from notewell.shared.events.outbound import TokensUsed
from notewell.shared.events.topics import USAGE
from notewell.shared.ids import lane
from notewell.shared.memory import Usage
from notewell.shared.postgres import Connection, Database
from notewell.shared.situation import Situation

Grouping = Literal["day", "person", "workspace"]
_COLUMNS: dict[Grouping, str] = {
    "day": "day",
    "person": "nullif(user_id, '') AS user_id",
    "workspace": "nullif(workspace_id, '') AS workspace_id",
}
_SUMS = ", ".join(f"sum({tokens})::bigint AS {tokens}" for tokens in Usage.model_fields)
_ADDED_UP = """ON CONFLICT (org_id, day, user_id, workspace_id) DO UPDATE SET
    model_input_tokens = usage.model_input_tokens + excluded.model_input_tokens,
    model_output_tokens = usage.model_output_tokens + excluded.model_output_tokens,
    embedding_tokens = usage.embedding_tokens + excluded.embedding_tokens"""


async def record(connection: Connection, uses: Sequence[TokensUsed]) -> None:
    """Call in the transaction that claims the work, so that a redelivery is not counted again."""
    uses = [use for use in uses if use.model_input_tokens or use.model_output_tokens or use.embedding_tokens]
    if not uses:
        return
    tokens = {
        "model_input": [use.model_input_tokens for use in uses],
        "model_output": [use.model_output_tokens for use in uses],
        "embedding": [use.embedding_tokens for use in uses],
    }
    await connection.execute(
        f"""INSERT INTO usage
           SELECT org_id, at::date, user_id, workspace_id, sum(input), sum(output), sum(embedding)
           FROM unnest($1::text[], $2::timestamptz[], $3::text[], $4::text[], $5::int[], $6::int[], $7::int[])
                AS used (org_id, at, user_id, workspace_id, input, output, embedding)
           GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4
           {_ADDED_UP}""",
        [use.org_id for use in uses],
        [use.at for use in uses],
        [use.user_id or "" for use in uses],
        [use.workspace_id or "" for use in uses],
        *tokens.values(),
    )
    await outbox.add(connection, [Outgoing.of(USAGE, lane(use.org_id, use.user_id), use, use.id) for use in uses])
    for kind, counts in tokens.items():
        metrics.TOKENS.labels(kind).inc(sum(counts))


async def anonymise(connection: Connection, org_id: str, user_id: str) -> None:
    """The organization's totals stay right, without saying whose they were."""
    await connection.execute(
        f"""WITH own AS (DELETE FROM usage WHERE org_id = $1 AND user_id = $2 RETURNING *)
            INSERT INTO usage
            SELECT org_id, day, '', workspace_id, model_input_tokens, model_output_tokens, embedding_tokens FROM own
            {_ADDED_UP}""",
        org_id,
        user_id,
    )


async def totals(
    database: Database,
    org_id: str,
    days: tuple[date, date],
    by: Sequence[Grouping],
    user_id: str | None,
    workspace_id: str | None,
    limit: int,
) -> list[Record]:
    columns = [_COLUMNS[grouping] for grouping in dict.fromkeys(by)]
    positions = ", ".join(str(number + 1) for number in range(len(columns)))
    return await database.fetch(
        f"""SELECT {", ".join(columns)}, {_SUMS} FROM usage
            WHERE org_id = $1 AND day BETWEEN $2 AND $3
              AND user_id = coalesce($4, user_id) AND workspace_id = coalesce($5, workspace_id)
            GROUP BY {positions} ORDER BY {positions} LIMIT $6""",
        *(org_id, *days, user_id, workspace_id, limit),
    )


async def budget_is_spent(database: Database, situation: Situation, *, with_embeddings: bool = False) -> bool:
    """Whether the organization may call no provider for the rest of this calendar month (UTC)."""
    if (budget := situation.settings.monthly_token_budget) is None:
        return False
    used: int = await database.fetchval(
        """SELECT coalesce(sum(model_input_tokens + model_output_tokens + embedding_tokens * $2::bool::int), 0)
           FROM usage WHERE org_id = $1 AND day >= date_trunc('month', now())""",
        situation.caller.org_id,
        with_embeddings,
    )
    return used >= budget
