"""Each preset, and the settings that they bundle: approvals, each fifth turn, sharing by default, admin review."""

import pytest

from tests.model.rules import PRESETS
from tests.support import deployments
from tests.support.machine import wait_until
from tests.support.platform import platform_on

OWN, TEAM, ORG = "I run the Leeds depot", "Our pallet supplier is Norvane", "The company's fiscal year starts in April"
WORK = "We decided to move the billing service to Postgres"
RED = {"red": "member"}


def given_in(chat, message=None):
    return {memory["text"] for memory in chat.context(message)["memories"]}


@pytest.fixture
def per_agent(local):
    local.configure(preset="per-agent")
    for agent in ("scout", "scribe"):
        local.inform("agent.updated", agent={"id": agent, "memory": True})
    return local


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_is_a_bundle_whose_settings_can_be_changed_alone(local, preset):
    local.configure(preset="per-agent", timezone="Asia/Tokyo")
    settings = local.configure(preset=preset)
    assert (PRESETS[preset] | {"timezone": "Asia/Tokyo"}).items() <= settings.items()
    flipped = {"chat_search": not settings["chat_search"]}
    assert local.configure(**flipped) == local.configure(preset=preset, **flipped) == settings | flipped


@pytest.mark.parametrize(
    ("preset", "at_the_start", "searches_chats"),
    [
        ("standard", {OWN, TEAM, ORG}, True),
        ("personal", {OWN}, True),
        ("per-agent", {ORG}, False),
        ("curated", {OWN, ORG}, False),
        ("simple", {OWN}, False),
        ("team", {OWN, TEAM}, False),
    ],
)
def test_each_preset_gives_a_chat_its_own_kinds_of_memory(local, preset, at_the_start, searches_chats):
    local.chat().say(f"{OWN}.")
    local.person(workspaces=RED).add(TEAM, scope="workspace", workspace_id="red")
    local.admin().add(ORG, scope="org")
    local.configure(preset=preset)
    chat = local.chat(workspace_id="red")
    assert (given_in(chat), bool(chat.search_chats("Leeds depot"))) == (at_the_start, searches_chats)
    assert OWN in given_in(chat, "Which depot do I run?")


def test_per_agent_memory_starts_off_and_stays_with_its_agent_under_any_preset(per_agent):
    assert per_agent.chat(agent_id="new").say(f"Remember that {OWN}.")["reason"] == "agent_memory_off"
    per_agent.chat(agent_id="scout").say(f"Remember that {OWN}.")
    for preset in ("per-agent", "standard", "team"):
        per_agent.configure(preset=preset)
        assert [per_agent.chat(agent_id=agent).search(OWN) for agent in ("scout", "scribe", None)] == [[OWN], [], []]
    assert [memory["agent_id"] for memory in per_agent.person().memories()] == ["scout"]


def test_the_fifth_turn_covers_all_five_and_remember_does_not_wait(per_agent):
    chat, sam = per_agent.chat(agent_id="scout"), per_agent.person()
    assert chat.say(f"{OWN}.")["reason"] == "deferred"
    chat.say("What is the capital of Peru?")
    chat.say("Remember that I prefer short answers.")
    chat.say("Thanks!")
    assert sam.texts() == ["I prefer short answers"]
    assert len(chat.say("My manager is Imogen Vale.")["steps"]) == 2
    assert set(sam.texts()) == {OWN, "I prefer short answers", "My manager is Imogen Vale"}


def test_a_chat_that_goes_quiet_is_caught_up(tmp_path):
    with deployments.embedded(tmp_path, quiet_chat_seconds=1) as deployment, platform_on(deployment) as platform:
        platform.configure(learning="each_fifth_turn")
        assert platform.chat().say(f"{OWN}.")["reason"] == "deferred"
        sam = platform.person()
        wait_until(lambda: sam.texts() == [OWN], "the quiet chat to be learned from", 60)


def finish_the_five(chat):
    chat.platform.publish_all([chat.turn("Thanks!") for _ in range(4)])


def test_a_held_turn_is_not_learned_once_its_chat_is_shared(per_agent):
    chat = per_agent.chat(agent_id="scout")
    chat.say(f"{OWN}.")
    chat.share()
    # A request to forget catches up on all that is held.
    other = per_agent.chat(agent_id="scout")
    other.assistant("POST", "/v1/memories/forget", {"query": "my shoe size", "chat": other.fields})
    assert per_agent.person().texts() == per_agent.sql("SELECT FROM held_turns WHERE org_id = $1", per_agent.org) == []


