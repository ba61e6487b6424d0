"""Waiting, Kept and Dropped; retraction; a memory's history; and turns that are edited or deleted."""

import pytest

OWN, FAX = "I run the Leeds depot", "Invoices go by fax"
IMOGEN, OTTO, ZARA = (f"My manager is {name}" for name in ("Imogen Vale", "now Otto Brandt", "now Zara Quill"))
RED = {"red": "member"}


def act(person, memory, action):
    return person("POST", f"/v1/memories/{memory['id']}/{action}")


def test_many_are_kept_or_dropped_at_once_or_none_is(local):
    local.configure(approval="every_save")
    sam, noors = local.person(), local.chat("noor").save(OWN)
    ids = [local.chat().save(text)["id"] for text in (OWN, IMOGEN, "I prefer short answers")]
    assert sam.status("POST", "/v1/memories/review", {"action": "keep", "ids": [*ids, noors["id"]]}) == 404
    assert sam.texts() == []
    sam("POST", "/v1/memories/review", {"action": "keep", "ids": ids[:2]})
    sam("POST", "/v1/memories/review", {"action": "drop", "ids": ids[2:]})
    assert sam("GET", "/v1/memories/counts") == {"kept": 2, "dropped": 1, "waiting": 0, "superseded": 0, "retracted": 0}


def test_restore_puts_a_memory_back_where_it_was_dropped_from(local):
    local.configure(approval="every_save")
    sam = local.person()
    for memory in (sam.add(OWN), local.chat().save(IMOGEN)):
        assert act(sam, memory, "drop")["status"] == "dropped"
        assert memory["text"] not in local.chat().search(memory["text"])
        assert act(sam, memory, "restore")["status"] == memory["status"]
    assert (sam.texts(), sam.texts(status="waiting")) == ([OWN], [IMOGEN])


def test_a_suggestion_shows_what_it_would_replace_and_keeping_it_does(local):
    sam = local.person()
    old = sam.add(IMOGEN)
    local.configure(approval="every_save")
    suggested = local.chat().save(OTTO)
    assert (suggested["would_replace"], sam.texts()) == ({"id": old["id"], "text": IMOGEN}, [IMOGEN])
    act(sam, suggested, "keep")
    assert (sam.texts(), sam.texts(status="superseded")) == ([OTTO], [IMOGEN])


def test_adding_by_hand_approves_the_same_waiting_words_and_no_others(local):
    local.configure(approval="every_save")
    sam, waiting = local.person(), "We buy our coffee from Bovefowick"
    local.chat().save(waiting)
    added = sam.add("The cable contract is with Kukokewick")
    assert (sam.texts(), sam.texts(status="waiting")) == ([added["text"]], [waiting])
    sam.add(waiting)
    assert (len(sam.texts()), sam.texts(status="waiting")) == (2, [])


def test_a_dropped_suggestion_is_not_made_again(local):
    local.configure(approval="every_save")
    sam = local.person()
    act(sam, local.chat().save(OWN), "drop")
    assert local.chat().say(f"{OWN}.")["reason"] == "refused_before"
    assert sam.texts(status="waiting") == []


def test_an_edit_is_filtered_and_leaves_the_old_words_as_history(local):
    sam = local.person()
    path = f"/v1/memories/{sam.add(OWN)['id']}"
    assert sam.request("PATCH", path, {"text": "My password is fake-pw-123"}).json()["code"] == "blocked"
    sam("PATCH", path, {"text": "I run the York depot"})
    assert local.chat().search("Which depot do I run?") == ["I run the York depot"]
    assert [memory["text"] for memory in sam("GET", f"{path}/history")["memories"]] == ["I run the York depot", OWN]
    assert sam.status("PATCH", path, {"text": "I run the Hull depot"}) == 409


def test_history_and_as_of_say_what_was_true_when(local):
    chat, sam = local.chat(), local.person()
    for year, text in enumerate((IMOGEN, OTTO, ZARA), start=2021):
        chat.say(f"{text}.", at=f"{year}-01-01T00:00:00Z")
    [current] = sam.memories()
    line = sam("GET", f"/v1/memories/{current['id']}/history")["memories"]
    assert [(memory["text"], memory["ended_at"]) for memory in line] == [
        (ZARA, None),
        (OTTO, "2023-01-01T00:00:00Z"),
        (IMOGEN, "2022-01-01T00:00:00Z"),
    ]
    for year, true_then in ((2020, []), (2021, [IMOGEN]), (2022, [OTTO]), (2024, [ZARA])):
        then = f"{year}-01-01T00:00:00Z"
        assert sam.texts(as_of=then) == chat.search("Who is my manager?", as_of=then) == true_then


