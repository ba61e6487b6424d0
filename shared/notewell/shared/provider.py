"""The optional model provider: any server that speaks OpenAI's API."""

from typing import TYPE_CHECKING

from pydantic import Field, SecretStr

from notewell.shared.config import FromEnvironment
from notewell.shared.errors import SetupError

if TYPE_CHECKING:
    from openai import AsyncOpenAI

# The client retries 408, 409, 429 and 5xx by itself, with backoff, and honours Retry-After.
_RETRIES = 2


class ProviderConfig(FromEnvironment):
    # No provider is called unless a model is named, whatever keys are in the environment.
    llm_model: str | None = None
    llm_base_url: str | None = None
    llm_api_key: SecretStr | None = None
    # For a whole turn, retries included.
    llm_seconds: float = Field(30, gt=0, le=600)
    llm_concurrency: int = Field(16, gt=0)

    def client(self) -> "AsyncOpenAI":
        from openai import AsyncOpenAI, OpenAIError

        # OPENAI_API_KEY is a fallback only for the client's own address: it must not go to a server named here.
        key = self.llm_api_key.get_secret_value() if self.llm_api_key else "none" if self.llm_base_url else None
        try:
            return AsyncOpenAI(base_url=self.llm_base_url, api_key=key, timeout=self.llm_seconds, max_retries=_RETRIES)
        except OpenAIError:
            raise SetupError("A model provider needs NOTEWELL_LLM_API_KEY or NOTEWELL_LLM_BASE_URL.") from None
