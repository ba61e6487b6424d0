"""What is removed is gone from every table, and stays gone. Each test follows a marker word of its own."""

import json
import random
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest

from tests.support.machine import wait_until
from tests.support.platform import platform_on

RED = {"red": "member"}
ALL_ON = {"memory": True, "chat_search": True}


@pytest.fixture
def marker(request):
    """The same in every run, since the tagger reads it."""
    chance = random.Random(request.node.name)
    return "".join(chance.choice("bdklmnrtv") + chance.choice("aeiou") for _ in range(3)).capitalize() + "holm"


def assert_gone(platform, marker):
    """At once from the record, and from the embedded bus as soon as that has handled what it held."""
    assert set(platform.tables_holding(marker)) <= {"bus_log"}
    wait_until(lambda: platform.tables_holding(marker) == [], "the bus to let go of it", 30)
    assert marker not in platform.deployment.logs()


def deliver_late(platform, turn, received_at):
    """As if the embedded bus had taken the turn then, and the pipeline got to it only now."""
    platform.sql(
        "INSERT INTO bus_log (topic, key, value, received_at) VALUES ('notewell.chat-turns.v1', 'late', $1, $2)",
        *(json.dumps(turn).encode(), received_at),
    )
    platform.publish(turn)


def spread_everywhere(platform, marker):
    """Into a memory, its history, a subject's title, evidence, a receipt, the archive, a chat's title and notes."""
    chat = platform.chat(title=f"About {marker}")
    platform.publish(turn := chat.turn(f"My manager is Imogen {marker}.", f"Noted: {marker} is who you report to."))
    chat.assistant("POST", "/v1/notes", {"text": f"Their manager is Imogen {marker}.", "chat": chat.fields})
    assert {"memories", "subjects", "evidence", "passages", "notes"} <= set(platform.tables_holding(marker))
    return turn


@pytest.mark.parametrize("way", ["memory", "subject", "forget in a chat", "forget by a tool"])
def test_a_deleted_memory_leaves_its_words_nowhere(local, marker, way):
    turn, sam, chat = spread_everywhere(local, marker), local.person(), local.chat()
    [memory] = sam.memories()
    chat.say("I run the Leeds depot.")
    if way == "forget in a chat":
        chat.say(f"Please forget that my manager is Imogen {marker}.")
    elif way == "forget by a tool":
        chat.assistant("POST", "/v1/memories/forget", {"query": "who my manager is", "chat": chat.fields})
    else:
        sam("DELETE", f"/v1/memories/{memory['id']}" if way == "memory" else f"/v1/subjects/{memory['subject']['id']}")
    assert marker not in json.dumps([local.publish(turn), sam("GET", "/v1/export"), sam("GET", "/v1/subjects")])
    assert (sam.texts(), len(local.chat().search_chats("Leeds depot"))) == (["I run the Leeds depot"], 1)
    # The event that announces the removal names the subject, and expires from the bus like any other.
    assert set(local.tables_holding(marker)) <= {"bus_log", "outbox"}


def test_a_delete_takes_earlier_values_and_retitles_what_is_left(local, marker):
    sam = local.person()
    first = sam.add(f"Priya {marker} leads the design team")
    other = sam.add("Priya wants the mock-ups as PDF files")
    edited = sam("PATCH", f"/v1/memories/{first['id']}", {"text": f"Priya {marker} leads the research team"})
    assert marker in other["subject"]["title"]
    sam("DELETE", f"/v1/memories/{edited['id']}")
    [subject] = sam("GET", "/v1/subjects")["subjects"]
    assert (subject["title"], subject["summary"]) == ("Priya", f"{other['text']}.")
    assert set(local.tables_holding(marker)) <= {"bus_log", "outbox"}


