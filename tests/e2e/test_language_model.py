"""Extraction with a language model configured, against a scripted server."""

import json
import re
import threading

import pytest

from tests.support import deployments
from tests.support.machine import wait_until
from tests.support.platform import platform_on
from tests.support.scripted_model import Reply, proposing, scripted_model

SAID = "I run the Leeds depot. Can you draft a shift handover?"
REWORDED = "I run the depot in Leeds"
ANSWER = proposing("I run the Leeds depot", REWORDED)


@pytest.fixture(scope="module")
def model():
    with scripted_model() as server:
        yield server


@pytest.fixture(scope="module")
def deployment(model, tmp_path_factory):
    settings = {"llm_model": "scripted", "llm_base_url": model.url, "llm_seconds": 120}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", "meant-for-another-server")
        with deployments.embedded(tmp_path_factory.mktemp("model"), **settings) as running:
            yield running


@pytest.fixture
def platform(deployment, model):
    model.script()
    with platform_on(deployment) as platform:
        yield platform


def counted(platform, outcome):
    found = re.search(rf'notewell_model_turns_total{{outcome="{outcome}"}} (\S+)', platform("GET", "/metrics"))
    return float(found[1]) if found else 0


def test_the_models_wording_is_kept_after_one_structured_call(platform, model):
    model.script(Reply(ANSWER))
    turn = platform.chat().turn(SAID)
    receipt = platform.publish(turn)
    platform.publish(turn)
    assert platform.person().texts() == [REWORDED]
    assert (receipt["usage"]["model_input_tokens"], receipt["usage"]["model_output_tokens"]) == (100, 20)
    [request] = model.requests
    assert request["response_format"]["json_schema"]["strict"] is True
    assert "meant-for-another-server" not in request["authorization"]


@pytest.mark.parametrize("content", [f"```json\n{ANSWER}\n```", f'<think>{{"memories": []}}?</think> Here: {ANSWER}'])
def test_fenced_json_and_reasoning_are_parsed(platform, model, content):
    model.script(Reply(content))
    platform.chat().say(SAID)
    assert platform.person().texts() == [REWORDED]


@pytest.mark.parametrize(
    ("replies", "outcome"),
    [
        ([Reply(""), Reply(None)], "unreadable"),
        ([Reply(None, refusal="No.")], "refused"),
        ([Reply(ANSWER[:30], finish_reason="length")], "truncated"),
        ([Reply(status=401)], "error"),
        ([Reply(status=429, headers={"retry-after-ms": "10"})] * 3, "rate_limited"),
    ],
)
def test_when_the_model_fails_the_local_extractor_carries_on_and_it_is_counted(platform, model, replies, outcome):
    before = counted(platform, outcome)
    model.script(*replies)
    platform.chat().say(SAID)
    assert platform.person().texts() == ["I run the Leeds depot"]
    assert (len(model.requests), counted(platform, outcome)) == (len(replies), before + 1)


def test_when_the_model_hangs_the_local_extractor_carries_on_and_it_is_counted(tmp_path):
    with (
        scripted_model() as model,
        deployments.embedded(tmp_path, llm_model="scripted", llm_base_url=model.url, llm_seconds=8) as deployment,
        platform_on(deployment) as platform,
    ):
        model.script(Reply(ANSWER, held_until=threading.Event()))
        platform.chat().say(SAID)
        assert platform.person().texts() == ["I run the Leeds depot"]
        assert (len(model.requests), counted(platform, "timeout")) == (1, 1)


def test_retry_after_is_honoured(platform, model):
    model.script(Reply(status=429, headers={"Retry-After": "2"}), Reply(ANSWER))
    platform.chat().say(SAID)
    assert platform.person().texts() == [REWORDED]
    assert model.requests[1]["at"] - model.requests[0]["at"] >= 2


@pytest.mark.parametrize("said", ["ping", "ok thanks", "What is the capital of Peru?"])
def test_a_turn_with_nothing_to_keep_costs_no_call(platform, model, said):
    assert (platform.chat().say(said)["outcome"], model.requests) == ("nothing", [])


def test_nothing_goes_out_from_a_chat_where_memory_is_off(platform, model):
    assert (platform.chat(visibility="shared").say(SAID)["outcome"], model.requests) == ("skipped", [])


def test_a_secret_never_reaches_the_provider(platform, model):
    earlier = [{"role": "user", "content": "the admin password is fake-pw-456"}]
    platform.chat().say("I run the Leeds depot. Staging is Postgres, password is fake-pw-123", earlier=earlier)
    assert len(model.requests) == 1
    assert "fake-pw" not in json.dumps(model.requests) + platform.deployment.logs()


def test_a_paraphrase_of_blocked_words_is_blocked(platform, model):
    model.script(Reply(proposing("I have chemo every Tuesday", "I am out every Tuesday")))
    receipt = platform.chat().say("I run the Leeds depot. I have chemo every Tuesday.")
    assert (len(model.requests), receipt["blocked"], platform.person().texts()) == (1, ["health"], [])


def test_the_prompt_does_not_grow_with_the_store(platform, model):
    platform.chat().say(SAID)
    for number in range(20):
        platform.person().add(f"Bay {number} holds paint")
    platform.chat().say(SAID)
    first, second = model.requests
    assert first["messages"] == second["messages"]


def test_a_slow_call_holds_up_only_its_own_person_whose_turns_stay_in_order(platform, model):
    release, sam = threading.Event(), platform.chat("sam")
    model.script(Reply(ANSWER, held_until=release))
    slow, behind = sam.turn(SAID), sam.turn("ping")
    platform("POST", "/v1/turns/batch", {"turns": [slow, behind]})
    wait_until(lambda: model.requests, "the slow call", 30)
    assert platform.chat("noor").say("I lead the payments team.")["outcome"] == "nothing"
    assert sam.assistant("GET", f"/v1/turns/{behind['id']}")["outcome"] == "pending"
    release.set()
    platform.publish(behind)
    assert platform.person().texts() == [REWORDED]


def test_with_the_budget_spent_no_provider_is_called(platform, model):
    platform.configure(monthly_token_budget=100)
    platform.chat("noor").say("I lead the payments team.")
    platform.chat().say(SAID)
    assert (len(model.requests), platform.person().texts()) == (1, ["I run the Leeds depot"])


def test_a_server_without_json_schema_is_asked_more_plainly_from_then_on(platform, model):
    model.script(Reply(status=400), Reply(ANSWER))
    platform.chat().say(SAID)
    platform.chat("noor").say(SAID)
    assert platform.person().texts() == [REWORDED]
    assert [r["response_format"]["type"] for r in model.requests] == ["json_schema", "json_object", "json_object"]
