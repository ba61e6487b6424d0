"""The SDK against a real server, blocking and async."""

import io
import json
import socket
import subprocess
import sys
import time
from contextlib import aclosing
from itertools import islice

import httpx
import pytest
from pydantic import ValidationError

from notewell.client import AsyncNotewell, Notewell, NotewellError, NotewellUnavailable, Person
from tests.support.machine import wait_until

DEPOT = [{"role": "user", "content": "I run the Leeds depot."}, {"role": "assistant", "content": "Noted."}]


def client_for(platform, kind=Notewell, **options):
    return kind(platform.deployment.url, platform.deployment.key, chat_timeout=60, **options)


def chat_of(client, platform, id="c1", user="sam"):
    return client.chat(id, org=platform.org, user=user, visibility="private")


@pytest.fixture
def client(local):
    with client_for(local) as client:
        yield client


def test_a_published_turn_is_in_the_next_chats_context_and_in_both_searches(client, local):
    receipt = chat_of(client, local).publish(DEPOT, id="D1:3/../é?", wait=True)
    assert [step.label for step in receipt.steps] == ["Saved to memory: Profile"]
    later = chat_of(client, local, "c2")
    assert "Leeds depot" in later.context("Plan my week").text
    assert later.receipt("D1:3/../é?") == receipt
    assert later.search("Leeds depot").results[0].memory.text == "I run the Leeds depot"
    assert later.search_chats("Leeds depot").results[0].chat_id == "c1"
    assert [message.text for message in later.read_chat("c1").messages] == [m["content"] for m in DEPOT]
    assert [memory.text for memory in later.open_subject("Profile").memories] == ["I run the Leeds depot"]


def test_an_assistant_forgets_closes_and_keeps_notes(client, local):
    chat = chat_of(client, local)
    chat.save("I prefer short answers")
    chat.save("Send the renewal quote", kind="commitment")
    assert chat.close_commitment("Send the renewal quote", "cancel").steps[0].type == "closed"
    assert chat.forget("I prefer short answers").steps[0].type == "removed"
    chat.save_notes("Option B was chosen")
    assert "Option B" in chat.context().text


async def test_the_async_client_has_the_same_calls(local):
    async with client_for(local, AsyncNotewell) as client:
        chat, person = chat_of(client, local), client.person(org=local.org, user="sam")
        assert (await chat.publish(DEPOT, wait=True)).outcome == "changed"
        assert "Leeds depot" in (await chat.context()).text
        assert [memory.text async for memory in person.memories()] == ["I run the Leeds depot"]
        async with aclosing(person.events(after=0)) as events:
            assert (await anext(events)).data["label"] == "Saved to memory: Profile"


async def test_the_blocking_client_works_inside_an_event_loop(client, local):
    person = client.person(org=local.org, user="sam")
    person.add("I prefer short answers")
    assert [event.type for event in islice(person.events(after=0), 1)] == ["memory-changed"]


def test_a_person_manages_their_memory(client, local):
    person = client.person(org=local.org, user="sam")
    first, second = person.add("I prefer short answers"), person.add("Send the quote", kind="commitment")
    edited = person.edit(first.id, "I prefer answers in German")
    assert person.decide(second.id, "done").commitment.state == "done"
    assert [memory.id for memory in person.memories(limit=1)] == [edited.id, second.id]
    person.delete(edited.id)
    assert person.change_settings(chat_search=False).chat_search is False
    assert person.request("GET", "/v1/me")["user_id"] == "sam"
    person.reset()
    assert list(person.memories()) == []


def test_an_export_imports_into_another_persons_memory(client, local):
    sam, noor = (client.person(org=local.org, user=user) for user in ("sam", "noor"))
    sam.add("I prefer short answers")
    started = noor.import_file(io.BytesIO(b"".join(sam.export())))
    wait_until(lambda: noor.read_import(started.id).state != "running", "the import", 90)
    assert [memory.text for memory in noor.memories()] == ["I prefer short answers"]


def test_the_platform_sends_batches_and_directory_events(client, local):
    receipts = client.publish([local.chat(id="c1").turn("I run the Leeds depot.")], wait=True)
    assert [receipt.outcome for receipt in receipts] == ["changed"]
    client.inform("chat.updated", org=local.org, chat={"id": "c1", "visibility": "shared"})
    assert chat_of(client, local).context().text == ""


def test_ids_and_text_may_be_in_any_script(client, local):
    chat = chat_of(client, local, user=Person(id="山田|é", timezone="Asia/Tokyo"))
    chat.publish([{"role": "user", "content": "I run the Leeds depot. \ud83d"}], wait=True)
    assert "Leeds" in chat.context().text


@pytest.mark.parametrize("user", ["sam ", "sam\r\nNotewell-Org: other"])
def test_an_id_that_a_header_would_change_is_refused(client, local, user):
    with pytest.raises(NotewellError, match="cannot be sent in a header"):
        chat_of(client, local, user=user).context()


