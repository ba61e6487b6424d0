"""The sample chat's answers, when a model is configured."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal
from uuid import uuid4

from pydantic import BaseModel, Field

from notewell.shared import directory, usage
from notewell.shared.caller import Caller
from notewell.shared.errors import Code, Refused
from notewell.shared.events.outbound import TokensUsed
from notewell.shared.fields import Text
from notewell.shared.models.masking import mask
from notewell.shared.models.tagger import Tagger
from notewell.shared.postgres import transaction
from notewell.shared.provider import ProviderConfig
from notewell.shared.runtime import Runtime

if TYPE_CHECKING:
    from openai import AsyncOpenAI
    from openai.types import CompletionUsage

_INSTRUCTIONS = (
    "You are a helpful assistant at work. Answer briefly, in plain text. A separate system saves memories after "
    "you reply and shows the person what it did, so never claim to have saved, changed or forgotten anything."
)


class Said(BaseModel):
    role: Literal["user", "assistant"]
    content: Text = Field(max_length=100_000)


@dataclass(frozen=True)
class Assistant:
    runtime: Runtime
    tagger: Tagger
    provider: ProviderConfig

    @cached_property
    def _client(self) -> "AsyncOpenAI":
        client = self.provider.client()
        self.runtime.stack.push_async_callback(client.close)
        return client

    async def answer(self, caller: Caller, context: str, chat: Sequence[Said]) -> str:
        if (model := self.provider.llm_model) is None:
            raise Refused(Code.CONFLICT, "No model is configured. Set NOTEWELL_LLM_MODEL to get answers.")
        if await usage.budget_is_spent(self.runtime.pool, await directory.situation(self.runtime.pool, caller)):
            raise Refused(Code.RATE_LIMITED, "This month's token budget is spent, so the model was not called.")
        from openai import APIStatusError, OpenAIError

        unmasked = [context, *(said.content for said in chat)]
        context, *texts = await self.runtime.inference.run(mask, self.tagger, unmasked)
        messages: list[Any] = [{"role": "system", "content": f"{_INSTRUCTIONS}\n\n{context}".strip()}]
        messages += [{"role": said.role, "content": text} for said, text in zip(chat, texts, strict=True)]
        try:
            async with asyncio.timeout(self.provider.llm_seconds):
                completion = await self._client.chat.completions.create(model=model, messages=messages)
        except APIStatusError as error:
            raise Refused(Code.UNAVAILABLE, f"The model provider answered with status {error.status_code}.") from None
        except (OpenAIError, TimeoutError):
            raise Refused(Code.UNAVAILABLE, "The model provider did not answer.") from None
        if completion.usage:
            await self._count(caller, completion.usage)
        if not completion.choices or not (text := completion.choices[0].message.content):
            raise Refused(Code.UNAVAILABLE, "The model gave an empty answer.")
        return text

    async def _count(self, caller: Caller, spent: "CompletionUsage") -> None:
        use = TokensUsed(
            id=uuid4(),
            org_id=caller.org_id,
            user_id=caller.user_id,
            workspace_id=None,
            cause="command",
            at=datetime.now(UTC),
            model_input_tokens=spent.prompt_tokens or 0,
            model_output_tokens=spent.completion_tokens or 0,
        )
        async with transaction(self.runtime.pool) as connection:
            await usage.record(connection, [use])
