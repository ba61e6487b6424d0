"""Import and export, by API and on the command line."""

import csv
import io
import json
import os
import subprocess

import pytest

from tests.support import deployments
from tests.support.exports import (
    NEW_YEAR,
    SAMPLES,
    chatgpt_conversation,
    finished,
    imported,
    send,
    start,
    until,
    zipped,
)
from tests.support.machine import wait_until
from tests.support.platform import platform_on

REPLY = (SAMPLES / "reply.txt").read_text("utf-8")
DAY = 86_400


def exported(person):
    return person("GET", "/v1/export")["memories"]


def substance(memories):
    """What must survive a round trip, with each link as the text that it points at."""
    text_of = {memory["id"]: memory["text"] for memory in memories}
    fields = ("text", "kind", "status", "said_at", "ended_at", "agent_id", "project_id")
    return sorted(
        json.dumps(
            [
                *(memory[name] for name in fields),
                (memory["subject"]["group"], memory["subject"]["title"]),
                text_of.get(memory["replaced_by_id"]),
                memory["would_replace"] and memory["would_replace"]["text"],
                memory["commitment"] and {**memory["commitment"], "owner_id": bool(memory["commitment"]["owner_id"])},
            ]
        )
        for memory in memories
    )


def own_export(*changes):
    plain = {"kind": "fact", "scope": "personal", "status": "kept", "said_at": "2026-01-01T00:00:00Z"}
    plain["subject"] = {"group": "you", "title": "Profile"}
    memories = [plain | {"id": f"{number:032}"} | change for number, change in enumerate(changes)]
    return {"format": "notewell", "version": 1, "memories": memories}


def long_import(marker="thanks", messages=3000):
    return [chatgpt_conversation("I lead the payments team.", *[f"ok {marker}"] * messages)]


def queued(platform, started):
    return platform.sql("SELECT count(*) FROM import_items WHERE import_id = $1", started["id"])[0][0]


def test_a_pasted_reply_is_kept_without_what_is_blocked(platform):
    # A word that no other test puts in the shared database.
    sam, pasted = platform.person(), REPLY.replace("type 1 diabetes", "pulmonary sarcoidosis")
    report = finished(sam, sam("POST", "/v1/imports", {"text": pasted}))
    assert (report["state"], report["format"], report["done"], report["total"]) == ("done", "list", 4, 4)
    assert (report["added"], report["blocked"]) == (3, {"health": 1})
    assert ("line 12", "blocked") in [(problem["where"], problem["reason"]) for problem in report["problems"]]
    lead = next(memory for memory in sam.memories() if memory["text"] == "Leads the payments team at Café Müller.")
    assert (lead["origin"]["source"], lead["said_at"][:10]) == ("import", "2025-11-20")
    wait_until(lambda: platform.tables_holding("sarcoidosis") == [], "the bus to be drained", seconds=30)
    assert "sarcoidosis" not in platform.deployment.logs()


@pytest.mark.parametrize("name", ["reply.txt", "chatgpt.json", "claude.json", "claude-memories.json", "mem0.json"])
def test_a_repeated_import_adds_nothing(local, name):
    sam, content = local.person(), (SAMPLES / name).read_bytes()
    first, before = imported(sam, content), exported(sam)
    assert first["added"] == len(before) > 0
    assert (imported(sam, content)["added"], exported(sam)) == (0, before)


def test_conversations_are_learned_oldest_first_and_not_archived(platform):
    sam = platform.person()
    later = chatgpt_conversation("I prefer short answers.", name="b", at=NEW_YEAR + DAY)
    earlier = chatgpt_conversation("I lead the payments team.", reply="I favour tabs and I lead a zoo.")
    report = imported(sam, zipped({"conversations-000.json": [later, {"mapping": None}, earlier]}))
    assert (report["state"], report["left_out"]) == ("done", {"unreadable": 1})
    assert [memory["said_at"][:10] for memory in sam.memories()] == ["2026-01-02", "2026-01-01"]
    assert platform.chat().search_chats("payments team") == []


def test_a_request_in_an_old_chat_leaves_todays_memory_alone(local):
    sam = local.person()
    sam.add("I lead the payments team")
    imported(sam, [chatgpt_conversation("Forget that I lead the payments team.")])
    assert sam.texts() == ["I lead the payments team"]


def test_imported_chats_reach_a_workspaces_chats_in_the_team_preset(local):
    local.configure(preset="team")
    imported(local.person(), [chatgpt_conversation("I prefer short answers.")])
    assert "short answers" in local.chat(workspace_id="w1").context("Do I prefer short answers?")["text"]


