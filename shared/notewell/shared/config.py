"""The operator's settings, from NOTEWELL_* environment variables."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from notewell.shared.errors import SetupError


class FromEnvironment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="NOTEWELL_", env_ignore_empty=True, hide_input_in_errors=True)

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            faults = (f"NOTEWELL_{'_'.join(map(str, e['loc'])).upper()}: {e['msg']}" for e in error.errors())
            raise SetupError("; ".join(faults)) from None


class Config(FromEnvironment):
    """What every service shares. A setting that only one part reads is declared beside that part."""

    # Comma-separated. The first signs tokens and all are accepted, so a key can be rotated without downtime.
    platform_key: SecretStr = SecretStr("")
    jwks_url: str | None = None
    token_issuer: str | None = None
    token_audience: str = "notewell"
    token_seconds: int = Field(3600, gt=0, le=86_400)

    database_url: SecretStr = SecretStr("")
    database_connections: int = Field(10, ge=4)
    kafka_brokers: str = ""
    kafka_partitions: int = Field(12, gt=0)
    kafka_replicas: int | None = Field(None, gt=0)  # three, or as many as there are brokers
    # How long a killed replica keeps its partitions.
    kafka_session_seconds: int = Field(10, gt=0)
    topic_prefix: str = ""
    qdrant_url: str = ""
    qdrant_api_key: SecretStr | None = None
    recall_url: str = ""

    cache_dir: Path = Path.home() / ".cache" / "notewell"
    embedding_model: str | None = None
    tagger_base: str | None = None
    inference_threads: int = Field(2, gt=0)

    read_seconds: float = Field(4, gt=0)
    recall_cache_megabytes: int = Field(256, gt=0)
    wait_seconds: float = Field(120, gt=0)
    quiet_chat_seconds: float = Field(600, gt=0)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @property
    def platform_keys(self) -> list[str]:
        return [key for part in self.platform_key.get_secret_value().split(",") if (key := part.strip())]
