"""A commitment reminds the right person once, and only while it is open."""

import json

import pytest

from tests.support import deployments
from tests.support.commitments import commit, from_now, let_time_pass, notices, pending
from tests.support.platform import platform_on
from tests.support.topics import events_on

NOTIFICATIONS = "notewell.notifications.v1"
OPS = {"scope": "workspace", "workspace_id": "ops"}


def join(platform, user, name=None, role="member", **fields):
    member = {"id": user, "name": name or user.title(), "role": role, **fields}
    platform.inform("workspace.member_added", workspace={"id": "ops"}, member=member)
    return platform.person(user)


def test_a_promise_reminds_once_on_the_topic_the_list_and_the_stream(platform):
    platform.chat().say("I'll send the rota in an hour", at=from_now(hours=-2))
    sam = platform.person()
    [event], [notice], [memory] = events_on(platform, NOTIFICATIONS), notices(sam, 1), sam.memories()
    assert (notice["id"], notice["title"], notice["memory_id"]) == (event["id"], "A commitment is due", memory["id"])
    assert (event["recipient_id"], event["channels"], notice["text"]) == ("sam", ["in_app"], memory["text"])
    assert "rota" not in json.dumps(event)
    assert (memory["commitment"]["overdue"], pending(platform)) == (True, 0)
    with sam.events() as stream:
        assert next(data for _, kind, data in stream if kind == "notification") == event


def test_a_reminder_is_never_early(local):
    commit(local.person(), due_at=from_now(seconds=2))
    [notice] = notices(local.person(), 1)
    assert local.sql("SELECT at >= due_at FROM notifications WHERE id = $1", notice["id"])[0][0]


def test_an_assistants_save_reminds(local):
    memory = local.chat().save("Send the renewal quote", due_at=from_now(seconds=-1))
    assert [notice["memory_id"] for notice in notices(local.person(), 1)] == [memory["id"]]


@pytest.mark.parametrize("action", ["done", "cancel", "retract", "delete"])
def test_a_closed_or_removed_commitment_never_reminds(local, action):
    sam = local.person()
    gone, kept = commit(sam, due_at=from_now(days=1)), commit(sam, "Book the van", from_now(days=1))
    sam(
        *(
            ("DELETE", f"/v1/memories/{gone['id']}")
            if action == "delete"
            else ("POST", f"/v1/memories/{gone['id']}/{action}")
        )
    )
    let_time_pass(local)
    assert [event["memory_id"] for event in events_on(local, NOTIFICATIONS)] == [kept["id"]]


def test_a_new_due_time_gives_one_new_reminder(local):
    sam, later = local.person(), from_now(seconds=-0.5)
    path = f"/v1/memories/{commit(sam)['id']}"
    notices(sam, 1)
    for due_at in (from_now(days=1), later, later):
        sam("PATCH", path, {"due_at": due_at})
    let_time_pass(local)
    assert len({notice["id"] for notice in notices(sam)}) == 2


def test_new_words_do_not_remind_again(local):
    sam = local.person()
    memory = commit(sam)
    notices(sam, 1)
    sam("PATCH", f"/v1/memories/{memory['id']}", {"text": "Send the revised renewal quote"})
    let_time_pass(local)
    assert len(notices(sam)) == 1


def test_a_notification_follows_its_commitment_through_edits(local):
    sam = local.person()
    memory = commit(sam)
    notices(sam, 1)
    for text in ("Send the revised renewal quote", "Send the final renewal quote"):
        memory = sam("PATCH", f"/v1/memories/{memory['id']}", {"text": text})
    sam("POST", f"/v1/memories/{memory['id']}/done")
    assert [(n["memory_id"], n["text"], n["state"]) for n in notices(sam)] == [(memory["id"], memory["text"], "done")]
    sam("POST", "/v1/notifications/read")
    assert sam("GET", "/v1/notifications")["unread"] == 0
    sam("POST", f"/v1/memories/{memory['id']}/retract")
    assert notices(sam) == []


def test_saying_that_it_went_out_closes_it_and_no_other(platform):
    platform.chat().say("I'll send the quote Friday")
    platform.chat().say("I'll book the van on Monday")
    assert platform.chat().say("the quote is sent")["steps"][0]["type"] == "closed"
    let_time_pass(platform)
    assert ["van" in notice["text"] for notice in notices(platform.person())] == [True]