def test_reset_deletes_every_memory_and_leaves_chats_and_settings(platform):
    sam = platform.person(workspaces=RED)
    turn = platform.chat().turn("I run the Leeds depot.")
    in_project = platform.chat(project={"id": "dune"}).turn("We decided to build the Dune dashboard in Svelte.")
    platform.publish_all([turn, in_project, platform.chat("noor").turn("I lead the payments team.")])
    sam.add("We deploy on Tuesdays", scope="workspace", workspace_id="red")
    platform.inform("project.updated", project={"id": "dune", "mode": "project_only"})
    sam("POST", "/v1/me/reset")
    platform.inform("project.updated", project={"id": "dune", "mode": "default"})
    platform.publish(turn)
    assert (sam.texts(), platform.person("noor").texts()) == (["We deploy on Tuesdays"], ["I lead the payments team"])
    assert len(platform.chat().search_chats("Leeds depot")) == 1
    assert platform.chat().say("I run the Leeds depot.")["outcome"] == "changed"


def test_erase_leaves_nothing_and_a_replay_after_turning_memory_on_brings_nothing_back(platform, marker):
    turn, sam = spread_everywhere(platform, marker), platform.person()
    sam.add(f"Our head office is in {marker}", scope="org")
    sam.add(f"Send {marker} the quote", due_at="2099-01-01T09:00:00Z")
    platform.configure(learning="each_fifth_turn")
    assert platform.chat().say(f"I run the {marker} depot.")["reason"] == "deferred"
    sam("POST", "/v1/me/erase")
    assert_gone(platform, marker)
    assert sam.status("GET", f"/v1/turns/{turn['id']}") == 404
    assert platform.chat().say("I run the Leeds depot.")["reason"] == "person_memory_off"
    assert platform.sql("SELECT FROM passages WHERE org_id = $1", platform.org) == []

    sam("PATCH", "/v1/me/settings", ALL_ON)
    platform.configure(learning="each_turn")
    assert platform.publish(turn)["steps"] == []
    assert_gone(platform, marker)
    assert platform.chat().say("I run the Leeds depot.")["outcome"] == "changed"


def test_erase_catches_turns_in_flight(platform, marker):
    sam, chat = platform.person(), platform.chat()
    turns = [chat.turn(f"I run bay {number} of the {marker} depot.") for number in range(40)]
    platform("POST", "/v1/turns/batch", {"turns": turns})
    sam("POST", "/v1/me/erase")
    sam("PATCH", "/v1/me/settings", ALL_ON)
    assert set(platform.tables_holding(marker)) <= {"bus_log", "parcels"}
    assert not any(receipt["steps"] for receipt in platform.publish_all(turns))
    wait_until(lambda: platform.tables_holding(marker) == [], "the pipeline to let go of it", 60)


@pytest.mark.parametrize("removal", ["delete", "reset", "erase", "chat", "member", "workspace", "org"])
def test_a_turn_that_the_bus_took_before_a_removal_is_not_learned_after_it(local, marker, removal):
    sam, chat, words = local.person(), local.chat(workspace_id="red"), f"I run the {marker} depot"
    memory = sam.add(words) if removal == "delete" else None
    # The platform's own clock says that it is from the future, and is not believed.
    turn, received_at = chat.turn(f"{words}.", at="2099-01-01T00:00:00Z"), datetime.now(UTC)
    if memory:
        sam("DELETE", f"/v1/memories/{memory['id']}")
    elif removal in ("reset", "erase"):
        sam("POST", f"/v1/me/{removal}")
    else:
        local.inform(
            f"{removal}.deleted", chat={"id": chat.fields["id"]}, member={"id": "sam"}, workspace={"id": "red"}
        )
    local.person()("PATCH", "/v1/me/settings", ALL_ON)
    local.inform("workspace.updated", workspace={"id": "red", "enabled": True})
    deliver_late(local, turn, received_at)
    assert set(local.tables_holding(marker)) <= {"bus_log", "outbox"} | ({"passages"} if removal == "reset" else set())
    assert local.chat(workspace_id="red").say(f"{words}.")["outcome"] == "changed"


@contextmanager
def down(process):
    process.kill()
    try:
        yield
    finally:
        process.start()
        process.wait_until_ready()