def test_a_change_of_preset_does_not_widen_a_turn_that_is_being_held(per_agent):
    per_agent.configure(admin_review=False)
    chat = per_agent.chat(agent_id="scout", workspace_id="red")
    chat.say(f"{WORK}.")
    per_agent.configure(preset="team", learning="each_fifth_turn", admin_review=True)
    finish_the_five(chat)
    assert [(memory["scope"], memory["agent_id"]) for memory in per_agent.person().memories()] == [
        ("personal", "scout")
    ]
    assert per_agent.admin().texts(owner_id="sam") == []


def test_a_save_that_asks_waits_for_the_person_and_a_refusal_holds_for_its_turn(per_agent):
    per_agent.inform("agent.updated", agent={"id": "scout", "save": "ask"})
    chat, sam = per_agent.chat(agent_id="scout"), per_agent.person()
    agreed, refused = chat.save(OWN), chat.save("My manager is Imogen Vale")
    assert (agreed["status"], chat.search(OWN), chat.search(OWN, status="waiting")) == ("waiting", [], [])
    assert chat.assistant.status("POST", f"/v1/memories/{agreed['id']}/keep", {"chat": chat.fields}) == 404
    sam("POST", f"/v1/memories/{agreed['id']}/keep")
    sam("POST", f"/v1/memories/{refused['id']}/drop")
    assert chat.say("Remember that my manager is Imogen Vale.")["reason"] == "refused_before"
    assert (sam.texts(), sam.texts(status="waiting"), chat.search(OWN)) == ([OWN], [], [OWN])
    assert per_agent.chat(agent_id="scribe").save("I prefer short answers")["status"] == "kept"


def test_a_search_that_asks_needs_a_grant_each_time_and_context_never_asks(per_agent):
    per_agent.inform("agent.updated", agent={"id": "scout", "search": "ask"})
    chat, sam = per_agent.chat(agent_id="scout"), per_agent.person()
    chat.save(OWN)

    def approval():
        answer = chat.assistant("POST", "/v1/memories/search", {"query": OWN, "chat": chat.fields})
        assert answer["results"] == []
        assert sam("GET", "/v1/approvals")["approvals"] == [answer["approval"]]
        return f"/v1/approvals/{answer['approval']['id']}"

    sam("POST", f"{approval()}/refuse")
    grant = f"{approval()}/grant"
    assert [other.status("POST", grant) for other in (chat.assistant, per_agent.admin())] == [404, 404]
    sam("POST", grant)
    assert chat.search(OWN) == [OWN]
    assert approval() not in grant
    assert given_in(chat, "Which depot do I run?") == {OWN}


def test_curated_learns_nothing_in_the_background_and_asks_before_every_save(local):
    local.configure(preset="curated")
    assert local.chat().say("I lead the payments team.")["reason"] == "background_learning_off"
    receipt = local.chat().say(f"Remember that {OWN}.")
    assert (receipt["outcome"], receipt["reason"]) == ("changed", "waiting_for_approval")
    assert (local.person().texts(), local.person().texts(status="waiting")) == ([], [OWN])
    assert local.person().add("I prefer short answers")["status"] == "kept"