def test_make_that_tuesday_moves_the_only_commitment_and_changes_nothing_when_unsure(local):
    at = "2031-03-12T10:00:00Z"
    local.chat().say("I'll send the quote Friday", at=at)
    local.chat().say("Make that Tuesday", at=at)
    assert [m["commitment"]["due_at"] for m in local.person().memories()] == ["2031-03-18T09:00:00Z"]
    local.chat().say("I'll book the van on Monday", at=at)
    before = local.person().memories()
    assert local.chat().say("Make that Thursday", at=at)["reason"] == "unclear_which_commitment"
    assert local.person().memories() == before


def test_a_turn_over_a_day_late_does_not_remind_about_the_past(local):
    local.chat().say("I'll send the rota tomorrow at 10am", at=from_now(days=-9))
    local.chat().say("Make that Tuesday", at=from_now(days=-8.9))
    let_time_pass(local)
    assert [memory["commitment"]["overdue"] for memory in local.person().memories()] == [True]
    assert notices(local.person()) == []


@pytest.mark.parametrize(
    ("zone", "at", "words", "due"),
    [
        ("America/New_York", "2031-03-07T12:00:00-05:00", "on Monday", "2031-03-10T13:00:00Z"),
        ("America/New_York", "2031-03-08T12:00:00-05:00", "tomorrow at 2:30 am", "2031-03-09T07:30:00Z"),
        ("Europe/London", "2031-10-25T12:00:00+01:00", "tomorrow at 10am", "2031-10-26T10:00:00Z"),
        ("Europe/London", "2031-10-25T12:00:00+01:00", "in 24 hours", "2031-10-26T11:00:00Z"),
    ],
)
def test_due_times_follow_daylight_saving(local, zone, at, words, due):
    local.chat().say(f"I'll send the rota {words}", user={"id": "sam", "timezone": zone}, at=at)
    assert [memory["commitment"]["due_at"] for memory in local.person().memories()] == [due]


def test_with_no_zone_given_the_organizations_counts(local):
    local.configure(timezone="Asia/Tokyo")
    local.chat().say("I'll send the rota on Friday", at="2031-03-12T01:00:00Z")
    assert local.person().memories()[0]["commitment"]["due_at"] == "2031-03-14T00:00:00Z"


def test_a_date_without_a_time_is_nine_where_the_owner_is(local):
    noor = join(local, "noor", timezone="Asia/Tokyo")
    chat = local.chat(visibility="workspace", workspace_id="ops")
    chat.say(
        "Noor will send the rota on Friday", user={"id": "sam", "timezone": "Europe/London"}, at="2031-03-12T10:00:00Z"
    )
    assert noor.memories()[0]["commitment"]["due_at"] == "2031-03-14T00:00:00Z"


@pytest.mark.parametrize(
    ("visibility", "names", "reminded"),
    [
        ("workspace", ["Noor Haddad"], "member-0"),
        ("workspace", ["Noor Haddad", "Noor Aziz"], "sam"),
        ("workspace", ["Lena Voss"], "sam"),
        ("private", ["Noor Haddad"], "sam"),
    ],
)
def test_a_named_owner_is_reminded_only_in_a_workspace_where_the_name_fits_one(local, visibility, names, reminded):
    for number, name in enumerate(names):
        join(local, f"member-{number}", name)
    local.chat(visibility=visibility, workspace_id="ops").say("Noor will send the rota on Friday")
    let_time_pass(local)
    assert [event["recipient_id"] for event in events_on(local, NOTIFICATIONS)] == [reminded]


@pytest.mark.parametrize(("user", "status"), [("noor", 200), ("sam", 200), ("olga", 200), ("lena", 403), ("zed", 404)])
def test_only_owner_author_and_workspace_owner_may_close(local, user, status):
    for member in ("noor", "sam", "lena"):
        join(local, member)
    join(local, "olga", role="owner")
    receipt = local.chat(visibility="workspace", workspace_id="ops").say("Noor will send the rota on Friday")
    assert local.person(user).status("POST", f"/v1/memories/{receipt['steps'][0]['memory_id']}/done") == status


def test_a_bystander_cannot_close_it_in_a_chat_but_its_owner_can(local):
    noor = join(local, "noor")
    local.chat(visibility="workspace", workspace_id="ops").say("Noor will send the quote on Friday")
    for user, state in (("lena", "open"), ("noor", "done")):
        local.chat(user, "workspace", workspace_id="ops").say("the quote is sent")
        assert [m["commitment"]["state"] for m in noor.memories() if m["commitment"]] == [state]


