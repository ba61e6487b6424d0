import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.machine import wait_until

BILLING = ["Billing runs on Postgres", "Invoices go out on the first of the month", "Priya approves every refund"]


def texts(context):
    return [memory["text"] for memory in context["memories"]]


def test_search_finds_by_meaning_and_across_languages(local):
    sam = local.person()
    for text in (*BILLING, "Die Kantine schließt freitags um eins"):
        sam.add(text)
    assert sam.search("when are customers billed")[0] == BILLING[1]
    assert sam.search("what time does the canteen close on Friday")[0].startswith("Die Kantine")


@pytest.mark.parametrize("query", ["volcano heights", "Priya's favourite film", "QX-7731", "?"])
def test_search_finds_nothing_about_what_was_never_recorded(local, query):
    sam = local.person()
    for text in BILLING:
        sam.add(text)
    assert sam.search(query) == []


def test_an_id_is_first_among_five_hundred_like_it(local):
    sam = local.person()
    for number in range(7500, 8000):
        sam.add(f"Ticket QX-{number} is about a slow report")
    for query in ("QX-7731", "what is qx-7731 about?"):
        assert sam.search(query)[0] == "Ticket QX-7731 is about a slow report"
    assert len(sam.search("slow report", limit=100)) == 100


def test_a_filter_reaches_past_the_nearest_memories(local):
    sam = local.person()
    for number in range(100, 160):
        sam.add(f"Invoice INV-{number} is paid by bank transfer", kind="fact")
    sam.add("We settle bills through the bank", kind="decision")
    assert sam.search("how are invoices paid", kind="decision") == ["We settle bills through the bank"]


def test_filters_narrow_a_search(local):
    sam = local.person(workspaces={"ops": "member"})
    mine = sam.add("Billing runs on Postgres", kind="fact")
    ours = sam.add("Billing is frozen in December", kind="rule", scope="workspace", workspace_id="ops")
    tomorrow = (datetime.now(UTC) + timedelta(1)).isoformat()
    assert sam.search("billing", kind="fact") == sam.search("billing", scope="personal") == [mine["text"]]
    assert sam.search("billing", workspace_id="ops") == [ours["text"]]
    assert mine["text"] in sam.search("billing", subject=mine["subject"]["title"].upper())
    assert len(sam.search("billing", until=tomorrow)) == len(sam.search("billing", owner_id="sam")) == 2
    for nothing in ({"since": tomorrow}, {"subject": "Other"}, {"status": "dropped"}, {"owner_id": "noor"}):
        assert sam.search("billing", **nothing) == []


def test_a_chat_sees_what_was_true_then_but_never_other_statuses_or_evidence(local):
    chat = local.chat()
    chat.say("Remember that I live in Dundee", at="2020-01-01T09:00:00Z")
    chat.say("Remember that I live in Ghent", at="2022-01-01T09:00:00Z")
    assert chat.search("where do I live", as_of="2021-01-01T00:00:00Z") == ["I live in Dundee"]
    assert chat.search("where do I live", as_of="2019-01-01T00:00:00Z") == []
    assert chat.search("where do I live", status="superseded") == ["I live in Ghent"]
    assert local.person().search("where do I live", status="superseded") == ["I live in Dundee"]
    [hit] = chat.assistant("POST", "/v1/memories/search", {"query": "Ghent", "chat": chat.fields})["results"]
    assert hit["memory"]["evidence"] == []


def test_reads_follow_each_write_and_removal_at_once(platform):
    sam, chat = platform.person(), platform.chat()
    for word in ("Zorblat", "Quenwick"):
        assert word not in chat.context()["text"]
        assert not any(word in hit["text"] for hit in chat.search_chats(word))
        saved = sam.add(f"Our build server is called {word}")
        turn = platform.chat().turn(f"How do I restart {word}?")
        platform.publish(turn)
        assert word in chat.context()["text"] and chat.search(word) == [saved["text"]]
        assert chat.search_chats(word)[0]["turn_id"] == turn["id"]
        platform.inform("turn.deleted", turn={"id": turn["id"]})
        sam("DELETE", f"/v1/memories/{saved['id']}")
        assert word not in str([chat.context(word), chat.search(word), chat.search_chats(word)])


def test_context_follows_a_rename_a_hidden_project_and_a_commitment_falling_due(local):
    due = datetime.now(UTC) + timedelta(seconds=5)
    local.person("noor", workspaces={"ops": "member"}).add("I own the ledger", scope="workspace", workspace_id="ops")
    local.chat(project={"id": "p1"}).say("Remember that in this project the launch venue is the old mill")
    local.person().add("Send the quote", kind="commitment", due_at=due.isoformat())
    chat = local.chat(workspace_id="ops")
    assert "[workspace, from a member] I own the ledger" in chat.context()["text"]
    local.inform("member.updated", member={"id": "noor", "name": "Noor Haddad"})
    assert "[workspace, from Noor Haddad] I own the ledger" in chat.context()["text"]
    for mode, is_shown in (("project_only", False), ("default", True)):
        local.inform("project.updated", project={"id": "p1", "mode": mode})
        assert ("old mill" in chat.context()["text"]) is is_shown
    time.sleep(max(0, (due - datetime.now(UTC)).total_seconds()))
    assert "overdue since" in chat.context()["text"]