@pytest.mark.parametrize("content_type", ["application/json", "application/octet-stream", None])
def test_a_raw_body_is_read_whatever_its_type(local, content_type):
    sam, headers = local.person(), {"Content-Type": content_type} if content_type else {}
    response = sam.request("POST", "/v1/imports", headers=headers, content=(SAMPLES / "mem0.json").read_bytes())
    assert finished(sam, response.json())["added"] == 2


def test_a_retried_upload_is_one_import(local):
    sam = local.person()
    ids = {send(sam, b"- Uses Go", headers={"Idempotency-Key": "k"}).json()["id"] for _ in range(2)}
    assert [one["id"] for one in sam("GET", "/v1/imports")["imports"]] == list(ids)


def test_a_bad_upload_is_refused_and_leaves_nothing(local):
    sam = local.person()
    assert send(sam, [{"messages": []}]).json()["code"] == "invalid"
    assert send(sam, b"- Uses Go\n" * 200_000).status_code == 413
    assert "`file`" in sam.request("POST", "/v1/imports", files={"other": b"- Uses Go"}).json()["detail"]
    assert sam("GET", "/v1/imports") == {"imports": []}


def test_an_import_is_its_persons_alone_and_needs_memory_on(local):
    sam = local.person()
    path = f"/v1/imports/{imported(sam, b'- Uses Go')['id']}"
    for other in (local.person("noor"), local.admin(), local.assistant("sam")):
        assert (other.status("GET", path), other.status("POST", f"{path}/cancel")) == (404, 404)
    assert send(local.assistant("sam"), b"- Uses Go").status_code == 404
    sam("PATCH", "/v1/me/settings", {"memory": False})
    assert send(sam, b"- Uses Go").json()["code"] == "memory_off"


def test_where_saves_need_approval_every_kind_of_import_waits(local):
    local.configure(preset="curated")
    sam = local.person()
    for content in (b"- Uses Go", [chatgpt_conversation("I lead the payments team.")], own_export({"text": "I row"})):
        assert imported(sam, content)["waiting"] == 1
    assert (sam.texts(), len(sam.texts(status="waiting"))) == ([], 3)


def test_a_reset_stops_an_import_and_a_fresh_one_works(local):
    sam = local.person()
    started = start(sam, long_import())
    until(sam, started, lambda current: current["added"])
    sam("POST", "/v1/me/reset")
    assert "reset" in finished(sam, started)["error"]
    assert (sam.texts(), queued(local, started)) == ([], 0)
    assert imported(sam, long_import(messages=1))["added"] == 1


def test_an_erase_leaves_no_word_of_the_upload(local):
    sam = local.person()
    started = start(sam, long_import("quokkafjord"))
    until(sam, started, lambda current: current["done"])
    assert queued(local, started) > 0
    sam("POST", "/v1/me/erase")
    assert (queued(local, started), sam.status("GET", f"/v1/imports/{started['id']}")) == (0, 404)
    wait_until(lambda: local.tables_holding("quokkafjord") == [], "the last batch to leave the bus", seconds=30)
    assert exported(sam) == []


def test_a_live_turn_and_a_short_import_overtake_a_long_one_until_it_is_cancelled(local):
    sam = local.person()
    started = start(sam, long_import(messages=10_000))
    assert local.chat().say("I prefer short answers.")["outcome"] == "changed"
    assert imported(local.person("noor"), b"- Uses Go")["added"] == 1
    cancelled = sam("POST", f"/v1/imports/{started['id']}/cancel")
    assert (cancelled["state"], cancelled["done"] < 10_000, queued(local, started)) == ("failed", True, 0)


def test_an_import_carries_on_after_a_crash_and_counts_each_message_once(tmp_path):
    with deployments.embedded(tmp_path) as deployment, platform_on(deployment) as platform:
        sam, server = platform.person(), deployment.processes["serve"]
        started = start(sam, [chatgpt_conversation(*["ok thanks"] * 600, "I lead the payments team.")])
        assert until(sam, started, lambda current: current["done"])["state"] == "running"
        server.kill()
        server.start()
        server.wait_until_ready()
        report = finished(sam, started)
        assert (report["done"], report["added"], report["left_out"]) == (601, 1, {"nothing_durable": 600})


def test_an_export_holds_exactly_what_the_asker_may_see(local):
    sam, noor = local.person(workspaces={"w1": "member"}), local.person("noor", workspaces={"w2": "member"})
    sam.add("I lead the payments team")
    sam.add("Invoices go out on Mondays", scope="workspace", workspace_id="w1")
    noor.add("I use Terraform")
    noor.add("Deploys freeze on Fridays", scope="workspace", workspace_id="w2")
    noor.add("The office closes at six", scope="org")
    local.admin().add("The fiscal year starts in April", scope="org")
    seen = ["I lead the payments team", "Invoices go out on Mondays", "The fiscal year starts in April"]
    assert [memory["text"] for memory in exported(sam)] == seen
    rows = csv.DictReader(io.StringIO(sam("GET", "/v1/export", format="csv").removeprefix("\ufeff")))
    assert [row["text"] for row in rows] == seen
    listed = [line for line in sam("GET", "/v1/export", format="markdown").splitlines() if line.startswith("- ")]
    assert [line[2:].partition(" *(")[0] for line in listed] == seen
    assert {memory["scope"] for memory in exported(local.admin())} == {"org"}
    assert local.assistant("sam").status("GET", "/v1/export") == 404


