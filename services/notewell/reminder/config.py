"""Where reminders and events are sent. Only the operator sets an address: no member or admin can."""

from base64 import b64decode
from typing import Literal

from pydantic import Field, HttpUrl, SecretStr, field_validator

from notewell.shared.config import FromEnvironment
from notewell.shared.errors import SetupError
from notewell.shared.events.topics import DEAD_LETTERS, MEMORY_CHANGED, NOTIFICATIONS, USAGE

_SHORTEST_SECRET = 24
_HOW_TO_MAKE_ONE = "try `echo whsec_$(openssl rand -base64 32)`"


class DeliveryConfig(FromEnvironment):
    webhook_notifications_url: HttpUrl | None = None
    webhook_memory_changed_url: HttpUrl | None = None
    webhook_usage_url: HttpUrl | None = None
    webhook_dead_letters_url: HttpUrl | None = None
    # Comma-separated. Each one signs, so a secret can be rotated without downtime.
    webhook_secret: SecretStr = SecretStr("")

    smtp_host: str | None = None
    smtp_port: int | None = Field(None, gt=0, lt=65_536)
    smtp_security: Literal["starttls", "tls", "none"] = "starttls"
    smtp_username: str | None = None
    smtp_password: SecretStr | None = None
    smtp_from: str | None = None

    delivery_attempts: int = Field(12, gt=0, le=100)
    delivery_retry_seconds: float = Field(5, gt=0)
    delivery_timeout_seconds: float = Field(15, gt=0, le=600)

    @field_validator("webhook_secret")
    @classmethod
    def _strong_enough(cls, secrets: SecretStr) -> SecretStr:
        if any(len(key) < _SHORTEST_SECRET for key in _keys_in(secrets)):
            raise ValueError(f"a secret needs {_SHORTEST_SECRET} bytes or more; {_HOW_TO_MAKE_ONE}")
        return secrets

    @property
    def webhook_keys(self) -> list[bytes]:
        return _keys_in(self.webhook_secret)

    @property
    def webhooks(self) -> dict[str, str]:
        """Addresses by topic."""
        urls = {
            NOTIFICATIONS.name: self.webhook_notifications_url,
            MEMORY_CHANGED.name: self.webhook_memory_changed_url,
            USAGE.name: self.webhook_usage_url,
            DEAD_LETTERS.name: self.webhook_dead_letters_url,
        }
        return {topic: str(url) for topic, url in urls.items() if url}

    def check(self) -> None:
        if self.webhooks and not self.webhook_keys:
            raise SetupError(f"Webhooks are always signed, so they need NOTEWELL_WEBHOOK_SECRET: {_HOW_TO_MAKE_ONE}.")
        if self.smtp_host and "@" not in (self.smtp_from or ""):
            raise SetupError("NOTEWELL_SMTP_HOST needs NOTEWELL_SMTP_FROM, the address that reminders come from.")


def _keys_in(secrets: SecretStr) -> list[bytes]:
    given = filter(None, map(str.strip, secrets.get_secret_value().split(",")))
    try:
        return [b64decode(secret.removeprefix("whsec_"), validate=True) for secret in given]
    except ValueError:
        raise ValueError(f"a secret is whsec_ and then base64; {_HOW_TO_MAKE_ONE}") from None
