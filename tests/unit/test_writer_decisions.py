"""The writer's pure decisions: repeat, replace or add; which subject; which memory a request names."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from notewell.shared.events.findings import Candidate
from notewell.shared.memory import Group, Scope
from notewell.shared.text.hashing import fingerprint, term_keys
from notewell.shared.text.words import terms
from notewell.writer import naming, titles
from notewell.writer.stored import Stored
from notewell.writer.supersede import Compared, comparable, relate

SPACE, NOON = uuid4(), datetime(2031, 3, 12, 12, tzinfo=UTC)


def memory(text="Standup is at 9", **fields):
    blank = dict.fromkeys(("workspace_id", "project_id", "chats")) | {"reviewable": False, "by_agent": False}
    usual = {
        "scope": "personal",
        "kind": "fact",
        "about": "work",
        "status": "kept",
        "source": "chat",
        "narrowed_to": "",
    }
    ids = {
        "id": uuid4(),
        "subject_id": uuid4(),
        "org_id": "acme",
        "owner_id": "sam",
        "author_id": "sam",
        "space": SPACE,
    }
    words = {
        "text": text,
        "fingerprint": fingerprint(SPACE, text),
        "terms": term_keys(SPACE, terms(text)),
        "own_title": "",
    }
    return Stored(**blank | usual | ids | words | {"said_at": NOON, "last_said_at": NOON} | fields)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(["kept", "waiting", "dropped", "retracted"]), st.floats(0, 1), st.integers(-2, 2)),
        max_size=4,
    ),
    st.booleans(),
)
def test_only_a_kept_and_older_value_is_ever_replaced_and_never_by_an_agent(neighbours, by_agent):
    compared = [
        Compared(memory(status=status, last_said_at=NOON + timedelta(days=days)), 1 - replaces, replaces)
        for status, replaces, days in neighbours
    ]
    relation = relate(memory(by_agent=by_agent), compared)
    replaced = relation.others if relation.kind == "replaces" else ()
    assert all(old.status == "kept" and old.last_said_at <= NOON and not by_agent for old in replaced)


def test_adding_by_hand_takes_a_surer_verdict_and_overrules_a_retraction():
    likely, retracted = [Compared(memory(), 0.8, 0)], [Compared(memory(status="retracted"), 1, 0)]
    assert [relate(memory(), given).kind for given in (likely, retracted)] == ["repeats", "refused"]
    assert [relate(memory(source="hand"), given).kind for given in (likely, retracted)] == ["adds", "adds"]


def test_the_same_promise_with_a_new_time_replaces_it_but_moments_apart_is_the_same():
    old = memory(kind="commitment", state="open", due_at=NOON)
    later = [replace(old, due_at=NOON + delay) for delay in (timedelta(seconds=20), timedelta(days=1))]
    assert [relate(new, [Compared(old, 1, 0)]).kind for new in later] == ["repeats", "replaces"]


def test_in_a_workspace_one_members_i_is_not_anothers():
    sam = memory("I lead payments", scope="workspace", about="me")
    assert not comparable(replace(sam, author_id="noor"), sam)
    assert comparable(replace(sam, author_id="noor", about="work"), replace(sam, about="work"))


def test_two_projects_keep_their_own_values():
    assert not comparable(memory(project_id="a"), memory(project_id="b"))


@pytest.mark.parametrize(
    ("fields", "title"),
    [
        ({"about": "me", "area": "Leeds depot"}, ("you", "Profile")),
        ({"about": "me", "kind": "rule"}, ("you", "Preferences")),
        ({"about": "work", "person": "Priya", "area": "Atlas"}, ("people", "Priya")),
        ({"about": "work", "person": "Priya", "area": "Atlas", "kind": "commitment"}, ("areas", "Atlas")),
        ({"about": "work", "topic": "invoices"}, ("topics", "Invoices")),
    ],
)
def test_a_statement_suggests_its_subject(fields, title):
    found = titles.proposed(Candidate(**{"text": "Priya runs Atlas", "kind": "fact"} | fields), Scope.PERSONAL, None)
    assert (found.group, found.text) == title


def test_a_first_name_joins_the_one_person_who_has_it():
    shah, rao = (titles.Existing(uuid4(), "people", "", frozenset({1, surname})) for surname in (2, 3))
    priya = (titles.Title(Group.PEOPLE, "Priya", from_words=True), frozenset({1}), frozenset({1, 9}))
    assert (titles.joined(*priya, [shah]), titles.joined(*priya, [shah, rao])) == (shah, None)


def test_a_request_that_fits_two_memories_names_neither():
    design, budget = memory("The design review is on Monday"), memory("The budget review is on Friday")
    assert naming.the_one("the review", [design, budget], [0.99, 0.6]) is None
    assert naming.the_one("the budget review", [design, budget], [0.9, 0.9]) is budget
    assert naming.the_one("my parking space", [design, budget], [0.1, 0.2]) is None


@pytest.mark.parametrize(
    ("first", "second", "source", "expected"),
    [
        ("Bay 3 holds paint", "Bay 8 holds paint", "chat", False),
        ("QX-7731 is a login fault", "QX-7713 is a login fault", "chat", False),
        ("The printer fault is QX-7731", "The printer fault is QX-7713", "hand", False),
        ("Bay 3 holds paint", "Bay 3 holds timber", "chat", True),
        ("Standup is at 9 on Mondays", "Standup is at 10 on Mondays", "hand", True),
        ("About 12 people work here", "About 14 people work here", "chat", True),
    ],
)
def test_statements_about_differently_numbered_things_are_never_compared(first, second, source, expected):
    assert comparable(memory(second, source=source), memory(first)) == expected


def test_a_different_number_is_never_a_repeat():
    assert relate(memory("Standup is at 10"), [Compared(memory("Standup is at 9"), 0.9, 0.1)]).kind == "adds"


@pytest.mark.parametrize(
    ("stored", "later", "expected"),
    [
        ("I agree with the plan", "I disagree with the plan", "replaces"),
        ("Bill me before delivery", "Bill me after delivery", "replaces"),
        ("I prefer a short answer", "I prefer a short answers", "repeats"),
        ("Sam can drive a forklift", "I can drive a forklift", "repeats"),
        ("I work at Northwind as a buyer", "I'm a buyer at Northwind", "repeats"),
        ("我住在成都", "我家在成都", "repeats"),
    ],
)
def test_of_two_statements_that_differ_in_one_word_the_newer_stands(stored, later, expected):
    assert relate(memory(later), [Compared(memory(stored), 0.95, 0.04)]).kind == expected


def test_a_verdict_on_unrelated_words_neither_merges_nor_lightly_replaces():
    old, new = memory("I lead the payments team"), memory("I live in Berlin")
    assert relate(new, [Compared(old, 0.99, 0, closeness=0.65)]).kind == "adds"
    assert relate(new, [Compared(old, 0, 0.8, closeness=0.65)]).kind == "adds"
    assert relate(replace(new, source="hand"), [Compared(old, 1, 0)]).kind == "adds"


def test_naming_a_memory_in_wholly_other_words_takes_a_surer_verdict():
    office = memory("I work in the Porto office")
    assert [naming.the_one("where I sit", [office], [chance]) for chance in (0.7, 0.95)] == [None, office]


@pytest.mark.parametrize(
    ("request_", "is_named"),
    [("the note on code", True), ("the Python bit", True), ("I mentioned Python", True), ("the entry code", False)],
)
def test_words_for_the_memory_itself_are_no_part_of_what_is_named(request_, is_named):
    assert bool(naming.the_one(request_, [memory("I code in Python")], [0.1])) is is_named


def test_a_forget_that_names_one_firm_is_not_about_another():
    coffee = memory("We buy our coffee from Halvorsen")
    asked = ("that we buy coffee from Brenlow", "the coffee from Halvorsen", "where we buy coffee")
    assert [naming.lacks_a_name(request, coffee) for request in asked] == [True, False, False]
