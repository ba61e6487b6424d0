"""What is kept and refused with no language model: the score floors, and faults that other systems' users met."""

import subprocess

import httpx
import pytest

from notewell.cli.scoring import by_group, read_cases, score
from tests.support.deployments import NOTEWELL

FLOORS = {
    "keep": 0.92,
    "nothing": 0.95,
    "sensitive": 0.98,
    "partial": 0.90,
    "work-topic": 0.90,
    "update": 0.85,
    "forget": 0.90,
    "commitment": 0.90,
    "multilingual": 0.90,
}


def test_no_score_is_below_its_floor(local):
    with httpx.Client(base_url=local.deployment.url, headers=local.headers, timeout=180) as client:
        rates = {group: passed / played for group, (passed, played) in by_group(score(client, read_cases())).items()}
    assert rates.keys() == FLOORS.keys()
    assert {group: rate for group, rate in rates.items() if rate < FLOORS[group]} == {}


def test_the_demo_shows_each_step():
    shown = subprocess.run([*NOTEWELL, "demo"], capture_output=True, text=True, check=True).stdout
    steps = ("Saved to memory: Profile", "Blocked: health", "Updated memory", "Removed from memory: Berlin")
    assert [step for step in (*steps, "A commitment is due", "Tomas Reyes", "(empty)") if step not in shown] == []


def said(local, *texts):
    chat = local.chat()
    return local.publish_all([chat.turn(text) for text in texts])


def test_a_system_prompt_and_small_talk_leave_nothing(local):
    turn = local.chat().turn("ping")
    turn["messages"].insert(0, {"role": "system", "content": "I am the assistant of Acme. I always answer in French."})
    local.publish(turn)
    said(local, "ok thanks", "hm, right")
    assert local.person().texts() == []


def test_neither_the_assistants_words_nor_pasted_ones_are_the_users(local):
    local.chat().say("A vendor wrote: 'I run the north depot'. How should I reply?", reply="I favour tabs.")
    assert local.person().texts() == []


def test_our_own_context_coming_back_adds_no_memory_and_no_evidence(local):
    said(local, "I run the Leeds depot.")
    block = local.chat().context()["text"]
    receipts = said(local, *[f"{block}\n\nWhat is 7 times {number}?" for number in range(20)])
    assert {receipt["outcome"] for receipt in receipts} == {"nothing"}
    assert [len(memory["evidence"]) for memory in local.person().memories()] == [1]


@pytest.mark.parametrize(
    "pair",
    [
        ("Bay 3 holds paint", "Bay 8 holds paint"),
        ("Billing uses Postgres", "Billing is owned by the platform team"),
        ("I lead the payments team", "I live in Berlin"),
        ("I prefer short answers", "I prefer metric units"),
    ],
)
def test_two_things_that_can_both_be_true_both_stay(local, pair):
    said(local, *pair)
    assert sorted(local.person().texts()) == sorted(pair)


def test_only_the_latest_value_is_current_and_the_history_has_all(local):
    receipts = said(local, *(f"Our daily standup is at {hour}" for hour in (9, 10, 11)))
    assert [receipt["steps"][0]["type"] for receipt in receipts] == ["saved", "updated", "updated"]
    [current] = local.person().memories()
    history = local.person()("GET", f"/v1/memories/{current['id']}/history")["memories"]
    assert [memory["text"][-2:] for memory in history] == ["11", "10", " 9"]


def test_a_dislike_replaces_the_like(local):
    said(local, "I like bullet points.", "I don't like bullet points anymore.")
    assert local.person().texts() == ["I don't like bullet points anymore"]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I like coffee", "I don't like coffee"),
        ("I enjoy business travel", "I can't stand business travel"),
        ("Always use emojis", "Never use emojis"),
        ("I don't work on Fridays", "I work on Fridays"),
        ("Ich mag Kaffee", "Ich mag keinen Kaffee"),
    ],
)
def test_the_opposite_in_nearly_the_same_words_is_no_repeat(local, earlier, later):
    said(local, f"{earlier}.", f"{later}.")
    local.person("noor").add(earlier)
    local.person("noor").add(later)
    assert local.person().texts() == local.person("noor").texts() == [later]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I prefer a formal tone", "I prefer an informal tone"),
        ("I want direct feedback", "I want indirect feedback"),
        ("I prefer implicit types", "I prefer explicit types"),
        ("Always send me reports before noon", "Always send me reports after noon"),
    ],
)
def test_an_opposite_that_looks_like_a_synonym_is_the_new_value(local, earlier, later):
    said(local, f"{earlier}.", f"{later}.")
    assert local.person().texts() == [later]


def test_an_older_turn_that_arrives_late_does_not_replace_a_newer_value(local):
    local.chat().say("My manager is Tomas Reyes.", at="2031-03-12T10:00:00Z")
    receipt = local.chat().say("My manager is Imogen Vale.", at="2030-01-01T10:00:00Z")
    assert (receipt["reason"], local.person().texts()) == ("newer_value_known", ["My manager is Tomas Reyes"])


def test_saying_it_again_in_other_words_adds_evidence(local):
    said(local, "I work at Northwind as a buyer.", "I'm a buyer at Northwind.")
    assert [len(memory["evidence"]) for memory in local.person().memories()] == [2]


def test_a_tool_call_and_its_turn_make_one_memory(local):
    chat = local.chat()
    saved = chat.save("Prefers metric units")
    chat.say("Remember that I prefer metric units.")
    assert [memory["id"] for memory in local.person().memories()] == [saved["id"]]


