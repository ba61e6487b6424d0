"""Asks the configured language model. Whatever goes wrong, the local extractor's findings stand and it is counted."""

import asyncio
from typing import Any

import openai
import structlog

from notewell.extractor.grounding import grounded
from notewell.extractor.prompt import INSTRUCTIONS, LONGEST_MESSAGE, Proposal, Question, answer_schema, proposals_in
from notewell.shared import metrics
from notewell.shared.events.findings import Findings
from notewell.shared.memory import Usage
from notewell.shared.provider import ProviderConfig

_ATTEMPTS = 2
# From the most exact that a server may support to the least.
_FORMATS: tuple[Any, ...] = (
    {"type": "json_schema", "json_schema": {"name": "memories", "strict": True, "schema": answer_schema()}},
    {"type": "json_object"},
    openai.omit,
)
log = structlog.get_logger()


class _NoAnswer(Exception):
    """Its argument is the metric's label."""


class LanguageModel:
    def __init__(self, config: ProviderConfig) -> None:
        assert config.llm_model is not None
        self.config, self._model, self._client = config, config.llm_model, config.client()
        self._format = 0

    async def close(self) -> None:
        await self._client.close()

    async def improve(self, local: Findings, question: Question) -> tuple[Findings, Usage]:
        usage = Usage()
        try:
            if len(question.message) > LONGEST_MESSAGE:
                raise _NoAnswer("too_long")
            async with asyncio.timeout(self.config.llm_seconds):
                proposals = await self._ask(question, usage)
        except (_NoAnswer, TimeoutError, openai.OpenAIError, ValueError) as error:
            outcome = _outcome_of(error)
            metrics.MODEL_CALLS.labels(outcome).inc()
            log.warning("model_fallback", outcome=outcome, status=getattr(error, "status_code", None))
            return local, usage
        metrics.MODEL_CALLS.labels("answered").inc()
        return local.model_copy(update={"candidates": grounded(proposals, question, local.candidates)}), usage

    async def _ask(self, question: Question, usage: Usage) -> list[Proposal]:
        for _ in range(_ATTEMPTS):
            completion = await self._complete(question)
            if spent := getattr(completion, "usage", None):
                usage.model_input_tokens += spent.prompt_tokens or 0
                usage.model_output_tokens += spent.completion_tokens or 0
            for choice in (getattr(completion, "choices", None) or [])[:1]:
                if getattr(choice.message, "refusal", None) or choice.finish_reason == "content_filter":
                    raise _NoAnswer("refused")
                if choice.finish_reason == "length":
                    raise _NoAnswer("truncated")
                if (proposals := proposals_in(str(getattr(choice.message, "content", "")))) is not None:
                    return proposals
        raise _NoAnswer("unreadable")

    async def _complete(self, question: Question) -> object:
        """Steps down to a format that the server takes, and remembers it once one has worked."""
        for number in range(self._format, len(_FORMATS)):
            try:
                completion = await self._client.chat.completions.create(
                    model=self._model,
                    messages=[
                        {"role": "system", "content": INSTRUCTIONS},
                        {"role": "user", "content": question.as_data()},
                    ],
                    response_format=_FORMATS[number],
                )
            except (openai.BadRequestError, openai.UnprocessableEntityError):
                continue
            self._format = number
            return completion
        raise _NoAnswer("rejected")


def _outcome_of(error: Exception) -> str:
    if isinstance(error, _NoAnswer):
        return str(error)
    if isinstance(error, TimeoutError | openai.APITimeoutError):
        return "timeout"
    return "rate_limited" if isinstance(error, openai.RateLimitError) else "error"
