"""A turn becomes a memory and the next chat gets it back, on both buses."""

import json
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.machine import wait_until
from tests.support.topics import events_on, produce, published

TURNS = "notewell.chat-turns.v1"


def receipt_of(platform, turn_id):
    def finished():
        response = platform.assistant("sam").request("GET", f"/v1/turns/{turn_id}")
        return response.is_success and response.json()["outcome"] != "pending"

    wait_until(finished, f"the receipt of {turn_id}", 60)
    return platform.assistant("sam")("GET", f"/v1/turns/{turn_id}")


def test_a_fact_is_saved_announced_and_recalled_without_its_question(platform):
    receipt = platform.chat().say("I run the Leeds depot. Can you draft a shift handover?")
    assert (receipt["outcome"], [step["label"] for step in receipt["steps"]]) == (
        "changed",
        ["Saved to memory: Profile"],
    )

    [event] = events_on(platform, "notewell.memory-changed.v1")
    assert (event["label"], event["turn_id"]) == ("Saved to memory: Profile", receipt["turn_id"])
    assert event["audience"] == {"scope": "personal", "user_id": "sam", "workspace_id": None}
    assert "Leeds" not in json.dumps(event)
    with platform.person().events() as stream:
        assert next(stream)[1:] == ("memory-changed", event)

    context = platform.chat().context()["text"]
    assert "I run the Leeds depot" in context
    assert "handover" not in context


def test_a_turn_from_a_plain_producer_is_learned(platform):
    turn = platform.chat().turn("I run the Leeds depot.")
    produce(platform, TURNS, [turn])
    assert receipt_of(platform, turn["id"])["steps"][0]["label"] == "Saved to memory: Profile"


def test_only_the_preference_is_kept_and_the_blocked_word_goes_no_further(platform):
    receipt = platform.chat().say("Remember I have asthma, so I prefer indoor venues")
    assert receipt["blocked"] == ["health"]
    memories = platform.person().memories()
    assert [memory["text"] for memory in memories] == ["I prefer indoor venues"]
    assert "asthma" not in json.dumps([memories, receipt]) + platform.deployment.logs()
    assert not any(b"asthma" in value for value in published(platform, "notewell.cleared.v1"))


def test_a_secret_reaches_no_table(platform):
    platform.chat().say("staging is Postgres, password is fake-pw-123", reply="Got it: password is fake-pw-123")
    wait_until(lambda: platform.tables_holding("fake-pw-123") == [], "the turn to leave the bus")
    assert "fake-pw-123" not in platform.deployment.logs()


def test_a_promise_becomes_a_commitment_due_in_the_speakers_zone(platform):
    tokyo = {"id": "sam", "timezone": "Asia/Tokyo"}
    platform.chat().say("I'll call the landlord tomorrow at 10am", user=tokyo, at="2026-03-04T23:30:00Z")
    [memory] = platform.person().memories()
    assert (memory["kind"], memory["commitment"]["due_at"]) == ("commitment", "2026-03-06T01:00:00Z")


def test_without_wait_a_turn_is_accepted_and_then_gets_its_receipt(platform):
    turn = platform.chat().turn("What is the capital of Peru?", id="D1:3/a")
    assert platform.status("POST", "/v1/turns", turn) == 202
    receipt = receipt_of(platform, turn["id"])
    assert (receipt["outcome"], receipt["reason"]) == ("nothing", "nothing_durable")
    assert platform.person("noor").status("GET", "/v1/turns/D1:3/a") == 404


def test_sending_a_turn_again_changes_nothing(platform):
    turn = platform.chat().turn("I run the Leeds depot.")
    first = platform.publish(turn)
    assert platform.publish(turn) == first
    assert platform.publish_all([turn, turn]) == [first, first]
    assert [len(memory["evidence"]) for memory in platform.person().memories()] == [1]


def test_one_sentence_from_ten_workers_and_by_hand_is_one_memory(platform):
    turns = [platform.chat().turn("I run the Leeds depot.") for _ in range(10)]
    with ThreadPoolExecutor(11) as workers:
        by_hand = workers.submit(platform.person().add, "I run the Leeds depot")
        list(workers.map(platform.publish, turns))
    assert [memory["id"] for memory in platform.person().memories()] == [by_hand.result()["id"]]


def test_one_persons_turns_take_effect_in_order_inside_a_batch(platform):
    chat = platform.chat()
    said = ["My manager is Imogen Vale.", "Please forget who my manager is.", "My manager is Imogen Vale."]
    receipts = platform.publish_all([chat.turn(text) for text in said])
    assert [receipt["steps"][0]["type"] for receipt in receipts] == ["saved", "removed", "saved"]
    assert platform.person().texts() == ["My manager is Imogen Vale"]


