"""Ids that derive from their cause, so that doing a thing twice lands on the first."""

from hashlib import blake2b
from urllib.parse import quote
from uuid import UUID

import orjson


def derived(*parts: str | int | UUID | None) -> UUID:
    # orjson knows UUID, but not asyncpg's subclass of it.
    return UUID(bytes=blake2b(orjson.dumps(parts, default=str), digest_size=16).digest(), version=5)


def turn_key(org_id: str, turn_id: str) -> UUID:
    return derived("turn", org_id, turn_id)


def lane(org_id: str, user_id: str | None) -> str:
    """The bus key that keeps one person's records in order."""
    return f"{quote(org_id, safe='')}/{user_id or ''}"
