"""Person tokens: JWTs signed with the platform key, by us or the platform, or by its OIDC provider."""

import asyncio
import hashlib
import time
from datetime import UTC, datetime
from typing import Any

import jwt
from pydantic import BaseModel, Field, ValidationError

from notewell.shared.caller import Caller, Via
from notewell.shared.config import Config
from notewell.shared.errors import Code, Refused, Unavailable
from notewell.shared.events.inbound import Role, WorkspaceRole
from notewell.shared.fields import Id

_LONGEST_LIFE_SECONDS = 86_400
_CLOCK_SKEW_SECONDS = 30
_PUBLIC_KEY_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "ES256", "ES384", "EdDSA"]
_REMEMBERED = 10_000


class TokenRequest(BaseModel):
    org_id: Id
    user_id: Id
    role: Role | None = Field(None, description="Defaults to the person's role in the directory, else `member`.")
    permissions: list[Id] = Field([], max_length=20)
    workspaces: dict[Id, WorkspaceRole] = Field({}, max_length=200)


def _secret(platform_key: str) -> bytes:
    """HMAC pads a short key with zeros, so this changes no signature; it only spares the library's length warning."""
    return platform_key.encode().ljust(hashlib.sha256().digest_size, b"\0")


class Tokens:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._secrets = [_secret(key) for key in config.platform_keys]
        self._provider = jwt.PyJWKClient(config.jwks_url, timeout=5) if config.jwks_url else None
        self._verified: dict[str, tuple[Caller, float]] = {}

    def mint(self, request: TokenRequest) -> str:
        now = time.time()
        claims = request.model_dump(exclude_defaults=True, exclude={"user_id"})
        times = {"iat": now, "exp": int(now) + self._config.token_seconds}
        return jwt.encode(
            {"sub": request.user_id, "aud": self._config.token_audience} | claims | times, self._secrets[0]
        )

    async def verify(self, token: str) -> Caller:
        caller, expires = self._verified.get(token, (None, 0.0))
        if caller is None or expires < time.time():
            caller, expires = await self._verify_afresh(token)
            if len(self._verified) >= _REMEMBERED:
                self._verified.clear()
            self._verified[token] = caller, expires
        return caller

    async def _verify_afresh(self, token: str) -> tuple[Caller, float]:
        try:
            claims = await self._claims(token)
            granted = TokenRequest.model_validate(claims | {"user_id": claims["sub"]})
            issued_at, expires = datetime.fromtimestamp(float(claims["iat"]), UTC), float(claims["exp"])
        except jwt.PyJWKClientConnectionError as error:
            raise Unavailable("the identity provider") from error
        except jwt.ExpiredSignatureError:
            raise Refused(Code.UNAUTHENTICATED, "This token has expired.") from None
        except jwt.MissingRequiredClaimError as error:
            raise Refused(Code.UNAUTHENTICATED, f"This token lacks the {error.claim} claim.") from None
        except ValidationError as error:
            claim = str(error.errors()[0]["loc"][0]).replace("user_id", "sub")
            raise Refused(Code.UNAUTHENTICATED, f"This token's {claim} claim is not valid.") from None
        except (jwt.InvalidAudienceError, jwt.InvalidIssuerError):
            raise Refused(Code.UNAUTHENTICATED, "This token's aud or iss claim is not the configured one.") from None
        except (jwt.PyJWTError, TypeError, ValueError, OverflowError):
            raise Refused(Code.UNAUTHENTICATED, "These credentials are not valid.") from None
        if expires - issued_at.timestamp() > _LONGEST_LIFE_SECONDS:
            raise Refused(Code.UNAUTHENTICATED, "A token may last a day at most.")
        return Caller(
            via=Via.PERSON, issued_at=issued_at, expires_at=datetime.fromtimestamp(expires, UTC), **dict(granted)
        ), expires

    async def _claims(self, token: str) -> dict[str, Any]:
        checks: dict[str, Any] = {
            "audience": self._config.token_audience,
            "leeway": _CLOCK_SKEW_SECONDS,
            "options": {"require": ["exp", "iat", "sub", "aud", "org_id"]},
        }
        if self._provider and jwt.get_unverified_header(token).get("alg") != "HS256":
            key = await asyncio.to_thread(self._provider.get_signing_key_from_jwt, token)
            return jwt.decode(token, key, _PUBLIC_KEY_ALGORITHMS, issuer=self._config.token_issuer, **checks)
        for secret in self._secrets:
            try:
                return jwt.decode(token, secret, ["HS256"], **checks)
            except jwt.InvalidSignatureError:
                continue
        raise jwt.InvalidSignatureError
