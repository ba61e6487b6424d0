"""`notewell demo`: a short conversation against the real pipeline, with each step shown."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import uuid4

import httpx
from rich.console import Console
from rich.panel import Panel
from rich.text import Text

from notewell.cli.scratch import as_person, scratch_server
from notewell.shared.errors import SetupError

_ORG, _PERSON = "demo", "sam"
_REMINDER_SECONDS = 30


@dataclass
class _Stage:
    client: httpx.Client
    console: Console

    def post(self, path: str, body: Any) -> Any:
        headers = {"Notewell-Org": _ORG, "Notewell-User": _PERSON}
        return self.client.post(path, json=body, headers=headers).raise_for_status().json()

    def scene(self, title: str) -> None:
        self.console.print()
        self.console.rule(title, align="left")

    def say(self, text: str, chat_id: str, at: datetime | None = None) -> None:
        self.console.print(Text.assemble(("Sam: ", "bold"), text))
        turn = {
            "id": str(uuid4()),
            "org_id": _ORG,
            "user": {"id": _PERSON, "name": "Sam", "timezone": "UTC"},
            "chat": {"id": chat_id, "visibility": "private"},
            "at": at and at.isoformat(),
            "messages": [{"role": "user", "content": text}],
        }
        receipt = self.post("/v1/turns?wait=true", turn)
        for step in receipt["steps"]:
            self.console.print(Text(f"     {step['label']}", "green"))
        if receipt["blocked"]:
            self.console.print(Text(f"     Blocked: {', '.join(receipt['blocked'])}", "red"))
        elif not receipt["steps"]:
            self.console.print(Text(f"     Nothing kept ({receipt['reason']})", "dim"))

    def show_context(self, visibility: str) -> None:
        context = self.post("/v1/context", {"chat": {"id": str(uuid4()), "visibility": visibility}})
        self.console.print(Panel(Text(context["text"] or "(empty)"), title="What the assistant is given"))

    def await_reminder(self) -> None:
        person, deadline = as_person(self.client, _ORG, _PERSON), time.monotonic() + _REMINDER_SECONDS
        while not (arrived := self.client.get("/v1/notifications", headers=person).json()["notifications"]):
            if time.monotonic() > deadline:
                raise SetupError("The reminder did not arrive.")
            time.sleep(0.1)
        memory = self.client.get(f"/v1/memories/{arrived[0]['memory_id']}", headers=person).json()
        self.console.print(Text(f"     {arrived[0]['title']}: {memory['text']}", "yellow"))


def demo() -> None:
    console = Console(highlight=False)
    console.print("Starting Notewell on a throwaway folder…", style="dim")
    with scratch_server() as client:
        stage = _Stage(client, console)
        stage.scene("It keeps what will matter, and refuses what must not be kept")
        stage.say("I run the Leeds depot. Can you draft a shift handover?", "monday")
        stage.say("What's a polite way to chase a late delivery?", "monday")
        stage.say("Remember I have asthma, so I prefer indoor venues", "monday")
        stage.scene("It stays current, and forgets on request")
        stage.say("My manager is Imogen Vale.", "tuesday")
        stage.say("My manager is now Tomas Reyes.", "tuesday")
        stage.say("We're planning the Berlin offsite for June.", "tuesday")
        stage.say("Forget the Berlin offsite.", "tuesday")
        stage.scene("It reminds (this one was said two hours ago, so it is due)")
        stage.say("I'll send the rota in an hour", "wednesday", datetime.now(UTC) - timedelta(hours=2))
        stage.await_reminder()
        stage.scene("A new private chat gets it back")
        stage.show_context("private")
        stage.scene("A chat that is shared with colleagues does not")
        stage.show_context("shared")
