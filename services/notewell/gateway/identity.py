"""Finds out who is calling, before the body is read."""

import hmac
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import TypeAdapter

from notewell.gateway import org_keys
from notewell.gateway.tokens import Tokens
from notewell.shared.caller import Caller, Via
from notewell.shared.errors import Code, Refused
from notewell.shared.fields import Id
from notewell.shared.postgres import Pool

_ID = TypeAdapter[str](Id)


@dataclass(frozen=True)
class Identity:
    is_platform: bool
    # For the platform, whom its Notewell-Org and Notewell-User headers name.
    caller: Caller | None


def _id_in(headers: Mapping[bytes, bytes], name: str) -> str | None:
    value = headers.get(name.lower().encode())
    try:
        return _ID.validate_python(value.decode()) if value else None
    except ValueError:
        raise Refused(Code.INVALID, f"{name} must be an id of at most 200 characters, in UTF-8.") from None


@dataclass(frozen=True)
class Authenticator:
    platform_keys: list[str]
    tokens: Tokens
    pool: Pool

    async def identify(self, headers: Mapping[bytes, bytes]) -> Identity:
        scheme, _, credentials = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() != b"bearer" or not (credentials := credentials.strip()):
            raise Refused(Code.UNAUTHENTICATED, "Send the header 'Authorization: Bearer <key or token>'.")
        if any(hmac.compare_digest(credentials, key.encode()) for key in self.platform_keys):
            org_id, user_id = _id_in(headers, "Notewell-Org"), _id_in(headers, "Notewell-User")
            return Identity(True, Caller(via=Via.ASSISTANT, org_id=org_id, user_id=user_id) if org_id else None)
        presented = credentials.decode("latin-1")
        if not presented.startswith(org_keys.PREFIX):
            return Identity(False, await self.tokens.verify(presented))
        if caller := await org_keys.caller_for(self.pool, presented):
            return Identity(False, caller)
        raise Refused(Code.UNAUTHENTICATED, "These credentials are not valid.")
