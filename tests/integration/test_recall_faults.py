"""Recall on a real Postgres, with a model and a vector store that can be made to fail."""

import asyncio
from contextlib import asynccontextmanager
from types import SimpleNamespace
from uuid import uuid4

import numpy as np
import pytest

from notewell.recall import meaning
from notewell.recall.cache import Cache
from notewell.recall.handlers import Reads
from notewell.recall.library import Library
from notewell.recall.spending import Spending
from notewell.shared.audience import Shelves, shelf_of
from notewell.shared.caller import Caller
from notewell.shared.errors import Code, Refused, Unavailable
from notewell.shared.postgres import open_pool
from notewell.shared.recall_api import ChatSearch, ContextRequest, MemorySearch
from notewell.shared.settings import Section
from notewell.shared.text.passages import packed_keys

CHAT = {"id": "now", "visibility": "private"}


class FaultyIndex:
    def __init__(self):
        self.fault, self.store = None, self
        build = SimpleNamespace(
            entry=SimpleNamespace(id=uuid4(), model=SimpleNamespace(scale=1, is_a_providers=False, is_tuned=True))
        )
        self.builds = SimpleNamespace(active=build, in_use=[build])

    async def may_embed_for(self, _org_id):
        return True

    async def embed(self, texts):
        if self.fault == "model down":
            raise Unavailable("the model")
        if self.fault == "model hangs":
            await asyncio.Event().wait()
        return np.eye(len(texts), 64, dtype=np.float32), [1] * len(texts)

    async def embed_query(self, text, *, at_once):
        [vector], [tokens] = await self.embed([text])
        return vector, tokens

    async def nearest(self, _searches, _limit):
        if self.fault == "store down":
            raise Unavailable("the store")
        return [[]]


@asynccontextmanager
async def reads_on(platform, index, seconds=30):
    async with open_pool(platform.deployment.database_url) as pool:
        library = Library(pool, Cache(2**20, 60))
        yield Reads(pool, meaning.Meaning(index, 0.2), library, Cache(2**20, 60), Spending(pool), seconds)


def sam_at(platform):
    return Caller(via="assistant", org_id=platform.org, user_id="sam")


@pytest.mark.parametrize("fault", ["model down", "model hangs", "store down"])
async def test_reads_go_on_by_words_say_so_and_recover(local, fault, monkeypatch):
    monkeypatch.setattr(meaning, "_REST_SECONDS", 0)
    local.configure(context_sections=[Section.RELEVANT])
    for text in ("仓库周五盘点", "倉庫の棚卸しは金曜日です", "Billing runs on Postgres"):
        local.person().add(text)
    local.chat().say("仓库什么时候盘点？")
    index, sam = FaultyIndex(), sam_at(local)
    async with reads_on(local, index) as reads:
        index.fault = fault
        for query, wanted in (("盘点", ["仓库周五盘点"]), ("棚卸し", ["倉庫の棚卸しは金曜日です"]), ("volcano", [])):
            found = await reads.search_memories(sam, MemorySearch(query=query, chat=CHAT))
            assert ([hit.memory.text for hit in found.results], found.mode) == (wanted, "keyword")
        context = await reads.context(sam, ContextRequest(chat=CHAT, message="Which database is billing on?"))
        assert ("Postgres" in context.text, context.mode) == (True, "keyword")
        past = await reads.search_chats(sam, ChatSearch(query="盘点", chat=CHAT))
        assert (len(past.results), past.mode) == (1, "keyword")
        index.fault = None
        assert (await reads.search_memories(sam, MemorySearch(query="billing", chat=CHAT))).mode == "semantic"


async def test_a_read_gives_up_at_its_deadline(local):
    async with reads_on(local, FaultyIndex(), seconds=0.2) as reads, reads.pool.acquire() as other, other.transaction():
        await other.execute("LOCK TABLE notes")
        with pytest.raises(Refused) as refusal:
            await reads.context(sam_at(local), ContextRequest(chat=CHAT))
    assert refusal.value.code is Code.UNAVAILABLE


async def test_erased_text_leaves_the_caches_without_another_read(local):
    local.chat().say("Remember that our build server is called Zorblat")
    async with open_pool(local.deployment.database_url) as pool:
        shelves, openings = Cache(2**20, 60), Cache(2**20, 60)
        reads = Reads(pool, meaning.Meaning(FaultyIndex(), 1), Library(pool, shelves), openings, Spending(pool), 30)
        assert "Zorblat" in (await reads.context(sam_at(local), ContextRequest(chat=CHAT))).text
        await reads.search_chats(sam_at(local), ChatSearch(query="server", chat=CHAT))
        for is_erased in (False, True):
            if is_erased:
                local.person()("POST", "/v1/me/erase")
            for cache in (shelves, openings):
                await cache.sweep(pool)
                assert bool(cache._held) is not is_erased


async def test_a_passage_that_commits_behind_a_later_one_is_not_missed(local):
    shelf = shelf_of(local.org, "sam", None)
    insert = """INSERT INTO passages (id, seq, org_id, user_id, shelf, chat_id, turn_id, role, text, terms, said_at,
                                      received_at) OVERRIDING SYSTEM VALUE
                VALUES (gen_random_uuid(), $1, $2, 'sam', $3, 'c', 't', 'user', 'hello', $4, now(), now())"""
    async with open_pool(local.deployment.database_url) as pool:
        library = Library(pool, Cache(2**20, 60))
        for size, seq in enumerate((20, 30, 10), 1):
            await pool.execute(insert, seq, local.org, shelf, packed_keys("hello"))
            assert (await library.current(Shelves((shelf,), "sam"))).size == size
        await pool.execute("DELETE FROM passages WHERE shelf = $1", shelf)
