"""The real openai client, through the proxy, to a scripted upstream."""

import json

import asyncpg
import openai
import pytest

from notewell.client import openai_tools
from tests.support import deployments
from tests.support.guides import follow
from tests.support.machine import wait_until
from tests.support.platform import platform_on
from tests.support.upstream import TOOL_CALL, USAGE, WORDS, events, scripted_upstream

DEPOT = "I run the Leeds depot."


@pytest.fixture(scope="module")
def upstream():
    with scripted_upstream() as server:
        yield server


@pytest.fixture(scope="module")
def deployment(tmp_path_factory, upstream):
    settings = {"proxy_upstream_url": upstream.url, "proxy_upstream_key": "upstream-key", "proxy_context_seconds": 15}
    with deployments.embedded(tmp_path_factory.mktemp("proxy"), **settings) as running:
        yield running


@pytest.fixture
def proxied(deployment, upstream):
    upstream.requests.clear()
    upstream.resume.clear()
    with platform_on(deployment) as platform:
        yield platform
    upstream.resume.set()


def headers_for(platform, **changes):
    named = {"Org": platform.org, "User": "sam", "Chat": "c1", "Visibility": "private"} | changes
    return {f"Notewell-{name}": value for name, value in named.items() if value}


@pytest.fixture
def client(proxied):
    url, key = f"{proxied.deployment.url}/v1", proxied.deployment.key
    with openai.OpenAI(base_url=url, api_key=key, default_headers=headers_for(proxied), max_retries=0) as client:
        yield client


def user(text):
    return {"role": "user", "content": text}


def complete(client, *messages, model="scripted", **options):
    return client.chat.completions.with_raw_response.create(model=model, messages=messages, **options)


def receipt_status(platform, response):
    return platform.assistant("sam").status("GET", f"/v1/turns/{response.headers['Notewell-Turn']}")


def receipt_for(platform, response):
    def read():
        return platform.assistant("sam")("GET", f"/v1/turns/{response.headers['Notewell-Turn']}")

    wait_until(lambda: receipt_status(platform, response) == 200 and read()["outcome"] != "pending", "a receipt", 60)
    return read()


def was_published(platform, client, response):
    """Once a later turn has its receipt, an earlier one would have one too."""
    receipt_for(platform, complete(client, user("Thanks")))
    return receipt_status(platform, response) == 200


def archived(platform):
    arguments = {"name": "read_past_chat", "arguments": {"chat_id": "c1"}, "chat": platform.chat().fields}
    return platform.assistant("sam")("POST", "/v1/tools/call", arguments)["text"]


def test_what_is_said_in_one_chat_is_in_the_next_chats_prompt(proxied, client, upstream):
    first = complete(client, user(DEPOT))
    assert (first.parse().choices[0].message.content, first.parse().usage.total_tokens) == ("".join(WORDS), 15)
    assert (first.headers["Notewell-Memory"], first.headers["X-Request-Id"]) == ("none", "req-1")
    assert receipt_for(proxied, first)["outcome"] == "changed"

    system, options = {"role": "system", "content": "Be brief."}, {"temperature": 0.3, "extra_body": {"top_k": 7}}
    second = complete(client, system, user("Plan my week"), extra_headers={"Notewell-Chat": "c2"}, **options)
    sent = upstream.requests[-1]["body"]
    assert sent["messages"][0]["content"].startswith("Be brief.\n\n<notewell-memory>")
    assert "Leeds depot" in sent["messages"][0]["content"]
    assert (sent["messages"][1:], sent["temperature"], sent["top_k"]) == ([user("Plan my week")], 0.3, 7)
    assert json.loads(second.headers["Notewell-Steps"]) == ["Recalled Profile"]


def test_the_upstream_gets_its_own_key_and_nothing_about_the_caller(proxied, client, upstream):
    for _ in range(2):
        complete(client, user("Hello"), extra_headers={"Api-Key": proxied.deployment.key}, extra_query={"to": "x"})
    request = upstream.requests[-1]
    assert (request["path"], request["headers"]["authorization"]) == ("/v1/chat/completions", "Bearer upstream-key")
    for private in (proxied.deployment.key, proxied.org, "visitor"):
        assert private not in json.dumps(upstream.requests)


def test_a_stream_passes_through_byte_for_byte_and_its_reply_is_archived(proxied):
    body = {"model": "scripted", "messages": [user(DEPOT)], "stream": True}
    response = proxied.request("POST", "/v1/chat/completions", body, headers_for(proxied))
    assert (response.content, response.headers["content-type"]) == (b"".join(events()), "text/event-stream")
    receipt_for(proxied, response)
    assert "".join(WORDS) in archived(proxied)


def test_the_first_token_arrives_before_the_upstream_has_finished(client, upstream):
    with complete(client, user("Hello"), model="pauses", stream=True, timeout=60).parse() as stream:
        assert next(stream).choices[0].delta.content == WORDS[0]
        upstream.resume.set()
        assert list(stream)[-1].usage.model_dump(exclude_none=True) == USAGE


def test_what_was_said_is_kept_when_the_person_stops_the_reply(proxied, client):
    response = complete(client, user(DEPOT), model="pauses", stream=True)
    with response.parse() as stream:
        next(stream)
    assert receipt_for(proxied, response)["outcome"] == "changed"


def test_only_the_new_turn_is_published(proxied, client):
    history = [user("I prefer short answers."), {"role": "assistant", "content": "Noted."}]
    receipt_for(proxied, complete(client, *history, user([{"type": "text", "text": DEPOT}])))
    assert proxied.person().texts() == ["I run the Leeds depot"]
    assert "short answers" not in archived(proxied)


