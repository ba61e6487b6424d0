"""The privacy filter's SQL."""

from collections.abc import Sequence

from notewell.shared.events.pipeline import Parcel, Work
from notewell.shared.postgres import Database


async def hand_over(database: Database, parcels: Sequence[tuple[Work, Parcel]]) -> None:
    """Text that is replayed, or older than its person's erasure, is not written down even for a moment."""
    if not parcels:
        return
    await database.execute(
        """INSERT INTO parcels (key, org_id, user_id, body)
           SELECT key, org_id, user_id, body::jsonb
           FROM unnest($1::uuid[], $2::text[], $3::text[], $4::text[], $5::timestamptz[])
                AS p (key, org_id, user_id, body, received_at)
           WHERE (SELECT true FROM inbox WHERE key = p.key) IS NULL AND received_at > coalesce((
               SELECT (data ->> 'erased_at')::timestamptz FROM directory
               WHERE (org_id, kind, id) = (p.org_id, 'member', p.user_id)), '-infinity')
           ON CONFLICT DO NOTHING""",
        [work.key for work, _ in parcels],
        [work.caller.org_id for work, _ in parcels],
        [work.caller.user_id for work, _ in parcels],
        [parcel.model_dump_json() for _, parcel in parcels],
        [work.received_at for work, _ in parcels],
    )