def test_with_approval_on_every_way_in_waits(local):
    local.configure(approval="every_save")
    chat, sam = local.chat(), local.person()
    chat.save(OWN)
    chat.say("My manager is Imogen Vale.")
    call = {"name": "save_memory", "arguments": {"text": "I prefer short answers"}}
    headers = {"Accept": "application/json, text/event-stream", "Notewell-Chat": "c", "Notewell-Visibility": "private"}
    chat.assistant.request("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}, headers)
    started = sam("POST", "/v1/imports", {"text": "- I write our reports in Portuguese"})
    wait_until(lambda: sam("GET", f"/v1/imports/{started['id']}")["state"] == "done", "the import", 60)
    assert (sam.texts(), len(sam.texts(status="waiting")), given_in(chat)) == ([], 4, set())


def test_a_late_turn_does_not_slip_into_history_without_approval(local):
    sam = local.person()
    sam.add("Our standup is at 10")
    local.configure(approval="every_save")
    assert (
        local.chat().say("Remember that our standup is at 9.", at="2020-01-01T10:00:00Z")["reason"]
        == "newer_value_known"
    )
    assert sam.texts(status="superseded") == sam.texts(as_of="2020-06-01T00:00:00Z") == []


def test_in_team_work_is_shared_and_what_is_about_the_person_is_not(local):
    local.configure(preset="team")
    chat, noor = local.chat(workspace_id="red"), local.person("noor", workspaces=RED)
    private = ["I prefer short answers.", "I'm thinking of applying for a job in Lisbon next year."]
    private.append("Remember this, but keep it private: our pallet supplier is Norvane.")
    local.publish_all([chat.turn(text) for text in [f"{WORK}.", *private]])
    assert [(memory["text"], memory["evidence"]) for memory in noor.memories()] == [(WORK, [])]
    own = " ".join(local.person().texts(scope="personal"))
    assert "short answers" in own and "Norvane" in own


def test_in_team_private_entries_stay_in_their_workspace_and_reach_ones_own_workflow(local):
    local.configure(preset="team")
    local.chat(workspace_id="red").save(OWN, scope="personal")
    assert given_in(local.chat(workspace_id="red", surface="workflow")) == {OWN}
    assert given_in(local.chat(workspace_id="red", surface="workflow", visibility="workspace")) == set()
    assert given_in(local.chat("noor", workspace_id="red", surface="workflow")) == set()
    local.configure(preset="standard")
    assert [given_in(local.chat(workspace_id=workspace)) for workspace in ("red", "blue")] == [{OWN}, set()]


def test_turning_team_on_shares_nothing_that_was_private(local):
    local.chat(workspace_id="red").say(f"{WORK}.")
    local.configure(preset="team")
    assert (local.person().texts(), local.person("noor", workspaces=RED).texts()) == ([WORK], [])


def test_admin_review_covers_only_what_was_stored_while_it_was_on_and_is_audited(local):
    sam, admin = local.person(), local.admin()
    before = sam.add("My manager is Imogen Vale")
    local.configure(admin_review=True)
    during = sam.add(OWN)
    assert sam("GET", "/v1/me")["org"]["admin_review"] is True
    assert admin.texts(owner_id="sam") == admin.search(OWN, owner_id="sam") == [OWN]
    assert admin.search("Imogen Vale", owner_id="sam") == admin.texts() == []
    assert admin("GET", "/v1/memories/counts", owner_id="sam")["kept"] == 1
    assert [admin.status("GET", f"/v1/memories/{memory['id']}") for memory in (during, before)] == [200, 404]
    assert local.person("noor").status("GET", "/v1/memories?owner_id=sam") == 404
    assert "Leeds" not in admin("GET", "/v1/export", format="csv")
    looks = [(e["actor_id"], e["action"]) for e in admin("GET", "/v1/org/audit")["entries"] if e["owner_id"] == "sam"]
    assert looks == [("ada", f"review.{look}") for look in ("inspect", "inspect", "count", "search", "search", "list")]
    local.configure(admin_review=False)
    assert admin.status("GET", f"/v1/memories/{during['id']}") == 404


def test_review_shows_no_title_or_earlier_value_from_before_it_was_on(local):
    sam, admin = local.person(), local.admin()
    old = sam.add("Priya Quillfeather leads the design team")
    local.configure(admin_review=True)
    new = sam("PATCH", f"/v1/memories/{old['id']}", {"text": "Priya leads the research team"})
    assert new["subject"]["title"] == "Priya Quillfeather"
    paths = [
        "/v1/memories",
        "/v1/subjects",
        f"/v1/subjects/{new['subject']['id']}",
        f"/v1/memories/{new['id']}/history",
    ]
    for shown in (str(admin("GET", path, owner_id="sam")) for path in paths):
        assert "research" in shown and "Quillfeather" not in shown


def test_deleting_under_review_takes_a_permission_and_nothing_else_can_be_changed(local):
    local.configure(admin_review=True)
    path = f"/v1/memories/{local.person().add(OWN)['id']}"
    writer = local.admin(permissions=["memory-write"])
    assert local.admin().status("DELETE", path) == 403
    assert local.person("noor", permissions=["memory-write"]).status("DELETE", path) == 404
    assert (writer.status("PATCH", path, {"text": "I run nothing"}), writer.status("POST", f"{path}/drop")) == (
        404,
        404,
    )
    writer("DELETE", path)
    assert local.person().texts() == []
    assert (
        writer("GET", "/v1/org/audit")["entries"][0].items() >= {"action": "review.delete", "owner_id": "sam"}.items()
    )
