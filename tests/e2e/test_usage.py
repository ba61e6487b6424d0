"""Tokens are on receipts, in the report and on the topic, each counted once."""

import pytest

from tests.support.machine import wait_until
from tests.support.topics import events_on, produce

USAGE = "notewell.usage.v1"


def tokens(report, *columns):
    return [(*(row[column] for column in columns), row["embedding_tokens"]) for row in report["rows"]]


def test_a_redelivered_turn_is_counted_once(platform):
    chat = platform.chat(workspace_id="ops")
    turn = chat.turn("I run the Leeds depot.")
    first = platform.publish(turn)
    produce(platform, "notewell.chat-turns.v1", [turn, turn], key=f"{platform.org}/sam")
    receipts = {receipt["turn_id"]: receipt["usage"] for receipt in (first, chat.say("I prefer short answers."))}

    events = {event["id"]: event for event in events_on(platform, USAGE, 2)}.values()
    assert {e["turn_id"]: e["embedding_tokens"] for e in events} == {
        t: u["embedding_tokens"] for t, u in receipts.items()
    }
    total = sum(usage["embedding_tokens"] for usage in receipts.values())
    report = platform.admin()("GET", "/v1/org/usage", by=["person", "workspace"])
    assert (tokens(report, "user_id", "workspace_id"), len(events)) == ([("sam", "ops", total)], 2)


def test_a_search_is_counted_for_whoever_searched(platform):
    platform.chat().say("I run the Leeds depot.")
    sam = platform.person()
    before = sam("GET", "/v1/me/usage")["total"]["embedding_tokens"]
    sam.search("Which warehouse am I in charge of?")
    wait_until(lambda: sam("GET", "/v1/me/usage")["total"]["embedding_tokens"] > before, "the search's tokens", 60)
    assert [event["user_id"] for event in events_on(platform, USAGE, 2) if event["cause"] == "search"] == ["sam"]


def test_the_report_groups_and_filters_and_a_person_sees_only_their_own(local):
    local.sql(
        """INSERT INTO usage VALUES ($1, '2020-02-29', 'sam', '', 0, 0, 1), ($1, '2020-03-01', 'sam', 'ops', 0, 0, 2),
           ($1, '2020-03-01', 'noor', 'ops', 0, 0, 4), ($1, '2020-03-02', 'noor', '', 0, 0, 8),
           ($1 || '-other', '2020-03-01', 'sam', '', 0, 0, 16)""",
        local.org,
    )

    def report(**query):
        return local.admin()("GET", "/v1/org/usage", **{"to": "2020-03-31"} | query)

    assert (report()["from"], report()["total"]["embedding_tokens"]) == ("2020-03-01", 14)
    assert tokens(report(), "day") == [("2020-03-01", 6), ("2020-03-02", 8)]
    assert tokens(report(by="workspace"), "workspace_id") == [("ops", 6), (None, 8)]
    assert tokens(report(by="person", **{"from": "2020-02-01"}), "user_id") == [("noor", 12), ("sam", 3)]
    assert tokens(report(user_id="noor", workspace_id="ops")) == [(4,)]
    assert tokens(local.person()("GET", "/v1/me/usage", to="2020-03-31", user_id="noor")) == [(2,)]
    assert local.person().status("GET", "/v1/org/usage") == 403

    local.person("noor")("POST", "/v1/me/erase")
    assert tokens(report(by="person"), "user_id") == [("sam", 2), (None, 12)]


def test_the_budget_counts_this_months_model_tokens(local):
    local.sql(
        "INSERT INTO usage VALUES ($1, current_date, 'sam', '', 70, 30, 5), ($1, current_date - 40, '', '', 9, 9, 9)",
        local.org,
    )
    for limit, spent in ((None, False), (101, False), (100, True)):
        local.configure(monthly_token_budget=limit)
        assert local.admin()("GET", "/v1/org/usage")["budget"] == {"monthly_tokens": limit, "used": 100, "spent": spent}
    assert local.chat().say("I run the Leeds depot.")["outcome"] == "changed"


@pytest.mark.parametrize(
    ("query", "cause"), [("by=team", "by"), ("from=2031-02-30", "from"), ("from=2999-01-01", "from")]
)
def test_a_bad_report_query_names_its_cause(local, query, cause):
    response = local.admin().request("GET", f"/v1/org/usage?{query}")
    assert (response.status_code, cause in response.json()["detail"]) == (422, True)
