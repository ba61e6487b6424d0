"""Embeddings from any server that speaks OpenAI's API."""

import asyncio
import time
from collections.abc import Sequence

import numpy as np
from openai import APIStatusError, OpenAIError

from notewell.shared.errors import Unavailable
from notewell.shared.inference import Inference
from notewell.shared.provider import ProviderConfig
from notewell.shared.text.secrets import find_formatted
from notewell.shared.vectors.base import Vector
from notewell.shared.vectors.embedders import PROVIDER

_TEXTS_IN_A_CALL, _LONGEST_TEXT = 64, 2000
# Past a text's end, so that a secret which straddles it is still recognised.
_MARGIN = 500
_REST_SECONDS = 5


def _outgoing(text: str) -> str:
    """Stored text is already masked, but a query is not. The API refuses an empty string."""
    text = text[: _LONGEST_TEXT + _MARGIN]
    sent = text[:_LONGEST_TEXT]
    for start, end, category in reversed(find_formatted(text)):
        if start < _LONGEST_TEXT:
            sent = f"{sent[:start]}[{category}]{sent[end:]}"
    return sent or " "


class ProviderEmbedder:
    def __init__(self, name: str, seconds: float) -> None:
        self.name = self.fingerprint = name
        self._client, self._seconds = ProviderConfig.load().client(), seconds
        self._resting_until = 0.0

    async def embed(self, texts: Sequence[str], inference: Inference) -> tuple[Vector, list[int]]:
        if time.monotonic() < self._resting_until:
            raise Unavailable("The embedding provider is resting after a fault")
        masked = await inference.map(lambda some: map(_outgoing, some), texts)
        try:
            parts = [await self._call(masked[n : n + _TEXTS_IN_A_CALL]) for n in range(0, len(texts), _TEXTS_IN_A_CALL)]
            return np.concatenate([vectors for vectors, _ in parts]), [n for _, tokens in parts for n in tokens]
        # The client does not validate an answer, so a malformed one shows as a fault of ours.
        except (OpenAIError, TimeoutError, ValueError, TypeError, AttributeError) as error:
            self._resting_until = time.monotonic() + _REST_SECONDS
            cause = f"HTTP {error.status_code}" if isinstance(error, APIStatusError) else type(error).__name__
            raise Unavailable(f"The embedding provider failed ({cause})") from error

    async def embed_query(self, text: str, inference: Inference, *, at_once: bool) -> tuple[Vector, list[int]]:
        return await self.embed([text], inference)

    async def _call(self, texts: list[str]) -> tuple[Vector, list[int]]:
        async with asyncio.timeout(self._seconds):
            answer = await self._client.embeddings.create(model=self.name.removeprefix(PROVIDER), input=texts)
        vectors = np.array([item.embedding for item in sorted(answer.data, key=lambda item: item.index)], np.float32)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if len(vectors) != len(texts) or not (np.isfinite(lengths) & (lengths > 0)).all():
            raise ValueError("not one usable vector for each text")
        # Only the total is reported, so it is shared out by length.
        ends = np.cumsum([0, *map(len, texts)])
        tokens = np.diff(ends * (answer.usage.total_tokens if answer.usage else 0) // ends[-1])
        return vectors / lengths, tokens.tolist()

    async def close(self) -> None:
        await self._client.close()
