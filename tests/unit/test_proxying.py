"""How the proxy reads a conversation and a stream."""

import random
from types import SimpleNamespace

import pytest

from notewell.gateway.proxying.app import start
from notewell.gateway.proxying.conversation import new_turn, with_context
from notewell.gateway.proxying.reply import Reply
from notewell.shared.config import Config
from notewell.shared.errors import SetupError
from tests.support.upstream import WORDS, events


def conversation(*lines):
    """`calls` is an assistant's message with a tool call."""
    messages = [dict(zip(("role", "content"), line.split(": "), strict=True)) for line in lines]
    return [m | {"role": "assistant", "tool_calls": [{}]} if m["role"] == "calls" else m for m in messages]


@pytest.mark.parametrize(
    ("lines", "new"),
    [
        (["system: s", "user: a"], "a"),
        (["user: a", "assistant: b", "user: c", "user: d"], "cd"),
        (["user: a", "assistant: b", "user: c", "calls: d", "tool: e"], "cd"),
        (["user: a", "calls: b", "tool: c", "assistant: d", "user: e"], "e"),
        (["user: a", "assistant: b", "user: c", "assistant: d"], "cd"),
        ([], ""),
    ],
)
def test_the_new_turn_starts_after_the_last_finished_reply(lines, new):
    assert "".join(message.text for message in new_turn(conversation(*lines)).messages) == new


def test_a_message_of_an_unknown_shape_teaches_nothing():
    assert new_turn([{"role": "user", "content": 7}, {"role": ["user"]}, {}]).messages == []


def test_context_joins_a_system_message_of_parts_or_becomes_one():
    part, asked = {"type": "text", "text": "Be brief."}, {"role": "user", "content": "Hi"}
    [joined, _] = with_context([{"role": "developer", "content": [part]}, asked], "known")
    assert joined == {"role": "developer", "content": [part, {"type": "text", "text": "known"}]}
    assert with_context([asked], "known") == [{"role": "system", "content": "known"}, asked]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_a_reply_is_the_same_however_its_stream_is_cut(newline):
    stream, chance = b"".join(events()).replace(b"\n", newline), random.Random(1)
    for _ in range(100):
        reply, cuts = Reply(), sorted(chance.sample(range(len(stream)), chance.randrange(200)))
        for first, end in zip([0, *cuts], [*cuts, None], strict=True):
            reply.hear_chunk(stream[first:end])
        assert (reply.text, reply.ends_the_turn) == ("".join(WORDS), True)


@pytest.mark.parametrize(
    "stream", [events(calls_a_tool=True), [events()[0], b'data: {"error": {"message": "x"}}\n\n'], [b"data: [1]\n\n"]]
)
def test_a_tool_call_an_error_or_noise_ends_no_turn(stream):
    reply = Reply()
    reply.hear_chunk(b"".join(stream))
    assert not reply.ends_the_turn


def test_the_platform_key_cannot_be_made_the_upstreams_key(monkeypatch):
    monkeypatch.setenv("NOTEWELL_PROXY_UPSTREAM_URL", "http://127.0.0.1/v1")
    monkeypatch.setenv("NOTEWELL_PROXY_UPSTREAM_KEY", "old")
    with pytest.raises(SetupError, match="is the platform key"):
        start(SimpleNamespace(runtime=SimpleNamespace(config=Config(platform_key="new,old"))))
