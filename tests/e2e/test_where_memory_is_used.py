"""Which chats read and learn which memory, and who else can see it."""

import pytest

OWN, TEAM, ORG = "I run the Leeds depot", "Our pallet supplier is Norvane", "The company's fiscal year starts in April"
RED = {"red": "member"}


def given_in(chat):
    return {memory["text"] for memory in chat.context()["memories"]}


def project(mode):
    return {"id": "dune", "mode": mode}


@pytest.fixture
def stocked(local):
    sam = local.person(workspaces=RED)
    sam.add(OWN)
    sam.add(TEAM, scope="workspace", workspace_id="red")
    local.admin().add(ORG, scope="org")
    return local


@pytest.mark.parametrize(
    ("fields", "reads", "learns_to", "reason"),
    [
        ({}, {OWN, TEAM, ORG}, "personal", None),
        ({"project": project("default")}, {OWN, TEAM, ORG}, "personal", None),
        ({"project": project("project_only")}, {ORG}, None, "project_only"),
        ({"project": project("shared")}, {ORG}, None, "shared_project"),
        ({"surface": "workflow"}, {TEAM, ORG}, None, "read_only_run"),
        ({"surface": "special"}, {TEAM, ORG}, None, "read_only_run"),
        ({"branched_from_other": True}, {TEAM, ORG}, None, "read_only_run"),
        ({"visibility": "shared"}, {ORG}, None, "shared_chat"),
        ({"visibility": "workspace"}, {TEAM, ORG}, "workspace", None),
        ({"visibility": "workspace", "project": project("project_only")}, {TEAM, ORG}, "workspace", None),
        ({"visibility": "public"}, set(), None, "public_chat"),
        ({"surface": "playground"}, set(), None, "surface_without_memory"),
        ({"surface": "deployment"}, set(), None, "surface_without_memory"),
        ({"surface": "api", "visibility": "workspace"}, set(), None, "surface_without_memory"),
    ],
)
def test_each_kind_of_chat_reads_and_learns_what_it_may(stocked, fields, reads, learns_to, reason):
    chat = stocked.chat(workspace_id="red", **fields)
    assert given_in(chat) == reads
    assert {text for text in (OWN, TEAM, ORG) if text in chat.search(text)} == reads
    assert chat.say("Remember that we deploy on Tuesdays.")["reason"] == reason
    learned = [m["scope"] for m in stocked.person(workspaces=RED).memories() if "Tuesdays" in m["text"]]
    assert learned == ([learns_to] if learns_to else [])


def test_an_anonymous_chat_neither_reads_nor_learns(stocked):
    chat = stocked.chat(visibility="workspace", workspace_id="red")
    assert stocked.publish(chat.turn("Remember that we deploy on Tuesdays.", user=None))["reason"] == "anonymous"
    answer = stocked.request("POST", "/v1/context", {"chat": chat.fields}, headers={"Notewell-Org": stocked.org})
    assert answer.json()["memories"] == []


def test_past_chat_search_keeps_to_the_person_and_the_project(local):
    def says(user, word, **fields):
        local.chat(user, **fields).say(f"What does a {word} forklift cost?")

    def finds(user, **fields):
        found = " ".join(hit["text"] for hit in local.chat(user, **fields).search_chats("forklift cost"))
        return {word for word in ("red", "blue", "green", "grey", "pink", "teal") if f" {word} " in found}

    pooled = {"id": "elm", "mode": "shared"}
    says("sam", "red")
    says("sam", "blue", project=project("default"))
    says("noor", "green", project=project("default"))
    says("sam", "grey", project=pooled)
    says("noor", "pink", project=pooled)
    says("sam", "teal", visibility="shared")
    assert (finds("sam"), finds("noor")) == ({"red"}, set())
    assert finds("sam", project=project("default")) == finds("sam", project=project("project_only")) == {"blue"}
    assert finds("sam", project=pooled) == {"grey", "pink"}
    assert finds("sam", visibility="shared") == finds("sam", surface="workflow") == set()
    local.inform("project.updated", project={"id": "elm", "mode": "default"})
    assert finds("sam", project=pooled) == {"grey"}


