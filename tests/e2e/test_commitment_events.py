"""Another system's commitment events take effect once, in whatever order they come."""

from itertools import permutations

from tests.support.commitments import from_now, let_time_pass, notices, settle
from tests.support.machine import wait_until
from tests.support.topics import produce

COMMITMENTS = "notewell.commitments.v1"


def event(platform, kind, ref="crm-77", **fields):
    made = {"owner_id": "sam", "text": "Send the renewal quote"} if kind == "made" else {}
    names = {"id": platform.new_id("event"), "org_id": platform.org, "type": f"commitment.{kind}", "ref": ref}
    return names | made | fields


def send(platform, *events):
    for one in events:
        platform("POST", "/v1/commitment-events", one)


def produce_and_wait(platform, events):
    produce(platform, COMMITMENTS, events)
    handled = "SELECT count(*) FROM receipts WHERE org_id = $1"
    wait_until(lambda: platform.sql(handled, platform.org)[0][0] >= len({e["id"] for e in events}), "the events", 90)


def test_a_repeated_event_makes_one_commitment_and_one_reminder(platform):
    made = event(platform, "made", due_at=from_now(seconds=-1))
    produce_and_wait(platform, [made, made, made | {"id": "again"}])
    send(platform, made)
    settle(platform)
    [memory] = platform.person().memories()
    assert [notice["memory_id"] for notice in notices(platform.person())] == [memory["id"]]


def test_the_latest_reschedule_wins_in_every_order(platform):
    steps = [
        ("made", {"due_at": "2099-03-14T09:00:00Z", "at": from_now(minutes=-3)}),
        ("rescheduled", {"due_at": "2099-03-20T09:00:00Z", "at": from_now(minutes=-2)}),
        ("rescheduled", {"due_at": "2099-03-18T09:00:00Z", "at": from_now(minutes=-1)}),
    ]
    orders = enumerate(permutations(steps))
    produce_and_wait(platform, [event(platform, kind, f"crm-{n}", **f) for n, order in orders for kind, f in order])
    assert [m["commitment"]["due_at"] for m in platform.person().memories()] == ["2099-03-18T09:00:00Z"] * 6
    let_time_pass(platform)
    assert len(notices(platform.person())) == 6


def test_closing_is_final_in_every_order(platform):
    steps = [("made", {"due_at": from_now(days=1)}), ("rescheduled", {"due_at": from_now(days=2)}), ("done", {})]
    orders = enumerate(permutations(steps))
    produce_and_wait(platform, [event(platform, kind, f"crm-{n}", **f) for n, order in orders for kind, f in order])
    let_time_pass(platform)
    assert [memory["commitment"]["state"] for memory in platform.person().memories()] == ["done"] * 6
    assert notices(platform.person()) == []


def test_one_that_was_cancelled_before_it_arrived_never_reminds(local):
    send(local, event(local, "cancelled"), event(local, "made", due_at=from_now(seconds=-1)))
    settle(local)
    assert [memory["commitment"]["state"] for memory in local.person().memories()] == ["cancelled"]
    assert notices(local.person()) == []


def test_a_backfill_is_overdue_without_reminding(local):
    send(local, event(local, "made", at=from_now(days=-30), due_at=from_now(days=-20)))
    settle(local)
    assert [memory["commitment"]["overdue"] for memory in local.person().memories()] == [True]
    assert notices(local.person()) == []


def test_a_workspace_one_is_shared_and_reminds_its_owner_alone(local):
    send(local, event(local, "made", workspace_id="ops", due_at=from_now(seconds=-1)))
    sam, noor = (local.person(user, workspaces={"ops": "member"}) for user in ("sam", "noor"))
    assert (len(notices(sam, 1)), notices(noor), len(noor.memories())) == (1, [], 1)


def test_a_deleted_one_does_not_come_back_with_a_later_event(local):
    send(local, event(local, "made", due_at=from_now(days=1)))
    local.person()("DELETE", f"/v1/memories/{local.person().memories()[0]['id']}")
    send(local, event(local, "made"), event(local, "rescheduled", due_at=from_now(seconds=-1)))
    assert local.person().memories() == []
