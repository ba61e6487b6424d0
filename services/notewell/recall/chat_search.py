"""Finds turns in past chats, and reads a chat around one."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby

from asyncpg import Record

from notewell.recall import archive_store, rank
from notewell.recall.meaning import Sense
from notewell.recall.shelf import Shelf
from notewell.shared.audience import Shelves
from notewell.shared.errors import Code, Refused
from notewell.shared.memory import Step
from notewell.shared.postgres import Pool
from notewell.shared.recall_api import ChatHit, ChatRead, ChatResults, ChatSearch, PastChat, PastMessage

_MOST_PASSAGES_READ = 60
_LONGEST_LABEL = 60


async def find(
    pool: Pool, sense: Sense, shelf: Shelf, shelves: Shelves, search: ChatSearch, now: datetime
) -> ChatResults:
    steps = [Step(type="searched", label=f"Searched past chats: {' '.join(search.query[:_LONGEST_LABEL].split())}")]
    draft = rank.by_words(shelf, search.query, now)
    neighbours = await sense.nearest(shelves.shelves, max(rank.NEIGHBOURS, search.limit))
    ranked = rank.best(shelf, rank.with_meaning(shelf, draft, neighbours or []), search.limit)
    best = [(shelf.excerpt(position), score) for position, score in ranked]
    rows = {row["id"]: row for row in await archive_store.passages(pool, shelves, [i for ids, _ in best for i in ids])}
    hits = [_hit(found, score) for ids, score in best if (found := [rows[i] for i in ids if i in rows])]
    return ChatResults(results=hits, steps=steps, mode="keyword" if neighbours is None else "semantic")


def _hit(passages: Sequence[Record], score: float) -> ChatHit:
    _, chat_id, title, turn_id, _, said_at = passages[0]
    text = "\n\n".join(passage["text"].strip() for passage in passages)
    return ChatHit(chat_id=chat_id, chat_title=title, turn_id=turn_id, text=text, said_at=said_at, score=score)


async def read(pool: Pool, shelves: Shelves, org_id: str, request: ChatRead) -> PastChat:
    if not (rows := await archive_store.around(pool, shelves, org_id, request, _MOST_PASSAGES_READ)):
        raise Refused(Code.NOT_FOUND, "No such past chat or turn can be read from this chat.")
    messages = [
        PastMessage(
            turn_id=turn_id, role=role, speaker=speaker, said_at=said_at, text="".join(p["text"] for p in parts)
        )
        for (turn_id, role, speaker, said_at), parts in groupby(
            rows, lambda row: (row["turn_id"], row["role"], row["speaker"], row["said_at"])
        )
    ]
    steps = [Step(type="read", label="Read a past chat")]
    return PastChat(chat_id=request.chat_id, chat_title=rows[-1]["chat_title"], messages=messages, steps=steps)