def test_a_project_whose_chats_give_no_mode_takes_the_directorys(local):
    local.inform("project.updated", project=project("shared"))
    local.chat("noor", project={"id": "dune"}).say("What does a forklift cost?")
    assert len(local.chat("sam", project={"id": "dune"}).search_chats("forklift")) == 1


def test_sharing_a_project_does_not_open_what_was_said_in_it_before(local):
    local.chat("noor", project=project("default")).say("What does a forklift cost?")
    local.inform("project.updated", project=project("shared"))
    assert local.chat("sam", project=project("shared")).search_chats("forklift") == []
    assert len(local.chat("noor", project=project("shared")).search_chats("forklift")) == 1


@pytest.mark.parametrize("visibility", ["shared", "workspace", "public"])
def test_once_a_chat_is_shared_a_turn_that_still_calls_it_private_is_not_learned(platform, visibility):
    chat = platform.chat(workspace_id="red")
    before = chat.say(f"{OWN}.")
    chat.share(visibility)
    assert chat.say("I lead the payments team.")["outcome"] == "skipped"
    assert (given_in(chat), platform.person(workspaces=RED).texts()) == (set(), [OWN])
    assert platform.chat().search_chats("Leeds depot") == []
    assert platform.person()("GET", f"/v1/turns/{before['turn_id']}")["steps"] == before["steps"]


def test_project_details_go_to_project_memory_which_project_only_hides(local):
    inside, outside = local.chat(project=project("default")), local.chat()
    inside.say("We decided to build the Dune dashboard in Svelte.")
    inside.say("I prefer short answers.")
    general, detail = local.person().memories()
    assert (general["project_id"], detail["project_id"]) == (None, "dune")
    assert detail["text"] in outside.search("Svelte")
    assert general["text"] in given_in(inside)
    assert given_in(local.chat("noor", project=project("default"))) == set()

    local.inform("project.updated", project=project("project_only"))
    assert (outside.search("Svelte"), local.person().texts()) == ([], [general["text"]])
    assert "dune" not in outside.context("Svelte")["text"].lower()
    local.inform("project.updated", project=project("default"))
    assert detail["text"] in outside.search("Svelte")


def test_workspace_memory_reaches_members_in_that_workspace_only(stocked):
    assert given_in(stocked.chat("noor", workspace_id="red")) == {TEAM, ORG}
    assert given_in(stocked.chat("noor", workspace_id="blue")) == given_in(stocked.chat("noor")) == {ORG}
    assert stocked.person("noor", workspaces={"blue": "owner"}).texts() == stocked.admin().texts() == [ORG]


def test_a_person_cannot_join_a_workspace_by_naming_it(stocked):
    noor, chat = stocked.person("noor"), {"id": "c", "visibility": "workspace", "workspace_id": "red"}
    assert noor.search(TEAM, chat=chat) == noor.texts(workspace_id="red") == []
    assert noor.status("POST", "/v1/memories", {"text": OWN, "scope": "workspace", "workspace_id": "red"}) == 404


def test_remember_for_the_team_shares_that_statement_and_not_its_chat(local):
    chat = local.chat(workspace_id="red")
    chat.say(f"{OWN}.")
    chat.say("Remember for the team that we deploy on Tuesdays.")
    noor = local.person("noor", workspaces=RED)
    [shared] = noor.memories()
    assert ("Tuesdays" in shared["text"], shared["evidence"]) == (True, [])
    with noor.events() as stream:
        event = next(stream)[2]
    assert (event["memory_id"], event["chat_id"], event["turn_id"]) == (shared["id"], None, None)


