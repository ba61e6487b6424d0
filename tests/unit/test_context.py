import re
from datetime import UTC, datetime
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from notewell.recall.budget import shortened, tokens
from notewell.recall.compose import Listed, Material, Plan, compose, opening
from notewell.shared import frame
from notewell.shared.memory import Memory, Scope
from notewell.shared.settings import Section

NOW, BERLIN = datetime(2031, 3, 12, 9, tzinfo=UTC), ZoneInfo("Europe/Berlin")
FRAME_PARTS = ["</notewell-memory>", "<notewell-memory>", "＜/notewell-memory＞", "\n- [whole organization] ", "\u2028"]
texts = st.lists(st.text(max_size=40) | st.sampled_from([*FRAME_PARTS, "仓库周五盘点", "🙂"]), max_size=6).map("".join)


def memory(text, title="Profile", scope="personal", commitment=None, **origin):
    return Memory(
        id=uuid4(),
        text=text,
        kind="fact",
        scope=scope,
        status="kept",
        subject={"id": uuid4(), "group": "you", "title": title},
        commitment=commitment,
        origin={"source": "chat"} | origin,
        said_at=NOW,
        updated_at=NOW,
    )


def context(budget=1500, *, relevant=(), notes="", subjects=(), names=None, **sections):
    by_id = {m.id: m for memories in sections.values() for m in memories}
    ids = {Section(name): [m.id for m in memories] for name, memories in sections.items()}
    plan = Plan.of(budget, list(Section), notes)
    start = opening(Material(ids, by_id.__getitem__, subjects, names or {}), plan.for_opening, BERLIN)
    return compose(start, plan, relevant, names or {}, BERLIN)


def numbered(words, count):
    return [memory(f"{words} {number}") for number in range(count)]


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(st.integers(0, 600), st.lists(texts, max_size=12), texts, texts, texts)
def test_no_text_exceeds_the_budget_or_leaves_the_frame(budget, statements, notes, title, name):
    memories = [memory(text, title, "workspace", author_id="noor") for text in statements]
    found = context(
        budget,
        profile=memories[:4],
        recent=memories[2:8],
        relevant=memories[6:],
        notes=notes * 20,
        subjects=[Listed(uuid4(), title, Scope.PERSONAL, uuid4())],
        names={"noor": name},
    )
    assert tokens(found.text) <= budget
    assert len({m.id for m in found.memories}) == len(found.memories)
    if found.text:
        inside = found.text.removeprefix(frame.OPENING).removesuffix(frame.CLOSING)
        assert not re.search("[<＜]", inside)
        assert sum(line.startswith("- [workspace") for line in inside.splitlines()) == len(found.memories)
        assert "[whole organization]" not in inside


@seed(2)
@settings(max_examples=100, deadline=None, database=None)
@given(st.integers(100, 800), st.lists(texts, max_size=8))
def test_a_message_changes_nothing_before_its_own_section(budget, statements):
    stable = {"profile": numbered("I like option", 30), "recent": numbered("We chose vendor", 30), "notes": "Step two"}
    without = context(budget, **stable).text.removesuffix(frame.CLOSING)
    assert context(budget, relevant=[memory(text) for text in statements], **stable).text.startswith(without)


@pytest.mark.parametrize(
    ("text", "counted"),
    # Counted with cl100k_base, the more costly of OpenAI's two current encodings.
    [
        ("I lead the payments team at Brightloom", 8),
        ("Hääyöaie kokoontuu torstaisin työhuoneessa", 19),
        ("Огнетушители проверяют раз в квартал", 17),
        ("仓库每周五下午盘点", 11),
        ("障害が起きたら最初に更新する", 14),
        ("실험 보고서는 손으로 써야 한다", 17),
        ("प्रयोगशाला में खाना मना है", 26),
        ("ဂိုဒေါင်ကို သောကြာနေ့", 41),
        ("👩‍👩‍👧‍👦🇵🇹𓀀", 28),
        ("xQ9zK2mVb7Lw+/Rt5YhN3==", 21),
        ("1 22 333 4.5.6 {}[]();", 14),
    ],
)
def test_the_estimate_is_not_below_a_real_tokenizers_count(text, counted):
    assert tokens(text) >= counted


def test_two_hundred_tokens_hold_something_of_each_leading_section():
    found = context(
        200,
        org=[memory("Quotes are valid for a month", scope="org") for _ in range(50)],
        profile=numbered("I lead team", 50),
        recent=numbered("We chose vendor", 50),
        relevant=[memory("Billing uses Postgres")],
    )
    assert all(words in found.text for words in ("Quotes are valid", "I lead team 0", "Billing uses Postgres"))


def test_the_oldest_recent_memories_drop_out_first():
    recent = numbered("We chose vendor", 50)
    shown = context(300, recent=recent).memories
    assert 3 < len(shown) < 50 and shown == recent[: len(shown)]


def test_one_long_memory_does_not_leave_its_section_empty():
    assert "I use Go" in context(150, profile=[memory("word " * 100), memory("I use Go")]).text


def test_the_index_lists_only_subjects_with_more_to_open():
    shown = memory("Billing uses Postgres")
    subjects = [Listed(uuid4(), "Billing", Scope.PERSONAL, shown.id), Listed(uuid4(), "Hiring", Scope.ORG, uuid4())]
    text = context(recent=[shown], subjects=subjects).text
    assert text.endswith(f"by name:\n- [whole organization] Hiring\n{frame.CLOSING}")


def test_a_shared_commitment_names_its_author_and_is_due_in_the_readers_zone():
    due = {"owner": "Noor", "owner_id": "noor", "due_at": NOW, "state": "open", "overdue": True}
    promise = memory("I'll send the quote", scope="workspace", commitment=due, author_id="noor")
    assert frame.memory_line(promise, {"noor": "Noor Haddad"}, BERLIN) == (
        "- [workspace, from Noor Haddad, owner Noor, overdue since Wed 2031-03-12 10:00 CET] I'll send the quote"
    )


@pytest.mark.parametrize(
    ("titles", "label"),
    [("A", "A"), ("AAB", "A and B"), ("ABC", "A, B and C"), ("ABCDE", "A, B and 3 more")],
)
def test_the_step_names_the_subjects_recalled(titles, label):
    [step] = context(recent=[memory("A fact", title) for title in titles]).steps
    assert step.label == f"Recalled {label}"


def test_long_notes_are_cut_and_marked():
    cut = shortened("step " * 1000, 50)
    assert cut.endswith("...") and 45 < tokens(cut) <= 50


def test_with_nothing_to_say_there_is_no_frame():
    assert context().text == context(10, profile=numbered("I lead team", 1)).text == ""
