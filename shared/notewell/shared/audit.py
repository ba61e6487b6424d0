"""Records what admins do, and each look at someone's personal memory."""

from notewell.shared.caller import Caller
from notewell.shared.postgres import Database


async def record(database: Database, caller: Caller, action: str, owner_id: str | None = None) -> None:
    await database.execute(
        "INSERT INTO audit_log (org_id, actor_id, action, owner_id) VALUES ($1, $2, $3, $4)",
        caller.org_id,
        caller.user_id,
        action,
        owner_id,
    )