def test_context_opens_the_same_for_any_message_and_adds_what_is_relevant(local):
    sam, chat = local.person(), local.chat()
    sam.add("The colour printer jams on heavy card")
    for number in range(100, 130):
        sam.add(f"Ticket QX-{number} is about a slow report")
    plain, asked = chat.context(budget_tokens=300), chat.context("why is the printer jamming?", budget_tokens=300)
    assert asked["text"].startswith(plain["text"].removesuffix("</notewell-memory>"))
    assert texts(asked)[: len(texts(plain)) + 1] == [*texts(plain), "The colour printer jams on heavy card"]


def test_without_a_profile_section_the_profile_is_among_the_recent(local):
    local.configure(preset="simple")
    local.chat().say("I prefer short answers with bullet points.")
    assert "Recent:\n- [only you] I prefer short answers" in local.chat().context()["text"]


def test_notes_stay_in_their_chat_and_are_withheld_once_it_is_shared(local):
    chat = local.chat()
    chat.assistant("POST", "/v1/notes", {"text": "We are on step three", "chat": chat.fields})
    assert "step three" in chat.context()["text"]
    assert local.chat().context()["text"] == ""
    chat.share()
    assert chat.context()["text"] == ""


def test_an_assistant_opens_a_subject_by_name_where_it_may_read_it(local):
    saved, chat, shared = local.person().add(BILLING[2]), local.chat(), local.chat(visibility="shared")
    title = saved["subject"]["title"]
    opened = chat.assistant("POST", "/v1/subjects/open", {"title": title.lower(), "chat": chat.fields})
    assert (texts(opened), opened["steps"][0]["label"]) == ([saved["text"]], f"Recalled {title}")
    assert shared.assistant.status("POST", "/v1/subjects/open", {"title": title, "chat": shared.fields}) == 404


def test_a_detail_at_the_end_of_a_long_reply_is_found_and_its_chat_can_be_read(local):
    past, chat = local.chat(title="Deploys"), local.chat()
    reply = "First check that the cluster is healthy. " * 200 + "Finally, pass the flag --drain-timeout."
    turns = [past.turn(f"Question {number}?", reply if number == 3 else "Okay.") for number in range(7)]
    local.publish_all(turns)
    hit = chat.search_chats("drain timeout")[0]
    assert (hit["turn_id"], hit["chat_title"]) == (turns[3]["id"], "Deploys")
    assert hit["text"].startswith("Question 3?") and hit["text"].endswith("--drain-timeout.")
    body = {"chat_id": hit["chat_id"], "turn_id": hit["turn_id"], "around": 1, "chat": chat.fields}
    read = [message["text"] for message in chat.assistant("POST", "/v1/chats/read", body)["messages"]]
    assert read == ["Question 2?", "Okay.", "Question 3?", reply, "Question 4?", "Okay."]
    assert local.assistant("noor").status("POST", "/v1/chats/read", body) == 404
    past.share()
    assert chat.assistant.status("POST", "/v1/chats/read", body) == 404


def test_past_chat_search_understands_last_week(local):
    turns = [
        local.chat().turn("How should we set pricing?", at=f"2031-{day}T10:00:00Z")
        for day in ("01-10", "03-05", "03-11")
    ]
    local.publish_all(turns)
    assert local.chat().search_chats("pricing last week", at="2031-03-12T10:00:00Z")[0]["turn_id"] == turns[1]["id"]


def test_a_granted_approval_lets_one_search_through_and_context_never_asks(local):
    local.configure(preset="per-agent")
    local.admin()("PATCH", "/v1/agents/helper/settings", {"memory": True, "search": "ask"})
    chat = local.chat(agent_id="helper")
    chat.save(BILLING[0])
    assert texts(chat.context("billing")) == BILLING[:1]

    def search():
        return chat.assistant("POST", "/v1/memories/search", {"query": "billing", "chat": chat.fields})

    asked = search()
    assert asked["results"] == [] and search()["approval"] == asked["approval"]
    local.person()("POST", f"/v1/approvals/{asked['approval']['id']}/grant")
    assert len(search()["results"]) == 1
    assert search()["approval"]["id"] != asked["approval"]["id"]


def test_a_search_is_counted_as_usage(local):
    local.person().search("billing")
    wait_until(lambda: local.sql("SELECT FROM usage WHERE org_id = $1 AND embedding_tokens > 0", local.org), "usage")


def test_a_deleted_persons_token_reads_nothing(local):
    sam = local.person()
    local.inform("member.deleted", member={"id": "sam"})
    assert sam.status("POST", "/v1/memories/search", {"query": "billing"}) == 401
