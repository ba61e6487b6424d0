import random
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from notewell.recall import rank
from notewell.recall.cache import Cache, Held, added_since
from notewell.recall.probe import Probe
from notewell.recall.relevance import SEARCH_BAR, Candidate, Judge
from notewell.recall.shelf import Columns, Shelf
from notewell.shared.text.passages import LONGEST_PASSAGE, cut, gist, keys_of, packed_keys

NOW = datetime(2031, 3, 12, 9, tzinfo=UTC)
FILLER = [f"Some talk about topic{number} and nothing else" for number in range(30)]


def said(text, chat=None, days_ago=30, speaker=None, turn=None):
    at = int((NOW - timedelta(days_ago)).timestamp())
    return 0, uuid4().bytes, chat or text, turn or str(uuid4()), speaker, at, text.endswith("?"), packed_keys(text)


def found(rows, query, neighbours=(), limit=10):
    """For each hit, the numbers of the rows that are shown for it."""
    rows = [*rows, *map(said, FILLER)]
    shelf, ids = Shelf(Columns.of(rows)), [UUID(bytes=row[1]) for row in rows]
    draft = rank.with_meaning(shelf, rank.by_words(shelf, query, NOW), [(ids[n], cosine) for n, cosine in neighbours])
    return [[ids.index(i) for i in shelf.excerpt(position)] for position, _ in rank.best(shelf, draft, limit)]


def test_an_answer_is_found_through_its_question():
    rows = [said("Which venue did you book for the offsite?", "c"), said("The old mill by the lake", "c")]
    assert [1] in found(rows, "offsite venue", [(0, 0.8), (5, 0.5)])[:2]


def test_what_led_up_to_a_matching_turn_is_found_too():
    rows = [said("We took the old mill", "c"), said("A fine venue for an offsite", "c")]
    assert found(rows, "offsite venue", [(1, 0.8), (5, 0.5)])[:2] == [[1], [0]]


def test_a_word_in_one_chat_does_not_count_for_the_next_chat():
    assert found([said("The offsite venue"), said("The old mill")], "offsite venue") == [[0]]


@pytest.mark.parametrize(("query", "first"), [("pricing last week", 1), ("pricing in January", 0), ("上周 pricing", 1)])
def test_a_period_in_the_query_picks_among_like_turns(query, first):
    rows = [said("We went over pricing", f"chat-{days}", days) for days in (55, 7, 0)]
    assert found(rows, query)[0] == [first]


def test_a_period_alone_finds_what_was_said_in_it():
    assert found([said("We went over pricing", days_ago=1)], "what did we discuss yesterday") == [[0]]


def test_a_named_speaker_comes_before_those_who_only_say_the_name():
    rows = [said("Noor, I bought a kayak", speaker="Sam"), said("I bought a bicycle", speaker="Noor Haddad")]
    assert found(rows, "What did Noor buy?")[0] == [1]


def test_a_long_turn_is_one_hit_that_shows_its_question_and_the_matching_part():
    turn = [
        said(text, "c", turn="t") for text in ("How do I deploy?", *["Run the deploy"] * 60, "The deploy flag is zebra")
    ]
    assert found([*turn, said("deploy")], "deploy zebra", limit=2) == [[0, 61], [62]]


def test_a_nominee_that_is_not_on_the_shelf_is_ignored():
    shelf = Shelf(Columns.of([said("hello")]))
    draft = rank.with_meaning(shelf, rank.by_words(shelf, "volcano", NOW), [(uuid4(), 0.9)])
    assert rank.best(shelf, draft, 10) == []


@pytest.mark.parametrize("rows", [[], [said("the")]])
def test_a_shelf_without_words_finds_nothing(rows):
    shelf = Shelf(Columns.of(rows))
    assert rank.best(shelf, rank.with_meaning(shelf, rank.by_words(shelf, "pricing today", NOW), []), 10) == []