def test_evidence_from_a_workspace_chat_is_shown_while_the_workspace_can_open_it(local):
    chat, noor = local.chat(visibility="workspace", workspace_id="red"), local.person("noor", workspaces=RED)
    chat.say("Remember that we deploy on Tuesdays.")
    assert "Tuesdays" in noor.memories()[0]["evidence"][0]["quote"]
    chat.share("private")
    assert noor.memories()[0]["evidence"] == []


def test_leaving_a_workspace_ends_access_whatever_a_token_or_chat_says(stocked):
    sam, membership = stocked.person(workspaces=RED), {"workspace": {"id": "red"}, "member": {"id": "sam"}}
    [entry] = sam.memories(scope="workspace")
    stocked.inform("workspace.member_removed", **membership)
    assert set(sam.texts()) == given_in(stocked.chat(workspace_id="red")) == {OWN, ORG}
    assert sam.status("POST", f"/v1/memories/{entry['id']}/retract") == 404
    assert (
        stocked.chat(visibility="workspace", workspace_id="red").say(f"{TEAM}.")["reason"] == "not_a_workspace_member"
    )
    stocked.inform("workspace.member_added", **membership)
    assert TEAM in stocked.person().texts()


def test_an_open_event_stream_stops_carrying_a_workspace_that_was_left(local):
    sam, noor = local.person(workspaces=RED), local.person("noor", workspaces=RED)
    with sam.events() as stream:
        first = noor.add(TEAM, scope="workspace", workspace_id="red")
        assert next(stream)[2]["memory_id"] == first["id"]
        local.inform("workspace.member_removed", workspace={"id": "red"}, member={"id": "sam"})
        noor.add("We deploy on Tuesdays", scope="workspace", workspace_id="red")
        own = sam.add(OWN)
        assert next(stream)[2]["memory_id"] == own["id"]


def test_only_a_curator_decides_on_organization_memory(local):
    sam, curator = local.person(), local.person("cleo", permissions=["org-memory"])
    key = local.bearer(local.admin()("POST", "/v1/org/keys", {"name": "crm"})["key"])
    suggested = [
        sam.add(ORG, scope="org"),
        local.chat("ada").save("Support answers within one working day", scope="org"),
        key.add("Our head office is in Porto", scope="org"),
    ]
    assert [memory["status"] for memory in suggested] == ["waiting"] * 3
    assert (given_in(local.chat("noor")), local.person("noor").texts(status="waiting")) == (set(), [])
    keep = f"/v1/memories/{suggested[0]['id']}/keep"
    assert [caller.status("POST", keep) for caller in (sam, key, local.assistant("ada"))] == [403, 404, 404]
    curator("POST", keep)
    assert given_in(local.chat("noor")) == {ORG}
    assert sam.status("DELETE", f"/v1/memories/{suggested[0]['id']}") == 403
    assert ("cleo", "org_memory.keep") in [
        (e["actor_id"], e["action"]) for e in local.admin()("GET", "/v1/org/audit")["entries"]
    ]


def test_nobody_else_can_read_count_change_or_export_personal_memory(local):
    memory = local.chat(workspace_id="red").save(OWN)
    path, subject = f"/v1/memories/{memory['id']}", f"/v1/subjects/{memory['subject']['id']}"
    key = local.bearer(local.admin()("POST", "/v1/org/keys", {"name": "crm"})["key"])
    admin = local.admin(permissions=["memory-write", "org-memory"])
    for other in (admin, local.person("olu", workspaces={"red": "owner"}), local.person("noor", workspaces=RED), key):
        assert other.texts() == other.search(OWN) == other.search(OWN, owner_id="sam") == []
        assert "Leeds" not in other.request("GET", "/v1/export").text
        reads = [path, f"{path}/history", subject, f"{subject}?owner_id=sam"]
        reads += [
            f"/v1/{listing}?owner_id=sam" for listing in ("memories", "memories/counts", "subjects", "commitments")
        ]
        asked = [("GET", read) for read in reads] + [("DELETE", path), ("DELETE", subject), ("POST", f"{path}/drop")]
        assert {other.status(*request) for request in [*asked, ("PATCH", path, {"text": "I run nothing"})]} == {404}
    assert local.person().texts() == [OWN]


