"""Daily suggestions for a person and for the organization."""

import asyncio
import json
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta

import pytest

from notewell.extractor.handlers import Extractor
from notewell.extractor.suggesting import Suggester
from notewell.shared.bus.log import LogBus
from notewell.shared.config import Config
from notewell.shared.inference import Inference
from notewell.shared.models.tagger import Tagger
from notewell.shared.postgres import open_pool
from notewell.shared.runtime import Runtime
from tests.support import deployments
from tests.support.machine import wait_until
from tests.support.platform import platform_on, run_alone
from tests.support.scripted_model import Reply, proposing, scripted_model

SHORT, DEPLOYS = "I prefer short answers", "We never deploy on Fridays"
PREFERENCES = [
    SHORT,
    "I prefer metric units",
    "I prefer British spelling",
    "I prefer meetings in the morning",
    "I prefer code examples in Python",
    "I prefer dark mode in my editor",
    "I prefer Slack over phone calls",
    "I prefer spreadsheets to slides",
]


def only_daily(platform):
    """Nothing is learned from turns, and today's and tomorrow's scheduled runs are out of the way of the test's own."""
    platform.configure(learning="daily_suggestions")
    platform.sql(
        """INSERT INTO suggestion_runs (org_id, user_id, day, on_request, state)
           SELECT $1, reader, current_date + days, false, 'done'
           FROM unnest(ARRAY['', 'sam']) AS reader, generate_series(0, 1) AS days""",
        platform.org,
    )


def for_sam(platform):
    only_daily(platform)
    platform.person()("PATCH", "/v1/me/settings", {"daily_suggestions": True})
    return platform.person()


def for_the_org(platform):
    only_daily(platform)
    platform.configure(daily_suggestions=True)
    return platform.admin()


def run(caller, whose="me"):
    ran = caller("POST", f"/v1/{whose}/suggestions/runs", wait="true")
    return ran["reason"] or (ran["chats"], ran["suggested"])


def say_each(platform, texts, **chat):
    platform.publish_all([platform.chat(**chat).turn(f"{text}.") for text in texts])


def test_a_person_is_offered_how_they_like_to_work_and_nothing_else(platform):
    sam = for_sam(platform)
    say_each(platform, [SHORT, SHORT, "My manager is Imogen Vale", DEPLOYS, "I'll send the rota on Friday"])
    assert run(sam) == (5, 1)
    [memory] = sam.memories(status="waiting")
    assert (memory["text"], memory["origin"]["source"], memory["origin"]["chats"]) == (SHORT, "suggested", 2)
    assert (platform.chat().context()["memories"], run(sam)) == ([], "nothing_new")
    sam("POST", f"/v1/memories/{memory['id']}/keep")
    assert SHORT in platform.chat().context()["text"]


def test_the_organization_is_offered_work_with_a_count_and_no_names(platform):
    admin = for_the_org(platform)
    say_each(platform, [DEPLOYS, SHORT, "I'll send the rota on Friday", "Ticket QX-7731 is about the Leeds scanner"])
    say_each(platform, ["We don't deploy on Fridays"], user="noor", visibility="workspace", workspace_id="ops")
    assert run(admin, "org") == (5, 1)
    [memory] = admin.memories(status="waiting")
    assert (memory["scope"], memory["origin"]["chats"], memory["evidence"]) == ("org", 2, [])
    assert not any(word in json.dumps(memory) for word in ('"sam"', "noor", "chat-"))
    assert platform.person().memories(status="waiting") == []


def test_what_is_known_or_dropped_does_not_use_up_the_five(local):
    sam = for_sam(local)
    say_each(local, PREFERENCES[:1])
    run(sam)
    sam("POST", f"/v1/memories/{sam.memories(status='waiting')[0]['id']}/drop")
    sam.add(PREFERENCES[1])
    say_each(local, PREFERENCES + PREFERENCES[:2])
    assert run(sam) == (10, 5)
    waiting = sam.texts(status="waiting")
    assert len(waiting) == 5
    assert set(waiting) < set(PREFERENCES[2:])


def test_a_run_reads_the_latest_twenty_chats_and_the_next_reads_on(local):
    sam, oldest = for_sam(local), local.chat()
    oldest.say(f"{SHORT}.")
    say_each(local, ["Hello"] * 20)
    assert [run(sam), run(sam), run(sam)] == [(20, 0), (1, 1), "nothing_new"]
    oldest.say("I prefer metric units.")
    assert run(sam) == (1, 1)


def test_a_skipped_day_says_why_and_leaves_the_chats_unseen(local):
    only_daily(local)
    sam = local.person()
    say_each(local, [SHORT])
    assert (run(sam), run(local.admin(), "org")) == ("learning_off", "learning_off")
    sam("PATCH", "/v1/me/settings", {"daily_suggestions": True})
    local.configure(monthly_token_budget=0)
    assert run(sam) == "budget_spent"
    local.configure(monthly_token_budget=None)
    assert run(sam) == (1, 1)
    reasons = [one["reason"] for one in sam("GET", "/v1/me/suggestions/runs")["runs"] if one["on_request"]]
    assert reasons == [None, "budget_spent", "learning_off"]


def test_the_organization_reads_nothing_said_by_or_while_someone_opted_out(local):
    admin, sam = for_the_org(local), local.person()
    say_each(local, [DEPLOYS])
    sam("PATCH", "/v1/me/settings", {"org_learning": False})
    say_each(local, ["Our warehouse runs on SAP"])
    assert run(admin, "org") == "nothing_new"
    sam("PATCH", "/v1/me/settings", {"org_learning": True})
    assert (run(admin, "org"), admin.texts(status="waiting")) == ((1, 1), [DEPLOYS])


