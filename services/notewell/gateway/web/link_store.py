"""Keeps a token for the moment between making a sign-in link and opening it."""

import hashlib
from datetime import timedelta

from cryptography.fernet import Fernet

from notewell.shared import retention
from notewell.shared.postgres import Pool

LIFE = timedelta(minutes=2)


def _digest(code: str) -> bytes:
    return hashlib.sha256(code.encode()).digest()


async def deposit(pool: Pool, org_id: str, user_id: str, token: str) -> str:
    """Gives the code, without which the stored row is of no use."""
    await retention.prune(pool, [("page_links", "created_at", LIFE)])
    code = Fernet.generate_key().decode()
    await pool.execute(
        "INSERT INTO page_links (digest, org_id, user_id, sealed_token) VALUES ($1, $2, $3, $4)",
        *(_digest(code), org_id, user_id, Fernet(code).encrypt(token.encode())),
    )
    return code


async def withdraw(pool: Pool, code: str) -> str | None:
    sealed = await pool.fetchval(
        "DELETE FROM page_links WHERE digest = $1 AND created_at > now() - $2::interval RETURNING sealed_token",
        *(_digest(code), LIFE),
    )
    return Fernet(code).decrypt(sealed).decode() if sealed else None