def points_among(platform, ids):
    qdrant, client = platform.deployment.processes["qdrant"].url, platform.client
    [build] = platform.sql("SELECT id FROM vector_indexes WHERE state = 'active'")
    [name] = [name for name in client.get(f"{qdrant}/stand-in/collections").json() if build[0].hex in name]
    points = client.post(f"{qdrant}/collections/{name}/points/scroll", json={"limit": 10**6}).json()["result"]["points"]
    return [point for point in points if point["id"] in ids]


def test_on_kafka_250_memories_are_erased_while_the_vector_store_is_down(kafka_deployment, marker):
    with platform_on(kafka_deployment) as platform:
        sam, chat = platform.person(), platform.chat()
        platform.publish_all([chat.turn(f"Remember that bay {bay} holds {marker} paint.") for bay in range(250)])
        ids = {str(row[0]) for row in platform.sql("SELECT id FROM memories WHERE org_id = $1", platform.org)}
        assert len(ids) > 200
        wait_until(lambda: len(points_among(platform, ids)) == len(ids), "the vectors", 120)
        with down(kafka_deployment.processes["qdrant"]):
            sam("POST", "/v1/me/erase")
            assert platform.tables_holding(marker) == []
            assert marker not in json.dumps(sam("GET", "/v1/export"))
        assert sam.search(f"{marker} paint") == []
        wait_until(lambda: points_among(platform, ids) == [], "the vectors to be deleted", 120)


def test_deleting_a_chat_takes_its_archive_notes_and_quotes_and_leaves_its_memories(local, marker):
    turn = spread_everywhere(local, marker)
    local.inform("chat.deleted", chat={"id": turn["chat"]["id"]})
    assert set(local.tables_holding(marker)) - {"bus_log", "outbox"} == {"memories", "subjects"}
    assert local.person().texts() == [f"My manager is Imogen {marker}"]


def test_deleting_a_person_erases_them_and_takes_their_name_off_shared_entries(local, marker):
    spread_everywhere(local, marker)
    sam, speaker = local.person(workspaces=RED), {"id": "sam", "name": f"Sam {marker}"}
    local.inform("member.updated", member=speaker | {"email": f"{marker}@example.com"})
    local.chat(visibility="workspace", workspace_id="red").say("I'll send the renewal quote on Friday.", user=speaker)
    local.inform("member.deleted", member={"id": "sam"})
    assert_gone(local, marker)
    [entry] = local.person("noor", workspaces=RED).memories()
    assert (entry["origin"]["author_id"], entry["commitment"]["owner_id"], entry["evidence"]) == (None, None, [])
    assert sam.status("GET", "/v1/memories") == sam.status("POST", "/v1/memories", {"text": "I am back"}) == 401


def test_deleting_a_workspace_deletes_all_of_it_and_nothing_else(local, marker):
    local.configure(preset="team", chat_search=True)
    sam = local.person(workspaces={"red": "member", "blue": "member"})
    local.chat(visibility="workspace", workspace_id="red").say(f"Remember that our pallet supplier is {marker}.")
    local.chat(workspace_id="red").say(f"Remember that I prefer the {marker} font.")
    sam.add("We deploy on Tuesdays", scope="workspace", workspace_id="blue")
    assert len(sam.texts()) == 3
    local.inform("workspace.deleted", workspace={"id": "red"})
    assert set(local.tables_holding(marker)) <= {"bus_log", "outbox"}
    assert sam.texts() == ["We deploy on Tuesdays"]


def test_deleting_an_organization_deletes_all_of_it_and_ends_its_keys_and_tokens(local, marker):
    spread_everywhere(local, marker)
    admin = local.admin()
    admin.add(f"Our head office is in {marker}", scope="org")
    key = local.bearer(admin("POST", "/v1/org/keys", {"name": marker})["key"])
    with platform_on(local.deployment) as neighbour:
        neighbour.org = f"{local.org}/eu"
        neighbour.person().add("I run the Leeds depot")
        local.inform("org.deleted")
        assert neighbour.person().texts() == ["I run the Leeds depot"]
    assert_gone(local, marker)
    assert admin.status("GET", "/v1/memories") == key.status("GET", "/v1/memories") == 401