def test_no_exported_cell_is_a_formula(local):
    sam = local.person()
    imported(
        sam, own_export({"text": "=SUM is my favourite function", "subject": {"group": "topics", "title": "=SUM"}})
    )
    [row] = csv.DictReader(io.StringIO(sam("GET", "/v1/export", format="csv")))
    assert (row["text"], row["subject"]) == ("'=SUM is my favourite function", "'=SUM")


def test_the_json_comes_back_without_loss(platform):
    sam, noor = platform.person(workspaces={"w1": "member"}), platform.person("noor")
    memory = sam.add("Standup is at 9")
    for text in ("Standup is at 10", "Standup is at 11"):
        memory = sam("PATCH", f"/v1/memories/{memory['id']}", {"text": text})
    sam.add("Send Priya the quote", due_at="2099-03-14T09:00:00Z")
    sam("POST", f"/v1/memories/{sam.add('Book the room by Friday', kind='commitment')['id']}/done")
    sam("POST", f"/v1/memories/{sam.add('Invoices go by fax')['id']}/retract")
    platform.chat(project={"id": "p1", "name": "Atlas"}).save("We chose Postgres for Atlas", kind="decision")
    platform.configure(personal_belongs_to="person_and_agent")
    platform.chat(agent_id="a1").save("I prefer short answers")
    platform.configure(approval="every_save")
    platform.chat().save("I use Terraform")
    sam("POST", f"/v1/memories/{platform.chat().save('I sit in the Lisbon office')['id']}/drop")
    platform.configure(approval="never")
    export = sam("GET", "/v1/export")
    assert len({memory["status"] for memory in export["memories"]}) == 5
    assert imported(noor, export)["added"] == len(export["memories"])
    assert substance(exported(noor)) == substance(export["memories"])
    assert {(memory["scope"], memory["owner_id"]) for memory in exported(noor)} == {("personal", "noor")}
    reminded = "SELECT text FROM reminders JOIN memories ON memories.id = memory_id WHERE org_id = $1 AND owner_id = $2"
    assert [row[0] for row in platform.sql(reminded, platform.org, "noor")] == ["Send Priya the quote"]
    assert (imported(noor, export)["added"], imported(sam, export)["added"]) == (0, 0)


def test_an_edited_export_reaches_no_one_else_and_passes_the_filter(local):
    local.configure(blocked_terms=["Nightjarx"])
    ada = local.admin(workspaces={"w1": "owner"})
    report = imported(
        ada,
        own_export(
            {"text": "The fiscal year starts in April", "scope": "org"},
            {"text": "Invoices go out on Mondays", "scope": "workspace", "workspace_id": "w1", "owner_id": "sam"},
            {"text": "I use Terraform", "subject": {"group": "areas", "title": "Nightjarx"}},
            {"text": "I was diagnosed with diabetes"},
            {"text": "I use Go", "status": "secretive"},
        ),
    )
    assert (report["added"], report["left_out"]) == (3, {"unreadable": 1, "blocked": 1})
    assert exported(local.person(workspaces={"w1": "member"})) == []
    assert "Nightjarx" not in json.dumps(exported(ada))


def test_the_command_line_moves_memory_from_one_person_to_another(local, tmp_path):
    def notewell(*arguments, user="sam", text=None):
        settings = {"URL": local.deployment.url, "PLATFORM_KEY": local.deployment.key, "ORG": local.org, "USER": user}
        environment = os.environ | {f"NOTEWELL_{name}": value for name, value in settings.items()}
        command = [*deployments.NOTEWELL, *map(str, arguments)]
        return subprocess.run(command, env=environment, input=text, capture_output=True, encoding="utf-8")

    assert notewell("import", "--prompt").stdout == local.person()("GET", "/v1/imports/prompt")["prompt"]
    pasted = notewell("import", "-", text=REPLY)
    assert (pasted.returncode, "added 3" in pasted.stdout, "line 12" in pasted.stdout) == (0, True, True)
    file, table = tmp_path / "memory.json", tmp_path / "memory.csv"
    assert notewell("export", file).returncode == 0
    assert json.loads(notewell("import", file, "--json", user="noor").stdout)["added"] == 3
    assert notewell("export", table).returncode == 0
    refused = notewell("import", table)
    assert (refused.returncode, "Import its JSON export" in refused.stderr) == (1, True)