def test_a_tool_loop_is_one_turn_and_tool_output_teaches_nothing(proxied, client):
    asking = complete(client, user(DEPOT), tools=openai_tools(), stream=True)
    [call] = next(iter(list(asking.parse()))).choices[0].delta.tool_calls
    assert call.model_dump() == TOOL_CALL
    output = {"role": "tool", "tool_call_id": call.id, "content": "I prefer long answers."}
    answering = complete(client, user(DEPOT), {"role": "assistant", "tool_calls": [TOOL_CALL]}, output)
    receipt_for(proxied, answering)
    assert receipt_status(proxied, asking) == 404
    assert [(m["text"], len(m["evidence"])) for m in proxied.person().memories()] == [("I run the Leeds depot", 1)]


def test_an_upstream_error_passes_through_and_publishes_nothing(proxied, client):
    with pytest.raises(openai.RateLimitError) as raised:
        complete(client, user(DEPOT), model="busy", stream=True)
    assert (raised.value.code, raised.value.response.headers["Retry-After"]) == ("rate_limit_exceeded", "7")
    assert not was_published(proxied, client, raised.value.response)


def test_a_stream_that_breaks_off_is_an_error_and_publishes_nothing(proxied, client):
    response = complete(client, user(DEPOT), model="breaks-off", stream=True)
    with pytest.raises(openai.APIError, match="broke off"):
        list(response.parse())
    assert not was_published(proxied, client, response)


def test_an_upstream_that_does_not_answer_is_a_bad_gateway(client):
    with pytest.raises(openai.InternalServerError, match="upstream does not answer") as raised:
        complete(client, user(DEPOT), model="hangs-up")
    assert raised.value.status_code == 502


async def test_the_chat_carries_on_while_memory_hangs_and_its_turn_is_learned_afterwards(proxied, client):
    connection = await asyncpg.connect(proxied.deployment.database_url)
    try:
        await connection.execute("BEGIN; LOCK TABLE directory")
        response = complete(client, user(DEPOT))
    finally:
        await connection.close()
    assert response.headers["Notewell-Memory"] == "unavailable"
    assert response.parse().choices[0].message.content == "".join(WORDS)
    assert receipt_for(proxied, response)["outcome"] == "changed"


def test_a_turn_too_long_to_publish_still_gets_its_answer(proxied, client):
    assert complete(client, user("word " * 81_000)).parse().choices[0].finish_reason == "stop"
    counted = 'notewell_proxy_memory_faults_total{step="publish"} 1'
    wait_until(lambda: counted in proxied("GET", "/metrics"), "the lost turn to be counted", 60)


@pytest.mark.parametrize(
    "change",
    [{"Visibility": "shared"}, {"User": "noor"}, {"Project": "p", "Project-Mode": "shared"}, {"Branched": "true"}],
)
def test_personal_memory_stays_out_of_other_chats(proxied, client, upstream, change):
    proxied.person().add(DEPOT)
    complete(client, user("Which depot do I run?"), extra_headers=headers_for(proxied, **change))
    assert upstream.requests[-1]["body"]["messages"] == [user("Which depot do I run?")]


def test_a_request_that_is_repeated_with_its_idempotency_key_is_one_turn(proxied, client):
    for _ in range(2):
        complete(client, user(DEPOT), extra_headers={"Idempotency-Key": "k"})
    receipt_for(proxied, complete(client, user("Thanks")))
    assert [len(memory["evidence"]) for memory in proxied.person().memories()] == [1]


def test_an_edited_turn_replaces_the_one_it_names(proxied, client):
    receipt_for(proxied, complete(client, user(DEPOT), extra_headers={"Notewell-Turn": "t1"}))
    receipt_for(proxied, complete(client, user("Hello"), extra_headers={"Notewell-Replaces": "t1"}))
    assert proxied.person().texts() == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"Visibility": None}, "Notewell-Visibility header: Field required"),
        ({"Visibility": "secret"}, "Notewell-Visibility header: Input should be 'private'"),
        ({"Chat": None}, "Notewell-Chat header"),
        ({"User": None}, "Notewell-User"),
        ({"Org": None}, "Notewell-Org"),
        ({"Timezone": "Mars/Olympus"}, "unknown time zone"),
        ({"Project-Mode": "shared"}, "Notewell-Project header"),
        ({"Projet": "p"}, "notewell-projet is not one of"),
    ],
)
def test_a_chat_that_is_not_properly_named_is_refused(proxied, upstream, change, cause):
    response = proxied.request("POST", "/v1/chat/completions", {"messages": []}, headers_for(proxied, **change))
    assert (response.status_code, upstream.requests) == (422, [])
    assert cause in response.json()["detail"]


def test_the_openai_client_shows_why_it_was_refused(client):
    with pytest.raises(openai.UnprocessableEntityError, match="Notewell-Visibility header"):
        complete(client, user("Hello"), extra_headers={"Notewell-Visibility": ""})


def test_a_persons_token_cannot_spend_the_operators_key(proxied):
    response = proxied.person().request("POST", "/v1/chat/completions", {"messages": []}, headers_for(proxied))
    assert response.status_code == 401


def test_models_are_the_upstreams(client):
    assert [model.id for model in client.models.list()] == ["scripted"]


def test_without_an_upstream_the_proxy_says_how_to_turn_it_on(local):
    response = local.request("POST", "/v1/chat/completions", {"messages": []}, headers_for(local))
    assert (response.status_code, "NOTEWELL_PROXY_UPSTREAM_URL" in response.text) == (404, True)


def test_the_guide_does_what_it_says(proxied, tmp_path):
    proxied.person().add(DEPOT)
    follow("proxy.md", proxied, tmp_path)
