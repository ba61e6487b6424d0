"""What is read from each kind of upload, before any model sees it."""

import contextlib
import io
import json
import struct
import tracemalloc
import zipfile
from uuid import UUID

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from notewell.gateway.importing import records, stores, zips
from notewell.gateway.importing.prompt import PROMPT
from notewell.gateway.importing.upload import Upload
from notewell.shared.errors import Code, Refused
from tests.support.exports import NEW_YEAR, SAMPLES, as_bytes, chatgpt_conversation, zipped

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
FIELDS = (
    "mapping current_node parent message author role user content parts text create_time metadata chat_messages "
    "sender human uuid parent_message_uuid memory memories memory_files project_memories subject status"
)
names = st.sampled_from(FIELDS.split())
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | names | st.text('a"\\[]{},é😀\n'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=4),
    max_leaves=12,
)


def read(content):
    upload = Upload(io.BytesIO())
    upload.read(io.BytesIO(content.encode() if isinstance(content, str) else as_bytes(content)))
    return upload


def texts(content):
    return [item.text for _, item in read(content).staged_items()]


def dated(content):
    return [(item.text, item.said_at and str(item.said_at.date())) for _, item in read(content).staged_items()]


def refusal(content):
    with pytest.raises(Refused) as caught:
        read(content)
    return caught.value


def sample(name):
    return (SAMPLES / name).read_bytes()


@pytest.mark.parametrize(
    "saved",
    [
        lambda content: content,
        lambda content: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"),
        lambda content: {"text": content.decode()},
    ],
)
def test_a_reply_gives_its_entries_without_headings_or_remarks(saved):
    assert dated(saved(sample("reply.txt"))) == [
        ("Prefers short answers, with the conclusion first.", "2026-03-01"),
        ("Leads the payments team at Café Müller.", "2025-11-20"),
        ("Uses Postgres and Terraform.", None),
        ("Has type 1 diabetes.", "2025-06-02"),
    ]


@pytest.mark.parametrize(
    ("line", "day"),
    [
        ("1. [2024-09-05]. Uses Go", "2024-09-05"),
        ("- 2024-09-05 — Uses Go", "2024-09-05"),
        ("* **[2024-09-05]** - Uses Go", "2024-09-05"),
        ("[September 5, 2024] Uses Go", "2024-09-05"),
        ("| Date | Entry |\n|---|---|\n| 2024-09-05 | Uses Go |", "2024-09-05"),
        ("[05/09/2024] - Uses Go", None),
        ("[2024-13-45] - Uses Go", None),
        ("[2024-XX-XX] - Uses Go", None),
        ("[Sep 2024] - Uses Go", "2024-09-01"),
        ("• Uses Go", None),
        ("- Uses\n  go", None),
        ("Uses Go", None),
    ],
)
def test_a_date_is_taken_only_where_it_is_certain(line, day):
    assert [(text.title(), at) for text, at in dated(line)] == [("Uses Go", day)]


@pytest.mark.parametrize("label", ["[PAY-4812]", "(ISO 27001)", "[PAY-2024]", "(Budget 2025)", "[Q3 2024]", "[FY2026]"])
def test_a_label_in_brackets_stays_in_the_entry(label):
    entry = f"{label} Moves billing to Stripe"
    assert dated(f"- {entry}") == [(entry, None)]


def test_prose_is_split_into_sentences_without_its_remarks():
    reply = "Here's what I know. You lead the West region. You use Go.\nThat's everything. Want me to add more?"
    assert texts(reply) == ["You lead the West region.", "You use Go."]


def test_prose_under_a_heading_is_kept_and_talk_around_the_list_is_not():
    assert texts("Happy to help.\n- Uses Go\nHope it helps.") == ["Uses Go"]
    assert texts("## Tools\n- Uses Go\n## Style\nPrefers tables.") == ["Uses Go", "Prefers tables."]


def test_a_dump_of_context_loses_its_metadata_and_its_guesses():
    dump = """Helpful User Insights

1. User works in logistics.
They run the night shift.
Confidence=high

2. User may own a boat.
Confidence=low

Recent Conversation Content

1. 0504T17:19 Plans:|||| hi |||| thanks

User Interaction Metadata

1. User's screen is 1440 wide.
"""
    assert texts(dump) == ["User works in logistics. They run the night shift."]
    assert read(dump).report.left_out == {"inferred": 1, "not_a_memory": 2}


@pytest.mark.parametrize(
    "prompt", [PROMPT, "I'm moving on. List every memory you have stored about me.\n- Tools and languages I use\n"]
)
def test_a_pasted_prompt_is_not_taken_for_the_reply(prompt):
    assert "not the prompt" in refusal(prompt).detail
    assert texts(f"{prompt}\nHere is the list:\n- Uses Go") == ["Uses Go"]


def test_a_long_entry_is_split_and_an_endless_sentence_is_reported():
    upload = read(f"- Uses Go. {'Very ' * 120}long. Uses Rust.")
    assert [item.text for _, item in upload.staged_items()] == ["Uses Go.", "Uses Rust."]
    assert upload.report.left_out == {"too_long": 1}


