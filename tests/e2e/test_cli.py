"""The commands that talk to a running Notewell."""

import json
import socket
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from notewell.cli.main import app
from notewell.cli.scratch import scratch_server
from tests.support.receivers import webhook_receiver

PRIVATE = ("--visibility", "private")


@pytest.fixture
def notewell(local, tmp_path, monkeypatch):
    """Runs a command in a folder where `notewell serve` has left its key."""
    (tmp_path / ".notewell").mkdir()
    (tmp_path / ".notewell" / "platform-key").write_text(local.deployment.key)
    monkeypatch.chdir(tmp_path)
    settings = {"PORT": local.deployment.url.rpartition(":")[2], "ORG": local.org, "USER": "sam"}
    settings |= dict.fromkeys(["URL", "PLATFORM_KEY", "TOKEN", "DATA", "VISIBILITY"])

    def run(*arguments, input=None, **changes):
        environment = {f"NOTEWELL_{name}": value for name, value in (settings | changes).items()} | {"COLUMNS": "200"}
        return CliRunner().invoke(app, arguments, input=input, env=environment, catch_exceptions=False)

    return run


def test_a_turn_that_is_sent_shows_in_search_context_and_tail(notewell):
    assert notewell("send", "-", *PRIVATE, input="I run the Leeds depot.").stdout == "Saved to memory: Profile\n"
    assert notewell("search", "Leeds depot").stdout.split("\n")[2].split()[:6] == [
        *["I", "run", "the", "Leeds", "depot", "Profile"]
    ]
    assert "I run the Leeds depot." in notewell("search", "Leeds", "--chats", *PRIVATE).stdout
    assert notewell("search", "Leeds depot", "--visibility", "shared").stdout == "Nothing found.\n"
    assert "Leeds depot" in notewell("context", *PRIVATE).stdout
    assert "Saved to memory: Profile" in notewell("tail", "--after", "0", "--count", "1").stdout


def test_json_is_for_scripts(notewell):
    def answer(*arguments):
        return json.loads(notewell(*arguments, "--json").stdout)

    assert answer("send", "I run the Leeds depot.", *PRIVATE)["outcome"] == "changed"
    [memory] = answer("memories")["memories"]
    assert answer("search", "Leeds depot")["results"][0]["memory"]["id"] == memory["id"]
    assert answer("context", *PRIVATE)["memories"][0]["id"] == memory["id"]
    assert answer("tail", "--after", "0", "--count", "1")["data"]["memory_id"] == memory["id"]


def test_send_says_why_nothing_was_kept(notewell):
    assert notewell("send", "Hello", "--visibility", "shared").stdout == "Memory is off here: shared chat\n"
    assert "Never kept: id" in notewell("send", "Remember my card number is 4111 1111 1111 1111", *PRIVATE).stdout


def test_stored_text_is_shown_as_text(notewell, local):
    local.chat(id="[bold]high[/nope] \x1b]0;title\x07 \x9b31m").say("What should the pallet rate be?")
    for extra in ([], ["--json"]):
        shown = notewell("search", "pallet rate", "--chats", *PRIVATE, *extra).stdout
        assert "[bold]high[/nope]" in shown
        assert not set(shown) & {"\x1b", "\x07", "\x9b"}


def test_a_token_needs_no_platform_key(notewell, local):
    local.person().add("I prefer short answers")
    assert "short answers" in notewell("memories", USER=None, DATA="nowhere", TOKEN=local.token()).stdout


@pytest.mark.parametrize(
    ("arguments", "changes", "advice"),
    [
        (["send", "Hello"], {}, "--visibility"),
        (["send", "Hello", "--visibility", "secret"], {}, "visibility: Input should be 'private'"),
        (["mcp", "--visibility", "secret"], {}, "visibility: Input should be 'private'"),
        (["search", "x"], {"USER": None}, "--org and --user"),
        (["search", "x"], {"DATA": "nowhere"}, "Start `notewell serve`"),
        (["search", "x"], {"PLATFORM_KEY": "wrong"}, "Check NOTEWELL_PLATFORM_KEY"),
        (["search", "x"], {"URL": "localhost:8420"}, "must look like http://"),
        (["memories", "--status", "gone"], {}, "Input should be 'waiting'"),
    ],
)
def test_a_mistake_gets_one_sentence_of_advice(notewell, arguments, changes, advice):
    result = notewell(*arguments, **changes)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert advice in result.stderr


def test_the_local_key_is_for_the_local_server_only(notewell, monkeypatch):
    monkeypatch.setattr("notewell.client.platform.is_local", lambda _url: False)
    assert "Set NOTEWELL_PLATFORM_KEY" in notewell("search", "x").stderr


def states(result):
    return {check["check"]: check["state"] for check in json.loads(result.stdout)["checks"] if check["check"] != "disk"}


def test_doctor_passes_a_working_server_and_names_what_is_wrong(notewell):
    healthy = notewell("doctor", "--json")
    assert (healthy.exit_code, states(healthy)) == (0, dict.fromkeys(["server", "key", "pipeline", "search"], "ok"))
    wrong_key = notewell("doctor", "--json", PLATFORM_KEY="wrong")
    assert (wrong_key.exit_code, states(wrong_key)) == (1, {"server": "ok", "key": "failed"})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = notewell("doctor", PORT=str(closed.getsockname()[1]))
    assert (down.exit_code, "Start it with `notewell serve`" in down.stdout) == (1, True)


def test_cases_that_are_not_utf8_are_refused_by_line(notewell, tmp_path):
    case = '{"id": "1", "group": "keep", "turns": [{"user": "I work in Köln."}]}\n'
    (cases := tmp_path / "cases.jsonl").write_bytes(case.encode("utf-8-sig") + case.encode("latin-1"))
    result = notewell("eval", str(cases))
    assert (result.exit_code, "cases.jsonl, line 2: " in result.stderr) == (1, True)


def test_a_throwaway_server_calls_none_of_the_operators_webhooks(monkeypatch):
    with webhook_receiver() as hooks:
        # Without its secret, a server that took this setting would refuse to start.
        monkeypatch.setenv("NOTEWELL_WEBHOOK_MEMORY_CHANGED_URL", hooks.url)
        with scratch_server() as client:
            assert client.get("/readyz").is_success


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "notewell.cli", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"pydantic", "httpx", "fastapi", "numpy", "asyncpg", "mcp"}