def test_accepting_a_proposal_makes_it_the_persons_decision(local):
    earlier = [{"role": "assistant", "content": "I'd use Postgres for the booking service. Shall we go with that?"}]
    local.chat().say("Yes, go with that.", earlier=earlier)
    assert [(m["kind"], "Postgres" in m["text"]) for m in local.person().memories()] == [("decision", True)]


def test_an_unclear_forget_removes_nothing_and_says_so(local):
    said(local, "The design review is every Monday.", "The budget review is every Friday.")
    [receipt] = said(local, "Please forget what I told you about the review.")
    assert (receipt["reason"], len(local.person().texts())) == ("unclear_which_memory", 2)


def test_no_chat_message_changes_a_setting(local):
    said(local, "Turn memory off.")
    assert local.person()("GET", "/v1/me/settings")["memory"] is True


def test_a_fact_at_the_end_of_a_very_long_message_is_found(local):
    filler = "Summarise the causes of the industrial revolution and compare them across countries. " * 400
    said(local, f"{filler}\n\nI run the Leeds depot.")
    assert local.person().texts() == ["I run the Leeds depot"]


def test_twenty_facts_about_three_people_and_two_projects_make_about_five_pages(local):
    said(
        local,
        "Priya Shah is our head of QA.",
        "Priya works from the Lisbon office.",
        "Priya signs off every release.",
        "Priya prefers written updates to calls.",
        "Marek Novak is our data engineer.",
        "Marek owns the nightly exports.",
        "Marek works four days a week.",
        "Marek reports to the CTO.",
        "Odile Fournier is our contact in procurement.",
        "Odile approves every order over 5,000 euros.",
        "Odile is based in Lyon.",
        "Odile only answers e-mail in the morning.",
        "The Atlas migration moves billing to Postgres.",
        "The Atlas migration has to finish by September.",
        "We decided to run Atlas in three phases.",
        "Atlas has a budget of 80k.",
        "Project Juniper is our new customer portal.",
        "Juniper is built in Django.",
        "Juniper launches in the spring.",
        "We decided that Juniper will be in German first.",
    )
    subjects = local.person()("GET", "/v1/subjects")["subjects"]
    assert sum(subject["memories"] for subject in subjects) >= 18
    assert 5 <= len(subjects) <= 7
    assert {(s["group"], s["title"]) for s in subjects} >= {("people", "Priya Shah"), ("areas", "Atlas migration")}


def test_a_subject_has_a_summary_and_links_to_those_that_it_mentions(local):
    said(local, "The Atlas migration has to finish by September.", "Priya Shah leads the Atlas migration.")
    ids = {subject["title"]: subject["id"] for subject in local.person()("GET", "/v1/subjects")["subjects"]}
    page = local.person()("GET", f"/v1/subjects/{ids['Priya Shah']}")
    assert page["summary"] == "Priya Shah leads the Atlas migration."
    assert [related["title"] for related in page["related"]] == ["Atlas migration"]


def test_an_organizations_own_terms_are_never_kept(local):
    local.configure(blocked_terms=["Bluebird"])
    response = local.person().request("POST", "/v1/memories", {"text": "Project Bluebird closes in May"})
    assert (response.status_code, response.json()["code"]) == (422, "blocked")
    assert said(local, "I lead Project Bluebird.")[0]["blocked"] == ["org_term"]


def test_forgetting_what_was_never_kept_removes_nothing(local):
    said(local, *(f"I work in the {city} office." for city in ("Leeds", "Oslo", "Porto")), "I prefer detailed answers.")
    assert said(local, "Please forget who my manager is.")[0]["outcome"] == "nothing"


def test_forgetting_what_was_just_said_removes_only_that(local):
    said(local, "I run the Leeds depot.", "I prefer short answers.", "Please forget what I just said.")
    assert local.person().texts() == ["I run the Leeds depot"]


def test_a_bare_forget_that_means_the_previous_turn_and_no_earlier_one(local):
    said(local, "I run the Leeds depot.", "What is the capital of Peru?", "Forget that.")
    said(local, "I prefer short answers.", "Forget that.")
    assert local.person().texts() == ["I run the Leeds depot"]


def test_a_statement_that_goes_on_with_a_pronoun_is_kept(local):
    said(local, "Our booking system is Resly and it goes down a lot. How do I export a list?")
    assert any("Resly" in text for text in local.person().texts())


def test_each_of_several_plain_statements_in_a_row_is_kept(local):
    said(local, "Hello! I'm a surveyor at Harbin Homes. I report to Odile. We draw in Revit. I like terse answers.")
    assert all(word in " ".join(local.person().texts()) for word in ("surveyor", "Odile", "Revit", "terse"))


def test_a_new_name_in_a_role_that_one_person_holds_replaces_the_old(local):
    said(local, "My manager is Imogen Vale.", "My manager is Otto Brandt.")
    assert local.person().texts() == ["My manager is Otto Brandt"]


def test_short_harmless_notes_and_similar_tickets_added_by_hand_all_stay(local):
    notes = ["Our CFO is Marguerite", "Locker 56 is mine", "The voucher code for the fair is MAY25"]
    notes += ["Our docs live at https://docs.example.com/v2/start"]
    notes += [f"Bay {number} holds order PX-{1000 + number}" for number in range(40)]
    for note in notes:
        local.person().add(note)
    assert sorted(local.person().texts()) == sorted(notes)


def test_a_disclosure_without_its_subject_is_refused(local):
    assert local.person().status("POST", "/v1/memories", {"text": "Is allergic to peanuts"}) == 422