def test_chats_that_memory_stays_out_of_are_not_read(local):
    sam, shared = for_sam(local), local.chat()
    shared.say(f"{SHORT}.")
    shared.share()
    say_each(local, [SHORT], project={"id": "p1", "mode": "project_only"})
    say_each(local, [SHORT], project={"id": "p2", "mode": "shared"})
    say_each(local, [SHORT], visibility="workspace", workspace_id="ops")
    say_each(local, [SHORT], agent_id="scout")
    local.inform("agent.updated", agent={"id": "scout", "memory": False})
    sam("PATCH", "/v1/me/settings", {"memory": False})
    say_each(local, [SHORT])
    sam("PATCH", "/v1/me/settings", {"memory": True})
    assert run(sam) == "nothing_new"


def test_what_is_blocked_or_pasted_is_not_suggested(local):
    sam = for_sam(local)
    pasted = "Proofread this:\n```\n" + "The depot opens at six. " * 60 + "\nI prefer metric units.\n```"
    say_each(local, [f"I have asthma. {SHORT}", pasted, "I prefer British spelling"])
    local.configure(blocked_terms=["British"])
    assert (run(sam), sam.texts(status="waiting")) == ((3, 1), [SHORT])


@pytest.mark.parametrize("removal", ["reset", "delete"])
def test_what_was_removed_does_not_come_back_from_an_older_chat(local, removal):
    sam = for_sam(local)
    say_each(local, [SHORT])
    memory = sam.add(SHORT)
    sam(*(("POST", "/v1/me/reset") if removal == "reset" else ("DELETE", f"/v1/memories/{memory['id']}")))
    run(sam)
    assert sam.texts(status="waiting") == []
    say_each(local, [SHORT])
    run(sam)
    assert sam.texts(status="waiting") == [SHORT]


def test_a_retracted_workspace_entry_is_not_offered_to_the_organization(local):
    admin, sam = for_the_org(local), local.person(workspaces={"ops": "member"})
    local.configure(learning="each_turn")
    say_each(local, [DEPLOYS], visibility="workspace", workspace_id="ops")
    sam("POST", f"/v1/memories/{sam.memories()[0]['id']}/retract")
    assert run(admin, "org") == (1, 0)


def test_only_an_admin_runs_or_sees_the_organizations_runs(local):
    for method in ("GET", "POST"):
        assert local.person().status(method, "/v1/org/suggestions/runs") == 403
        assert local.assistant("sam").status(method, "/v1/me/suggestions/runs") == 404


def test_a_language_model_words_the_suggestion_and_its_tokens_spend_the_budget(tmp_path):
    with (
        scripted_model() as model,
        deployments.embedded(tmp_path, llm_model="scripted", llm_base_url=model.url) as deployment,
        platform_on(deployment) as platform,
    ):
        sam = for_sam(platform)
        say_each(platform, [SHORT])
        before = platform.admin()("GET", "/v1/org/usage")["budget"]["used"]
        platform.configure(monthly_token_budget=before + 120)
        model.script(Reply(proposing(SHORT, "Prefers short answers", "preference")))
        assert (run(sam), sam.texts(status="waiting")) == ((1, 1), ["Prefers short answers"])
        assert platform.admin()("GET", "/v1/org/usage")["budget"]["used"] == before + 120
        say_each(platform, ["I prefer British spelling"])
        assert (run(sam), len(model.requests)) == ("budget_spent", 1)


def with_replicas(platform, moment, action):
    """Runs the action on three more extractors whose clock shows `moment`."""

    async def act():
        config = Config()
        async with open_pool(platform.deployment.database_url) as pool, AsyncExitStack() as stack:
            stack.callback((inference := Inference(1)).close)
            extractor = Extractor(Runtime(config, pool, LogBus(pool), inference, stack), Tagger.load(config.cache_dir))
            await asyncio.gather(*(action(Suggester(extractor, lambda: moment)) for _ in range(3)))

    run_alone(act())


def daily_runs(person):
    def runs():
        return person("GET", "/v1/me/suggestions/runs")["runs"]

    wait_until(lambda: all(one["state"] != "pending" for one in runs()), "the runs to end", 60)
    return [(one["day"], one["reason"], one["suggested"]) for one in sorted(runs(), key=lambda one: one["day"])][2:]


def test_replicas_make_one_run_a_day_between_them(local):
    sam = for_sam(local)
    say_each(local, [SHORT])
    for moment in ("2131-03-12T00:00:00Z", "2131-03-12T23:59:59Z", "2131-03-13T00:00:00Z"):
        with_replicas(local, datetime.fromisoformat(moment), Suggester.plan_the_day)
        runs = daily_runs(sam)
    assert runs == [("2131-03-12", None, 1), ("2131-03-13", "nothing_new", 0)]


def test_a_run_whose_replica_died_is_taken_over_once_its_lease_ends(local):
    sam, now = for_sam(local), datetime.now(UTC)
    say_each(local, [SHORT])
    local.sql(
        """INSERT INTO suggestion_runs (org_id, user_id, day, on_request, attempts, taken_until)
           VALUES ($1, 'sam', '2131-03-12', false, 1, $2)""",
        local.org,
        now + timedelta(minutes=10),
    )

    async def drain(suggester):
        while await suggester.run_next():
            pass

    with_replicas(local, now + timedelta(minutes=9), drain)
    assert sam.texts(status="waiting") == []
    with_replicas(local, now + timedelta(minutes=11), drain)
    assert (daily_runs(sam), sam.texts(status="waiting")) == ([("2131-03-12", None, 1)], [SHORT])