def test_many_peoples_new_values_replace_their_own_old_ones_whether_stored_or_in_the_same_batch(platform):
    chats = [platform.chat(f"person-{number}") for number in range(30)]
    platform.publish_all([chat.turn("I prefer short answers.") for chat in chats[::2]])
    # With no word in common, only its vector leads from the new value to the old.
    said = [(chats[1::2], "I prefer short answers."), (chats, "Ich bevorzuge jetzt lange Antworten.")]
    platform.publish_all([chat.turn(text) for some, text in said for chat in some])
    assert {tuple(platform.person(chat.user).texts()) for chat in chats} == {("Ich bevorzuge jetzt lange Antworten",)}


@pytest.mark.parametrize("chat", [{"visibility": "shared"}, {"visibility": "public"}, {"surface": "playground"}])
def test_personal_memory_stays_out_of_other_chats(platform, chat):
    platform.chat().say("I run the Leeds depot.")
    other = platform.chat(**chat)
    assert other.say("I lead the payments team.")["outcome"] == "skipped"
    assert other.context()["memories"] == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"chat": {"id": "c"}}, "chat.visibility"),
        ({"user": {"id": "sam", "timezone": "Mars/Olympus"}}, "unknown time zone"),
        ({"messages": []}, "messages"),
        ({"id": "a\x00b"}, "id"),
        ({"at": "2031-03-12T10:00:00"}, "timezone"),
        ({"messages": [{"role": "user", "content": "zyx " * 100_001}]}, "the limit is 400,000"),
    ],
)
def test_a_bad_turn_is_refused_with_its_cause(local, change, cause):
    response = local.request("POST", "/v1/turns", local.chat().turn("zyx") | change)
    assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
    assert cause in response.json()["detail"]
    assert "zyx" not in response.text


@pytest.mark.parametrize("body", [b'{"id": ', b"\xff\xfe\x00", b"[" * 100_000])
def test_a_body_that_is_not_json_is_refused(local, body):
    response = local.request("POST", "/v1/turns", content=body)
    assert (response.status_code, response.json()["code"]) == (422, "invalid")


def test_a_nul_and_half_an_emoji_are_cleaned(platform):
    body = json.dumps(platform.chat().turn("I run the Leeds\x00 depot. \ud83d")).encode()
    assert platform.request("POST", "/v1/turns?wait=true", content=body).json()["outcome"] == "changed"
    assert platform.person().texts() == ["I run the Leeds depot"]


def test_bad_records_become_dead_letters_and_harm_no_turn_around_them(platform):
    chat, before = platform.chat(), platform.sql("SELECT count(*) FROM dead_letters")[0][0]
    bad_zone = chat.turn("zyxwv", user={"id": "sam", "timezone": "Mars/Olympus"})
    bad = [b'{"zyxwv', b"", b"[1]", chat.turn("zyxwv") | {"chat": {}}, bad_zone, chat.turn("zyxwv " * 100_000)]
    last = chat.turn("I prefer short answers.")
    produce(platform, TURNS, [chat.turn("I run the Leeds depot."), *bad, last])

    assert receipt_of(platform, last["id"])["outcome"] == "changed"
    assert len(platform.person().texts()) == 2
    failed = receipt_of(platform, bad_zone["id"])
    assert (failed["outcome"], "unknown time zone" in failed["reason"]) == ("failed", True)
    wait_until(lambda: platform.sql("SELECT count(*) FROM dead_letters")[0][0] == before + len(bad), "dead letters", 30)
    letters = published(platform, "notewell.dead-letters.v1")
    assert set(json.loads(letters[-1])) == {"topic", "partition", "offset", "service", "cause"}
    assert "zyxwv" not in b"".join(letters).decode() + platform.deployment.logs()


def test_a_failed_turn_that_is_sent_again_is_stored_once(platform):
    turn = platform.chat().turn("I run the Leeds depot.")
    produce(platform, TURNS, [turn | {"chat": {}}])
    assert receipt_of(platform, turn["id"])["outcome"] == "failed"
    assert platform.publish(turn)["outcome"] == "changed"
    assert len(platform.person().texts()) == 1


def test_metrics_count_turns(local):
    local.chat().say("What is the capital of Peru?")
    assert 'notewell_turns_total{outcome="nothing"}' in local("GET", "/metrics")


def test_one_trace_id_runs_from_the_turn_to_its_event(platform):
    trace_id = secrets.token_hex(16)
    headers = {"traceparent": f"00-{trace_id}-00f067aa0ba902b7-01"}
    platform.request("POST", "/v1/turns?wait=true", platform.chat().turn("I run the Leeds depot."), headers)
    events_on(platform, "notewell.memory-changed.v1")
    assert any(trace_id in trace for trace in published(platform, "notewell.memory-changed.v1", traces=True))
