"""Gathers the tokens that searches spend, so that no read waits for a write."""

import asyncio
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from uuid import uuid4

from notewell.shared import usage
from notewell.shared.caller import Caller
from notewell.shared.events.inbound import Chat
from notewell.shared.events.outbound import TokensUsed
from notewell.shared.postgres import PASSING_FAULTS, Pool, transaction


class Spending:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._tokens: Counter[tuple[str, str | None, str | None]] = Counter()

    def add(self, caller: Caller, chat: Chat | None, tokens: int) -> None:
        if tokens:
            self._tokens[caller.org_id, caller.user_id, chat.workspace_id if chat else None] += tokens

    async def flush(self) -> None:
        """What cannot be recorded stays for the next flush."""
        if not (taken := self._tokens.copy()):
            return
        now = datetime.now(UTC)
        uses = [
            TokensUsed(
                id=uuid4(), org_id=org, user_id=user, workspace_id=workspace, cause="search", at=now, embedding_tokens=n
            )
            for (org, user, workspace), n in taken.items()
        ]
        async with transaction(self._pool) as connection:
            await usage.record(connection, uses)
        self._tokens -= taken

    async def close(self) -> None:
        with suppress(*PASSING_FAULTS):
            async with asyncio.timeout(2):
                await self.flush()