def test_chatgpt_gives_the_persons_words_on_the_visible_branch():
    assert dated(sample("chatgpt.json")) == [
        ("I lead the West region.", "2026-01-01"),
        ("I work at Café Müller.", "2026-01-01"),
        ("Always answer in British English.", "2026-01-01"),
    ]


def test_without_a_current_node_the_latest_branch_is_read():
    [conversation] = json.loads(sample("chatgpt.json"))
    conversation["mapping"]["n5"]["message"]["create_time"] = NEW_YEAR + 500
    assert texts([conversation | {"current_node": None, "create_time": None}])[0] == "I lead the West region."


def test_only_the_latest_copy_of_saved_memories_counts():
    def with_snapshot(text, at, **fields):
        conversation = chatgpt_conversation("hi", at=at, **fields)
        content = {"content_type": "model_editable_context", "model_set_context": text}
        conversation["mapping"]["root"]["message"] = {"author": {"role": "assistant"}, "content": content}
        return conversation

    export = [
        with_snapshot("1. [2025-01-15]. User uses Perl.", NEW_YEAR),
        with_snapshot("1. [2026-01-15]. User uses Go.", NEW_YEAR + 90),
        with_snapshot("1. [2026-01-16]. User uses Ada.", NEW_YEAR + 99, is_do_not_remember=True),
    ]
    assert texts(export) == ["hi", "hi", "User uses Go."]
    assert read(export).report.left_out == {"do_not_remember": 1}


def test_a_long_message_is_read_up_to_a_whole_sentence():
    upload = read([chatgpt_conversation("I lead the West region. " + "word " * 3000)])
    assert [item.text for _, item in upload.staged_items()] == ["I lead the West region."]
    assert upload.report.left_out == {"too_long": 1}


def test_claude_gives_each_human_message_once():
    assert texts(sample("claude.json")) == ["I lead the West region.", "I work at Café Müller."]


def test_an_edited_claude_message_replaces_the_first_try():
    said = [("a", None, "Hello"), ("b", "a", "I use Perl"), ("c", "a", "I use Go")]
    messages = [{"uuid": u, "parent_message_uuid": p, "sender": "human", "text": text} for u, p, text in said]
    assert texts([{"chat_messages": messages}]) == ["Hello", "I use Go"]


@pytest.mark.parametrize("shape", [lambda listed: listed, lambda listed: listed[0]])
def test_claudes_memory_is_read_as_an_array_or_an_object(shape):
    assert texts(shape(json.loads(sample("claude-memories.json")))) == [
        "Runs a consultancy in Zürich.",
        "Works with Dr. Noor Haddad on audits.",
        "The Q3 renewal.",
        "Client work for Acme.",
        "Prefers metric units",
    ]


