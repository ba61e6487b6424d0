from datetime import UTC, datetime

import pytest

from notewell.extractor.grounding import grounded
from notewell.extractor.prompt import Proposal, Question
from notewell.shared.events.findings import Candidate


def kept(message, quote, text, *, local=(), earlier=(), **fields):
    at = datetime(2026, 3, 4, 23, 30, tzinfo=UTC)
    question = Question(message=message, earlier=list(earlier), at=at, zone="Asia/Tokyo")
    return grounded([Proposal(**{"quote": quote, "text": text, "kind": "fact"} | fields)], question, local)


@pytest.mark.parametrize("quote", ["Pat owns a kayak", "hm, right", ""])
def test_an_invented_memory_is_discarded(quote):
    assert kept("hm, right", quote, "Pat owns a kayak") == []


@pytest.mark.parametrize("text", ["I run the big Leeds depot for Amazon", "I run the Leeds depot with 40"])
def test_an_added_name_or_number_is_discarded(text):
    assert kept("I run the big Leeds depot", "I run the big Leeds depot", text) == []


def test_the_assistants_words_are_not_evidence():
    assert kept("ok", "I favour tabs", "I favour tabs", earlier=[("assistant", "I favour tabs")]) == []


def test_a_translation_gives_way_to_the_speakers_own_words():
    german = "Ich leite den Einkauf in Bremen"
    local = [Candidate(text=german, kind="fact", quote=german)]
    assert [c.text for c in kept(german, german, "I lead purchasing in Bremen", local=local)] == [german]


def test_a_pronoun_may_be_resolved_from_earlier():
    earlier = [("user", "Write to Priya")]
    [candidate] = kept("she runs the QA team", "she runs the QA team", "Priya runs the QA team", earlier=earlier)
    assert candidate.text == "Priya runs the QA team"


def test_a_due_time_is_worked_out_in_code_from_the_speakers_words():
    said = "I'll call tomorrow at 10am"
    [candidate] = kept(said, said, said, kind="commitment", due="2030-01-01")
    assert candidate.due_at.isoformat() == "2026-03-06T10:00:00+09:00"


def test_the_model_alone_cannot_make_something_shareable_or_drop_what_was_asked_for():
    asked = Candidate(text="I sit in Oslo", kind="fact", quote="I sit in Oslo", asked=True)
    found = kept(
        "Remember I sit in Oslo. I want a new job", "I want a new job", "I want a new job", about="work", local=[asked]
    )
    assert [(c.text, c.about) for c in found] == [("I want a new job", "life"), ("I sit in Oslo", "life")]