def test_a_misspelt_chat_detail_is_refused(client):
    with pytest.raises(ValidationError, match="surfase"):
        client.chat("c1", org="acme", user="sam", visibility="private", surfase="playground")


def test_a_refusal_has_its_code_and_a_wrong_key_is_not_mistaken_for_an_outage(client, local):
    with pytest.raises(NotewellError) as blocked:
        chat_of(client, local).save("My card number is 4111 1111 1111 1111")
    assert (blocked.value.code, blocked.value.status) == ("blocked", 422)
    with Notewell(local.deployment.url, "wrong", chat_timeout=60) as stranger, pytest.raises(NotewellError) as refused:
        chat_of(stranger, local).context()
    assert refused.value.code == "unauthenticated"


class LosesEachFirstAnswer(httpx.HTTPTransport):
    def __init__(self):
        super().__init__()
        self.seen = set()

    def handle_request(self, request):
        response = super().handle_request(request)
        if (key := request.headers["Idempotency-Key"]) in self.seen:
            return response
        self.seen.add(key)
        response.close()
        raise httpx.ReadError("lost")


def test_a_retry_after_a_lost_answer_acts_once_and_gives_the_first_answer(local):
    with client_for(local, transport=LosesEachFirstAnswer()) as client:
        chat, person = chat_of(client, local), client.person(org=local.org, user="sam")
        chat.publish(DEPOT, wait=True)
        saved = chat.save("I prefer short answers")
        assert [step.type for step in saved.steps] == ["saved"]
        person.delete(saved.id)
        assert [len(memory.evidence) for memory in person.memories()] == [1]


@pytest.fixture(params=["refuses", "hangs"])
def dead_address(request):
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        if request.param == "hangs":
            taken.listen()
        yield f"http://127.0.0.1:{taken.getsockname()[1]}"


def test_the_chat_path_carries_on_while_notewell_is_down(dead_address, caplog):
    with Notewell(dead_address, "key", chat_timeout=0.2, timeout=0.2) as client:
        chat = client.chat("c1", org="acme", user="sam", visibility="private")
        assert chat.context("Plan my week").text == ""
        assert chat.run_tool("memory_search", {"query": "Leeds"}).error == "unavailable"
        assert chat.publish(DEPOT).outcome == "failed"
        with pytest.raises(NotewellUnavailable, match=dead_address):
            chat.context(required=True)
    assert [record.levelname for record in caplog.records if record.name == "notewell"] == ["WARNING"] * 3
    assert "Leeds" not in caplog.text


def scripted(*answers, **options):
    """A client whose requests get these answers in turn, and the requests that it made."""
    remaining, requests = list(answers), []

    def answer(request):
        requests.append(request)
        return remaining.pop(0)

    return Notewell("http://127.0.0.1", "key", transport=httpx.MockTransport(answer), **options), requests


def test_a_load_balancers_error_page_is_an_outage_and_retries_are_bounded():
    client, requests = scripted(*(httpx.Response(502, text="<h1>Bad gateway</h1>") for _ in range(9)), chat_timeout=60)
    assert client.chat("c1", org="acme", user="sam", visibility="private").context().text == ""
    assert len(requests) == 3


def test_a_retry_waits_as_long_as_it_is_asked_to(monkeypatch):
    monkeypatch.setattr(time, "sleep", (pauses := []).append)
    limited = httpx.Response(429, json={"code": "rate_limited", "detail": "Later."}, headers={"Retry-After": "7"})
    client, _ = scripted(limited, httpx.Response(204))
    client.inform("org.deleted", org="acme")
    assert pauses == [7]


def test_events_resume_where_a_stream_ended_with_a_fresh_token():
    def token(name):
        return httpx.Response(200, json={"token": name, "expires_in": 0})

    def stream(text):
        return httpx.Response(200, text=text)

    client, requests = scripted(
        *(token("a"), stream("retry: 1000\nid: 4\n\n")),
        *(token("b"), stream("id: 5\nevent: notification\ndata: {}\n\nid: 6\nda")),
        *(token("c"), stream("id: 6\nevent: notification\ndata: {}\n\n")),
    )
    assert [event.id for event in islice(client.person(org="acme", user="sam").events(), 2)] == [5, 6]
    resumed = [(r.headers["Authorization"], r.headers.get("Last-Event-ID")) for r in requests[1::2]]
    assert resumed == [("Bearer a", None), ("Bearer b", "4"), ("Bearer c", "5")]


def test_importing_the_sdk_loads_no_server_library():
    code = "import json, sys, notewell.client; print(json.dumps(list(sys.modules)))"
    loaded = set(json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout))
    assert "notewell.client.chat" in loaded
    assert not loaded & {"fastapi", "numpy", "asyncpg", "mcp", "openai", "onnxruntime", "aiokafka"}