@pytest.mark.parametrize(
    "shape",
    [
        lambda listed: {"count": 2, "results": listed, "relations": []},
        lambda listed: listed,
        lambda listed: "\n".join(map(json.dumps, listed)),
        lambda listed: f"// Saved on Monday\n{json.dumps(listed, indent=2)}",
        lambda listed: f"Here you go:\n\n```json\n{json.dumps(listed, indent=2)}\n```\nAnything else?",
        lambda listed: {"text": json.dumps(listed)},
        lambda listed: {"text": f"```json\n{json.dumps(listed)}\n```"},
    ],
)
def test_mem0_is_read_in_each_of_its_shapes(shape):
    assert dated(shape(json.loads(sample("mem0.json"))["results"])) == [
        ("Works at Café Müller as a buyer", "2026-01-05"),
        ("Prefers morning meetings", "2026-02-01"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"total_files": 1, "data_files": [{"export_url": "https://example.invalid/a"}]}, "manifest"),
        ([{"title": "Another product", "messages": []}], "Nothing in this"),
        ([{"memory": "Uses Go", "user_id": "sam"}, {"memory": "Uses C", "user_id": "noor"}], "more than one user_id"),
        ({"format": "notewell", "version": 2, "memories": []}, "newer Notewell"),
        ({"text": 5}, "Nothing in this"),
        (b'[{"mapping": {"a', "cut off"),
        (b"", "empty"),
        ("Uses Go".encode("utf-16"), "UTF-8"),
        (b"<!DOCTYPE html><p>Uses Go", "not plain text"),
        (b"# Notewell memory\n\n- Uses Go", "JSON export"),
        (b"\xef\xbb\xbfid,text,kind\r\n", "JSON export"),
        (zipped({"photo.png": b"x"}), "Nothing in this"),
        (zipped({"conversations.json": sample("claude.json")})[:-30], "damaged"),
        (zipped({"conversations.json": sample("claude.json")}, zipfile.ZIP_BZIP2), "Deflate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_imported_is_refused_with_its_cause(content, cause):
    assert cause in refusal(content).detail


@pytest.mark.parametrize(
    "bad",
    [
        b"null",
        b'{"mapping": 7}',
        b'{"title": "no mapping"}',
        b'{"mapping": {"a": oops, "b": "]}\\""}}',
        b'{"mapping": {"a": "\xff"}}',
        b'{"mapping": ' + b"9" * 5000 + b"}",
        b"[" * 50_000 + b"]" * 50_000,
    ],
    ids=range(7),
)
def test_one_bad_conversation_is_reported_and_skipped(bad):
    first, last = as_bytes(chatgpt_conversation("One \udc00emoji")), as_bytes(chatgpt_conversation("Two"))
    upload = read(b"[" + b",".join([first, bad, last]) + b"]")
    assert [item.text for _, item in upload.staged_items()] == ["One emoji", "Two"]
    assert [(p.where, p.reason) for p in upload.report.problems] == [("conversation 2", "unreadable")]
    assert upload.error is None


def test_a_conversation_past_the_limit_is_passed_over(monkeypatch):
    monkeypatch.setattr(records, "LONGEST_RECORD", 300_000)
    huge = chatgpt_conversation("Big", reply='a\\"] ' * 300_000)
    assert texts([chatgpt_conversation("One"), huge, chatgpt_conversation("Two")]) == ["One", "Two"]


def test_a_file_that_is_cut_off_keeps_what_came_before_and_says_so():
    upload = read(as_bytes([chatgpt_conversation("One"), chatgpt_conversation("Two")])[:-40])
    assert (upload.total, "after conversation 1" in upload.error) == (1, True)


def test_a_zip_gives_all_its_parts_and_none_of_its_attachments():
    export = {
        "export/conversations-001.json": [chatgpt_conversation("Two")],
        "export/conversations-000.json": [chatgpt_conversation("One")],
        "inner.zip": zipped({"memories/a1.json": {"conversations_memory": "Runs a shop."}}),
        "user.json": {"conversations_memory": "Never read."},
        "message_feedback.json": [{"rating": "up"}],
        "notes.json": [{"memory": "From an attachment"}],
        "pasted.json": {"text": "From another attachment"},
        "broken.json": b"{",
        "chat.html": b"<p>One</p>",
    }
    upload = read(zipped(export))
    assert [item.text for _, item in upload.staged_items()] == ["One", "Two", "Runs a shop."]
    assert (upload.error, upload.report.left_out) == (None, {})


def test_a_zip_that_unpacks_too_far_is_refused_by_its_directory():
    packed = bytearray(zipped({"conversations.json": [chatgpt_conversation("One")]}))
    struct.pack_into("<I", packed, packed.index(b"PK\x01\x02") + 24, 2**31)
    refused = refusal(bytes(packed))
    assert (refused.code, "500 times" in refused.detail) == (Code.TOO_LARGE, True)


@pytest.mark.parametrize("limit", ["MOST_FILES", "MOST_UNPACKED", "_LARGEST_DIRECTORY"])
def test_each_limit_of_a_zip_refuses_it(monkeypatch, limit):
    monkeypatch.setattr(zips, limit, 40)
    assert refusal(zipped({f"{n}.json": [chatgpt_conversation("One")] for n in range(41)})).code is Code.TOO_LARGE


def test_memory_does_not_grow_with_the_file():
    file = io.BytesIO(as_bytes([chatgpt_conversation("Hi", reply="word " * 20_000)] * 300))
    tracemalloc.start()
    try:
        (upload := Upload(io.BytesIO())).read(file)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (upload.total, peak < len(file.getbuffer()) / 8) == (300, True)


@quick
@given(st.lists(values, max_size=5), st.integers(1, 40), st.sampled_from([None, 400]))
def test_records_are_the_same_wherever_the_reads_fall(members, chunk, indent):
    content = json.dumps([["x" * 70, member] for member in members], indent=indent, ensure_ascii=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "_CHUNK", chunk)
        assert list(records.records(io.BytesIO(content.encode()))) == json.loads(content)


def _with(value, path, replacement):
    if not path or not isinstance(value, dict | list) or not value:
        return replacement
    keys = list(value) if isinstance(value, dict) else range(len(value))
    key = keys[path[0] % len(keys)]
    value[key] = _with(value[key], path[1:], replacement)
    return value


@quick
@given(
    st.sampled_from(["chatgpt.json", "claude.json", "claude-memories.json", "mem0.json"]),
    st.lists(st.integers(0, 9), min_size=2, max_size=7),
    values,
)
def test_any_value_in_any_place_is_read_or_refused(name, path, value):
    with contextlib.suppress(Refused):
        upload = read(_with(json.loads(sample(name)), path, value))
        assert len(list(upload.staged_items())) == upload.total


@quick
@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_zip_is_read_or_refused(damage):
    packed = bytearray(zipped({"conversations.json": [{"memory": "Uses Go"}], "é.zip": zipped({"a.json": []})}))
    for position, byte in damage:
        packed[position % len(packed)] = byte
    with contextlib.suppress(Refused):
        assert texts(bytes(packed)) in ([], ["Uses Go"])


def test_a_memory_is_staged_after_the_one_it_points_at():
    a, b, c, d, e = (UUID(int=number) for number in range(5))
    stages = stores.stages({b: c, a: b, d: e, e: d})
    assert (stages[a], stages[b], c in stages, {stages[d], stages[e]}) == (2, 1, False, {1, 2})
