"""Commands that talk to a running Notewell."""

import sys
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any
from uuid import uuid4

import typer

from notewell.cli.connection import Json, Server, Who, as_person, explained, option_groups
from notewell.shared.errors import SetupError

commands = typer.Typer()
_VISIBILITIES = "private, shared, workspace or public"
_Limit = Annotated[int, typer.Option(min=1, help="The most to show.")]


@dataclass(frozen=True)
class Where:
    visibility: Annotated[
        str | None, typer.Option(envvar="NOTEWELL_VISIBILITY", help=f"Who can read the chat: {_VISIBILITIES}.")
    ] = None
    chat: Annotated[str | None, typer.Option(help="The chat's id. By default, a new chat.")] = None
    workspace: Annotated[str | None, typer.Option(help="The workspace that the chat is in.")] = None
    agent: Annotated[str | None, typer.Option(help="The agent that the chat is with.")] = None
    project: Annotated[str | None, typer.Option(help="The project that the chat is in.")] = None

    def chat_of(self, who: Who) -> dict[str, Any]:
        """The arguments of the SDK's `chat`."""
        org, user = who.ids()
        if self.visibility is None:
            raise SetupError(f"Say who can read the chat with --visibility: {_VISIBILITIES}.")
        named = {"id": self.chat or uuid4().hex, "org": org, "user": user, "visibility": self.visibility}
        project = {"id": self.project} if self.project else None
        return named | {"workspace_id": self.workspace, "agent_id": self.agent, "project": project}


@commands.command()
@option_groups
def send(
    message: Annotated[str, typer.Argument(help="What the person said, or - to read it from standard input.")],
    who: Who,
    where: Where,
    server: Server,
    reply: Annotated[str | None, typer.Option(help="What the assistant answered.")] = None,
    wait: Annotated[bool, typer.Option(help="Wait for the receipt.")] = True,
    as_json: Json = False,
) -> None:
    """Send one turn, and show what was kept."""
    from notewell.cli import display

    with server.client() as client:
        chat = client.chat(**where.chat_of(who))
        messages = [{"role": "user", "content": _standard_input() if message == "-" else message}]
        messages += [{"role": "assistant", "content": reply}] if reply else []
        receipt = chat.publish(messages, wait=wait, required=True)
    (display.json if as_json else display.receipt)(receipt)
    raise typer.Exit(1 if receipt.outcome == "failed" else 0)


def _standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SetupError("Standard input is not UTF-8.") from None


@commands.command()
@option_groups
def search(
    query: str,
    who: Who,
    where: Where,
    server: Server,
    chats: Annotated[bool, typer.Option("--chats", help="Search past chats, not memories.")] = False,
    limit: _Limit = 10,
    as_json: Json = False,
) -> None:
    """Search all that a person may see or, with --visibility, what an assistant finds in such a chat."""
    from notewell.cli import display
    from notewell.shared.recall_api import ChatResults, MemoryResults

    found: ChatResults | MemoryResults
    if chats or where != Where():
        with server.client() as client:
            chat = client.chat(**where.chat_of(who))
            found = chat.search_chats(query, limit=limit) if chats else chat.search(query, limit=limit)
    else:
        with as_person(server, who) as person:
            found = person.search(query, limit=limit)
    if as_json:
        return display.json(found)
    if found.approval:
        return display.line(f"The person has to grant approval {found.approval.id} first.")
    if isinstance(found, ChatResults):
        turns = ((h.text, h.chat_title or h.chat_id, f"{h.said_at:%Y-%m-%d}", f"{h.score:.2f}") for h in found.results)
        display.table(("Turn", "Chat", "Day", "Score"), turns)
    else:
        rows = ((*display.memory_row(hit.memory), f"{hit.score:.2f}") for hit in found.results)
        display.table((*display.MEMORY_COLUMNS, "Score"), rows)
    if found.mode == "keyword":
        display.line("Searched by words only, since Qdrant or the embedding model does not answer.")


@commands.command()
@option_groups
def memories(
    who: Who,
    server: Server,
    status: Annotated[str, typer.Option(help="kept, waiting, dropped, superseded or retracted.")] = "kept",
    limit: _Limit = 50,
    as_json: Json = False,
) -> None:
    """List what a person may see, the latest first."""
    from notewell.cli import display

    with as_person(server, who) as person:
        listed = list(islice(person.memories(status=status), limit))
    if as_json:
        return display.json({"memories": listed})
    display.table(display.MEMORY_COLUMNS, map(display.memory_row, listed))


@commands.command()
@option_groups
def context(
    who: Who,
    where: Where,
    server: Server,
    message: Annotated[str | None, typer.Argument(help="The person's new message.")] = None,
    budget: Annotated[int | None, typer.Option(help="The most tokens that it may take.")] = None,
    as_json: Json = False,
) -> None:
    """Show what an assistant would be told in a chat."""
    from notewell.cli import display

    with server.client() as client:
        found = client.chat(**where.chat_of(who)).context(message, budget_tokens=budget, required=True)
    if as_json:
        display.json(found)
    elif found.text:
        display.line(found.text)
    else:
        typer.echo("The context is empty: nothing is remembered that this chat can use.", err=True)


@commands.command()
@option_groups
def tail(
    who: Who,
    server: Server,
    after: Annotated[int | None, typer.Option(min=0, help="Start after this event's id; 0 for all.")] = None,
    count: Annotated[int | None, typer.Option(min=1, help="Stop after this many.")] = None,
    as_json: Json = False,
) -> None:
    """Follow a person's memory changes and notifications."""
    from notewell.cli import display

    with as_person(server, who) as person:
        for event in islice(person.events(after), count):
            if as_json:
                display.json(event)
            else:
                display.line(f"{event.id:>6}  {event.type:<14}  {event.data.get('label') or event.data.get('title')}")


@commands.command()
@option_groups
def doctor(server: Server, as_json: Json = False) -> None:
    """Check that a running Notewell works, and say what to do if it does not."""
    from notewell.cli import display
    from notewell.cli.doctor import examine

    findings = list(examine(server))
    if as_json:
        display.json({"checks": findings})
    else:
        display.table(("Check", "State", "Detail"), ((f.check, f.state, f.detail) for f in findings))
    raise typer.Exit(1 if any(finding.state == "failed" for finding in findings) else 0)


@commands.command()
@option_groups
def mcp(who: Who, where: Where, server: Server) -> None:
    """Offer the agent tools over MCP on standard input and output, for one person in one chat."""
    from notewell.cli.mcp_bridge import bridge

    with explained():
        bridge(server, where.chat_of(who))