def test_workspace_memory_is_a_record_that_its_author_or_the_owner_can_retract(local):
    sam, noor = local.person(workspaces=RED), local.person("noor", workspaces=RED)
    olu = local.person("olu", workspaces={"red": "owner"})
    entries = [sam.add(text, scope="workspace", workspace_id="red") for text in (FAX, "We deploy on Tuesdays")]
    path = f"/v1/memories/{entries[0]['id']}"
    changes = [("DELETE", path), ("PATCH", path, {"text": "Invoices go by post"}), ("POST", f"{path}/drop")]
    changes.append(("DELETE", f"/v1/subjects/{entries[0]['subject']['id']}"))
    assert {person.status(*change) for person in (sam, olu) for change in changes} == {403}
    assert noor.status("POST", f"{path}/retract") == 403
    act(sam, entries[0], "retract")
    act(olu, entries[1], "retract")
    chat = local.chat("noor", workspace_id="red")
    assert (
        noor.texts() == noor.search(FAX) == chat.search(FAX, status="retracted") == chat.context(FAX)["memories"] == []
    )
    assert (len(noor.texts(status="retracted")), sam.status("POST", f"{path}/restore")) == (2, 409)


@pytest.mark.parametrize(
    ("entry", "reworded"),
    [
        (FAX, "We send our invoices by fax"),
        ("We deploy on Tuesdays", "Tuesday is our deploy day"),
        ("Our pallet supplier is Norvane", "We buy our pallets from Norvane"),
    ],
)
def test_a_retracted_entry_stays_out_through_replays_and_other_words_until_added_by_hand(local, entry, reworded):
    sam = local.person(workspaces=RED)
    sams, noors = (local.chat(user, "workspace", workspace_id="red") for user in ("sam", "noor"))
    local.publish(turn := sams.turn(f"Remember this: {entry}."))
    act(sam, sam.memories()[0], "retract")
    local.publish(turn)
    for words in (entry, reworded):
        assert noors.say(f"Remember this: {words}.")["reason"] == "refused_before"
    assert sam.texts() == []
    assert noors.say("Remember this: the warehouse closes at six.")["outcome"] == "changed"
    assert sam.add(entry, scope="workspace", workspace_id="red")["status"] == "kept"


def test_a_private_entry_is_learned_again_after_a_delete_and_not_after_a_retraction(local):
    sam = local.person()
    sam("DELETE", f"/v1/memories/{sam.add(OWN)['id']}")
    assert local.chat().say(f"{OWN}.")["outcome"] == "changed"
    act(sam, sam.memories()[0], "retract")
    assert (local.chat().say(f"{OWN}.")["reason"], sam.texts()) == ("refused_before", [])


def test_deleting_a_turn_takes_what_rested_on_it_and_brings_back_what_that_replaced(platform):
    chat, sam = platform.chat(), platform.person()
    chat.say(f"{IMOGEN}.")
    platform.publish(turn := chat.turn("My manager is now Otto Marlwick."))
    assert sam.texts(status="superseded") == [IMOGEN]
    platform.inform("turn.deleted", turn={"id": turn["id"]})
    assert (sam.texts(), sam.texts(status="superseded"), chat.search("Who is my manager?")) == ([IMOGEN], [], [IMOGEN])
    platform.publish(turn)
    assert sam.texts() == [IMOGEN]
    assert set(platform.tables_holding("Marlwick")) <= {"bus_log", "outbox"}


def test_editing_a_turn_replaces_its_memory_and_its_archive_text(local):
    chat = local.chat()
    chat.say("I prefer short answers.", replaces=chat.say(f"{OWN}.")["turn_id"])
    assert local.person().texts() == ["I prefer short answers"]
    assert "Leeds" not in str(local.chat().search_chats("Leeds depot"))


def test_a_memory_with_other_evidence_outlives_one_of_its_turns(local):
    first, second = (local.chat().say(f"{OWN}.")["turn_id"] for _ in range(2))
    local.inform("turn.deleted", turn={"id": first})
    assert [evidence["turn_id"] for evidence in local.person().memories()[0]["evidence"]] == [second]


def test_what_an_assistant_saved_during_a_turn_goes_with_it_and_what_was_added_by_hand_stays(local):
    chat = local.chat()
    chat.save(OWN)
    local.person().add(IMOGEN)
    local.inform("turn.deleted", turn={"id": chat.say(f"{OWN}. {IMOGEN}.")["turn_id"]})
    assert local.person().texts() == [IMOGEN]


def test_a_workspace_entry_outlives_its_turn_without_the_quote(local):
    receipt = local.chat(visibility="workspace", workspace_id="red").say("Remember that we deploy on Tuesdays.")
    local.inform("turn.deleted", turn={"id": receipt["turn_id"]})
    assert [memory["evidence"] for memory in local.person(workspaces=RED).memories()] == [[]]


def test_a_turn_that_arrives_after_its_deletion_has_no_effect(local):
    turn = local.chat().turn(f"{OWN}.")
    local.inform("turn.deleted", turn={"id": turn["id"]})
    assert local.publish(turn)["steps"] == local.person().texts() == local.chat().search_chats(OWN) == []
