"""Ids that derive from their cause, so that doing a thing twice lands on the first."""

from hashlib import blake2b
from uuid import UUID

import orjson


def derived(*parts: str | int | UUID | None) -> UUID:
    return UUID(bytes=blake2b(orjson.dumps(parts), digest_size=16).digest(), version=5)


def turn_key(org_id: str, turn_id: str) -> UUID:
    return derived("turn", org_id, turn_id)


def lane(org_id: str, user_id: str | None) -> str:
    """The bus key that keeps one person's records in order."""
    return f"{org_id}/{user_id or ''}"