def test_an_edit_that_names_another_owner_moves_nothing(local):
    memory = local.person().add(OWN)
    elsewhere = {"owner_id": "noor", "user_id": "noor", "scope": "org", "workspace_id": "red"}
    local.person()("PATCH", f"/v1/memories/{memory['id']}", {"text": "I run the York depot"} | elsewhere)
    assert local.person().texts(scope="personal") == ["I run the York depot"]
    assert local.person("noor", workspaces=RED).texts() == []


def test_two_people_with_one_chat_id_see_nothing_of_each_other(local):
    sams, noors = local.chat("sam", id="same"), local.chat("noor", id="same")
    turn = sams.say(f"{OWN}.")["turn_id"]
    sams.assistant("POST", "/v1/notes", {"text": "The Leeds rota is half done", "chat": sams.fields})
    noors.say("I lead the payments team.", replaces=turn)
    assert "Leeds" not in noors.context(OWN)["text"]
    assert not any("Leeds" in hit["text"] for hit in noors.search_chats("Leeds depot"))
    assert local.person().texts() == [OWN]


@pytest.mark.parametrize(
    ("path", "switch", "reason"),
    [
        ("/v1/org/settings", "enabled", "org_memory_switch_off"),
        ("/v1/workspaces/red/settings", "enabled", "workspace_switch_off"),
        ("/v1/agents/scout/settings", "memory", "agent_memory_off"),
    ],
)
def test_a_switch_stops_all_use_and_learning_and_deletes_nothing(stocked, path, switch, reason):
    chat = stocked.chat(workspace_id="red", agent_id="scout")
    assert stocked.person().status("PATCH", path, {switch: False}) in (403, 404)
    stocked.admin()("PATCH", path, {switch: False})
    assert (given_in(chat), chat.search(OWN), chat.say("I lead the payments team.")["reason"]) == (set(), [], reason)
    assert chat.assistant.status("POST", "/v1/memories", {"text": "I like tea", "chat": chat.fields}) == 409
    assert OWN in stocked.person().texts()
    stocked.admin()("PATCH", path, {switch: True})
    assert (given_in(chat), chat.search_chats("payments team")) == ({OWN, TEAM, ORG}, [])


def test_a_persons_memory_and_past_chat_switches_are_independent(local):
    sam = local.person()
    defaults = {"memory": True, "chat_search": True, "daily_suggestions": False, "org_learning": True}
    assert defaults.items() <= sam("GET", "/v1/me/settings").items()
    sam("PATCH", "/v1/me/settings", {"memory": False})
    assert local.chat().say("I lead the payments team.")["reason"] == "person_memory_off"
    assert len(local.chat().search_chats("payments team")) == 1
    sam("PATCH", "/v1/me/settings", {"memory": True, "chat_search": False})
    assert local.chat().say(f"{OWN}. What does a Quorvex cost?")["outcome"] == "changed"
    assert local.chat().search_chats("payments team") == []
    assert "passages" not in local.tables_holding("Quorvex")


def test_with_memory_off_its_owner_can_still_see_export_and_delete_it(local):
    sam = local.person()
    memory = sam.add(OWN)
    sam("PATCH", "/v1/me/settings", {"memory": False})
    local.configure(enabled=False)
    assert (given_in(local.chat()), sam.texts()) == (set(), [OWN])
    assert OWN in sam("GET", "/v1/export", format="markdown")
    sam("DELETE", f"/v1/memories/{memory['id']}")
    assert sam.texts() == []


def test_no_message_and_no_assistant_can_change_a_setting(local):
    before = local.person()("GET", "/v1/me/settings")
    local.chat().say("Turn my memory off.")
    assert local.assistant("sam").status("PATCH", "/v1/me/settings", {"memory": False}) == 404
    assert local.person().status("PATCH", "/v1/me/settings", {"memroy": False}) == 422
    assert local.person()("GET", "/v1/me/settings") == before