def _switch(platform, which, on):
    match which:
        case "org":
            platform.configure(enabled=on)
        case "workspace_memory":
            platform.configure(workspace_memory=on)
        case "workspace":
            platform.inform("workspace.updated", workspace={"id": "ops", "enabled": on})
        case "agent":
            platform.inform("agent.updated", agent={"id": "scout", "memory": on})
        case "project":
            platform.inform("project.updated", project={"id": "move", "mode": "default" if on else "project_only"})
        case "person":
            platform.person()("PATCH", "/v1/me/settings", {"memory": on})


@pytest.mark.parametrize("which", ["org", "workspace_memory", "workspace", "agent", "project", "person"])
def test_a_reminder_waits_outside_the_poll_while_memory_is_off(local, which):
    sam = join(local, "sam")
    local.configure(personal_belongs_to="person_and_agent")
    if which.startswith("workspace"):
        commit(sam, due_at=from_now(days=1), **OPS)
    else:
        local.chat(agent_id="scout", project={"id": "move"}).save("Send the renewal quote", due_at=from_now(days=1))
    _switch(local, which, on=False)
    let_time_pass(local)
    assert pending(local, "recheck_at IS NOT NULL") == 1
    # As it is once it has been looked at again: from here on, only a switch wakes it.
    local.sql("UPDATE reminders SET recheck_at = 'infinity' WHERE held_in = $1", local.org)
    _switch(local, which, on=True)
    assert len(notices(sam, 1)) == 1


def test_a_reminder_that_waits_survives_an_edit(local):
    sam = local.person()
    memory = commit(sam, due_at=from_now(days=1))
    _switch(local, "person", on=False)
    sam("PATCH", f"/v1/memories/{memory['id']}", {"due_at": from_now(seconds=-1)})
    sam("PATCH", f"/v1/memories/{memory['id']}", {"text": "Send the revised renewal quote"})
    _switch(local, "person", on=True)
    assert [notice["text"] for notice in notices(sam, 1)] == ["Send the revised renewal quote"]


def test_leaving_a_workspace_ends_its_reminders_and_hides_the_old_ones(local):
    sam = join(local, "sam")
    commit(sam, **OPS)
    commit(sam, "Book the van", from_now(days=1), **OPS)
    notices(sam, 1)
    local.inform("workspace.member_removed", workspace={"id": "ops"}, member={"id": "sam"})
    let_time_pass(local)
    assert (notices(sam), pending(local), len(events_on(local, NOTIFICATIONS))) == ([], 0, 1)


def test_with_no_channel_only_the_platform_is_told(local):
    sam = local.person()
    sam("PATCH", "/v1/me/settings", {"channels": []})
    commit(sam)
    assert [event["channels"] for event in events_on(local, NOTIFICATIONS)] == [[]]
    assert notices(sam) == []


def test_an_email_with_no_server_to_send_it_shows_in_the_app(local):
    sam = local.person()
    sam("PATCH", "/v1/me/settings", {"channels": ["email"]})
    commit(sam)
    assert [notice["email_failed"] for notice in notices(sam, 1)] == [True]


def test_notifications_page_and_are_marked_read_by_their_recipient_alone(local):
    sam, noor = local.person(), local.person("noor")
    for text in ("Send the renewal quote", "Book the van", "Call the landlord"):
        commit(sam, text)
    ids = [notice["id"] for notice in notices(sam, 3)]
    first = sam("GET", "/v1/notifications", limit=2)
    rest = sam("GET", "/v1/notifications", cursor=first["next_cursor"])
    assert ([n["id"] for n in first["notifications"] + rest["notifications"]], rest["next_cursor"]) == (ids, None)

    assert (notices(noor), noor.status("POST", f"/v1/notifications/{ids[0]}/read")) == ([], 404)
    assert local.assistant("sam").status("GET", "/v1/notifications") == 404
    noor("POST", "/v1/notifications/read")
    sam("POST", f"/v1/notifications/{ids[0]}/read")
    unread = sam("GET", "/v1/notifications", unread="true")
    assert ([notice["id"] for notice in unread["notifications"]], unread["unread"]) == (ids[1:], 2)
    sam("POST", "/v1/notifications/read")
    assert sam("GET", "/v1/notifications")["unread"] == 0


def test_a_crash_makes_a_reminder_late_and_neither_lost_nor_repeated(tmp_path):
    with deployments.embedded(tmp_path) as deployment, platform_on(deployment) as platform:
        sam, server = platform.person(), deployment.processes["serve"]
        before = commit(sam, "Book the van")
        notices(sam, 1)
        during = commit(sam, due_at=from_now(seconds=1))
        server.kill()
        server.start()
        server.wait_until_ready()
        assert [notice["memory_id"] for notice in notices(sam, 2)] == [during["id"], before["id"]]