@pytest.mark.parametrize("step", [1, 70, 600])
def test_a_shelf_that_grew_holds_what_one_built_whole_does(step):
    chance, words = random.Random(step), [*(f"word{number}" for number in range(400)), "yesterday"]
    rows = [said(" ".join(chance.choices(words, k=4)), f"chat{chance.randrange(9)}") for _ in range(400 + 9 * step)]
    grown, whole = Shelf(Columns.of(rows[:400])), Shelf(Columns.of(rows))
    for start in range(400, len(rows), step):
        grown = Shelf(grown.columns.followed_by(Columns.of(rows[start : start + step])), grown)

    def held(shelf):
        positions = [positions.tolist() for positions, _ in shelf.postings(keys_of(" ".join(words)))]
        return positions, shelf.news.tolist(), shelf.tells_when.tolist()

    assert held(grown) == held(whole)


@seed(3)
@settings(max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from(["word ", "A sentence. ", "\n\n", "盘点。", "x" * 900]), max_size=400).map("".join))
def test_passages_are_short_and_lose_nothing(text):
    passages = cut(text)
    assert all(len(passage) <= LONGEST_PASSAGE for passage in passages)
    assert "".join("".join(passages).split()) == "".join(text.split())


def test_a_long_reply_is_embedded_from_its_longest_words_and_a_question_whole():
    text = " ".join(f"it is on at w{number}" for number in range(45)) + " photosynthesis"
    assert gist("user", text) == text
    assert gist("assistant", text).endswith("photosynthesis") and len(gist("assistant", text)) <= 200


def chosen(query, closeness, *, by_words=False):
    probe = Probe.of(query)
    judge = Judge(probe, None if by_words else sorted(closeness.values(), reverse=True))
    candidates = [Candidate.of(probe, text, close) for text, close in closeness.items()]
    return [[*closeness][position] for position, _ in judge.chosen(candidates, SEARCH_BAR)]


def test_a_code_outranks_a_closer_memory_with_another_code():
    assert chosen("status of QX-7731", {"QX-7713 is open": 0.9, "QX-7731 was a login bug": 0.3})[0].startswith(
        "QX-7731"
    )


def test_what_is_far_behind_the_best_is_cut():
    assert chosen("when do we ship", {"Releases are on Fridays": 0.6, "I like tea": 0.05}) == [
        "Releases are on Fridays"
    ]


@pytest.mark.parametrize(
    ("query", "finds"),
    [("billing database", True), ("盘点", True), ("Priya", True), ("Priya's birthday", False), ("volcano", False)],
)
def test_words_alone_find_and_abstain(query, finds):
    assert bool(chosen(query, {"Priya moved billing to Postgres": 0, "仓库周五盘点": 0}, by_words=True)) is finds


@pytest.mark.parametrize(
    ("query", "codes"),
    [
        ("QX-7731?", {"qx-7731"}),
        ("error E1047", {"e1047"}),
        ("order 48213", {"48213"}),
        ("3am on the 2nd, 2031", set()),
    ],
)
def test_codes_are_told_from_times_and_small_numbers(query, codes):
    assert Probe.of(query).codes == codes


def test_a_cache_gives_up_what_was_used_longest_ago():
    cache = Cache(most_bytes=25, idle_seconds=60)
    for key in "ab":
        cache.keep(key, Held(key, {}, 10))
    cache.get("a")
    cache.keep("c", Held("c", {}, 10))
    assert [key for key in "abc" if cache.get(key)] == ["a", "c"]


def test_only_growth_within_an_edition_counts_as_added():
    shelf, edition = uuid4(), uuid4()
    assert added_since({shelf: (edition, 2)}, {shelf: (edition, 5)}) == 3
    assert added_since({shelf: (edition, 2)}, {shelf: (uuid4(), 5)}) is None
    assert added_since({shelf: None}, {shelf: (edition, 1)}) is None
