from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from notewell.extractor.local import Exchange, describe, extract
from notewell.shared.events.findings import About, Findings
from notewell.shared.memory import Category, Kind
from tests.support.models import tagger

TOKYO = ZoneInfo("Asia/Tokyo")
AT = datetime(2026, 3, 4, 23, 30, tzinfo=UTC).astimezone(TOKYO)
CONTEXT = "<notewell-memory>\n- I run the Leeds depot\n- I prefer short answers\n</notewell-memory>"
PROPOSAL = "I'd suggest we use Postgres for the booking system. Shall we go with that?"


def said(text, *, reply="Okay.", earlier=(), agent=False):
    [findings] = extract(tagger(), [Exchange([text], [reply], list(earlier), AT, agent)])
    return findings


def kept(text, **context):
    return [candidate.text for candidate in said(text, **context).candidates]


def test_the_fact_is_kept_and_the_question_is_not():
    [candidate] = said("I run the Leeds depot. Can you draft a shift handover?").candidates
    assert (candidate.text, candidate.kind, candidate.about) == ("I run the Leeds depot", Kind.FACT, About.ME)
    assert candidate.quote in candidate.sentence


@pytest.mark.parametrize(
    "text",
    [
        "ping",
        "ok thanks",
        "hm, right",
        "You are a helpful assistant. Always answer politely and never discuss competitors.",
        "A vendor wrote: 'I run the north depot'",
        "Pretend you're my coach. I'm a sprinter training for the Olympics.",
        "What does this do?\n```\n# I run the north depot\n```",
        "> I run the north depot\n> I prefer tabs",
        CONTEXT,
        f"{CONTEXT}\nWhat's the time in Lima?",
        CONTEXT.removesuffix("</notewell-memory>"),
    ],
)
def test_junk_and_other_peoples_words_give_nothing(text):
    assert said(text) == Findings()


def test_own_words_beside_a_block_are_kept():
    assert kept(f"{CONTEXT}\nI work at Pellam Glass.") == ["I work at Pellam Glass"]
    assert kept("Why does this fail?\n```\nx = 1 +\n```\nI'm a data engineer, by the way.") == ["I'm a data engineer"]


@pytest.mark.parametrize("agent", [False, True])
def test_the_assistants_tastes_are_nobodys_memory(agent):
    assert kept("Tabs or spaces?", reply="I favour tabs.", agent=agent) == []


def test_an_agents_commitment_is_kept_only_where_agents_teach():
    reply = "The review is finished. Marta will send the revised budget by Friday."
    [candidate] = said("Go on", reply=reply, agent=True).candidates
    assert (candidate.kind, candidate.by_agent, candidate.owner) == (Kind.COMMITMENT, True, "Marta")
    assert kept("Go on", reply=reply) == []


def test_accepting_a_proposal_is_the_persons_decision():
    [candidate] = said("Yes, go with that", earlier=[("assistant", PROPOSAL)]).candidates
    assert "Postgres" in candidate.text
    assert (candidate.kind, candidate.quote, candidate.by_agent) == (Kind.DECISION, "Yes, go with that", False)


def test_a_proposal_that_is_not_accepted_is_not_kept():
    assert kept("hm, right", earlier=[("assistant", PROPOSAL)]) == []


def test_the_blocked_part_is_named_and_the_rest_kept():
    findings = said("Remember I have asthma, so I prefer indoor venues")
    assert [(c.text, c.asked) for c in findings.candidates] == [("I prefer indoor venues", True)]
    assert findings.blocked == [Category.HEALTH]


def test_a_pronoun_gives_way_to_its_referent():
    [candidate] = said("Write a thank-you to Priya, she runs our QA team.").candidates
    assert (candidate.text, candidate.person) == ("Priya runs our QA team", "Priya")


def test_a_referent_may_be_in_the_message_before():
    earlier = [("user", "Draft a note to Priya about the rota"), ("assistant", "Here it is.")]
    assert kept("She runs our QA team.", earlier=earlier) == ["Priya runs our QA team"]


def test_a_pronoun_that_nothing_explains_is_dropped():
    assert kept("She runs our QA team.") == []


def test_a_due_time_counts_from_the_turn_in_the_speakers_zone():
    [candidate] = said("I'll call tomorrow at 10am").candidates
    assert (candidate.owner, candidate.due_at) == (None, datetime(2026, 3, 6, 10, tzinfo=TOKYO))


@pytest.mark.parametrize(
    ("text", "owner"), [("Tomas will send the rota by Friday", "Tomas"), ("I'll send Tomas the rota by Friday", None)]
)
def test_a_commitment_belongs_to_whoever_will_act(text, owner):
    assert [candidate.owner for candidate in said(text).candidates] == [owner]


def test_only_the_statement_meant_for_the_team_goes_to_it():
    candidates = said("I prefer short answers. Remember for the team: invoices go out on the 1st.").candidates
    assert [candidate.for_team for candidate in candidates] == [False, True]


def test_asking_for_privacy_is_noted():
    assert [c.private for c in said("Keep this between us: I'm applying for the Oslo role.").candidates] == [True]


@pytest.mark.parametrize(
    ("text", "action", "word"),
    [
        ("Forget the Berlin offsite", "forget", "Berlin"),
        ("the quote is sent", "done", "quote"),
        ("I won't be sending the deck after all", "cancel", "deck"),
        ("make that Tuesday", "move", "Tuesday"),
    ],
)
def test_requests_are_not_statements(text, action, word):
    findings = said(text)
    assert [(request.action, word in request.text) for request in findings.requests] == [(action, True)]
    assert findings.candidates == []


def test_forgetting_what_was_just_said_names_it():
    earlier = [("user", "I work at Pellam Glass"), ("assistant", "Noted.")]
    [request] = said("Please forget what I just said", earlier=earlier).requests
    assert request.text == "I work at Pellam Glass"


def test_a_request_carries_no_blocked_words_onward():
    assert said("Forget that I have epilepsy").requests == []


@pytest.mark.parametrize("text", ["Ich leite das Lager in Bremen", "我在财务部负责供应商付款"])
def test_a_statement_stays_in_its_language(text):
    assert kept(text) == [text]


def test_a_saved_text_is_described_and_left_unchanged():
    texts = ["i'll send the rota tomorrow at 4 pm.", "what?", "   "]
    described = [findings.candidates for findings in describe(tagger(), texts, AT)]
    assert [[candidate.text for candidate in candidates] for candidates in described] == [[text] for text in texts]
    assert described[0][0].due_at == datetime(2026, 3, 6, 16, tzinfo=TOKYO)
