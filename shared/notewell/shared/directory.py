"""Reads and writes the directory: what the platform has told us, settings and fences."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, Literal, TypeVar, cast

from notewell.shared.caller import Caller
from notewell.shared.events.inbound import Chat
from notewell.shared.postgres import Database
from notewell.shared.situation import (
    AgentEntry,
    ChatEntry,
    Entry,
    MemberEntry,
    OrgEntry,
    ProjectEntry,
    Situation,
    WorkspaceEntry,
    project_of,
)

EntryKind = Literal["org", "member", "workspace", "project", "agent", "chat"]
Address = tuple[str, EntryKind, str | None]
E = TypeVar("E", bound=Entry)


@lru_cache(maxsize=4096)
def _parsed(model: type[Entry], data: str) -> Entry:
    return model.model_validate_json(data)


def _entry(model: type[E], found: dict[Address, str], address: Address) -> E:
    # Whatever has not been mentioned yet has the defaults.
    return cast(E, _parsed(model, found.get(address, "{}")))


async def _fetch(database: Database, addresses: Iterable[Address]) -> dict[Address, str]:
    wanted = {address for address in addresses if address[2] is not None}
    if not wanted:
        return {}
    rows = await database.fetch(
        """SELECT org_id, kind, id, data::text FROM directory
           JOIN unnest($1::text[], $2::text[], $3::text[]) AS wanted (org_id, kind, id) USING (org_id, kind, id)""",
        *zip(*wanted, strict=True),
    )
    return {(row[0], row[1], row[2]): row[3] for row in rows}


def _addresses(caller: Caller, chat: Chat | None) -> list[Address]:
    org = caller.org_id
    addresses: list[Address] = [(org, "org", ""), (org, "member", caller.user_id)]
    if chat:
        addresses += [(org, "chat", chat.id), (org, "workspace", chat.workspace_id), (org, "agent", chat.agent_id)]
        addresses.append((org, "project", chat.project.id if chat.project else None))
    return addresses


async def situations(database: Database, asked: Sequence[tuple[Caller, Chat | None]]) -> list[Situation]:
    """One round trip for any number, and a second only when the directory has moved a chat to another project."""
    addresses = {address for caller, chat in asked for address in _addresses(caller, chat)}
    found = await _fetch(database, addresses)
    chats = [_entry(ChatEntry, found, (caller.org_id, "chat", chat.id if chat else None)) for caller, chat in asked]
    projects: list[Address] = [
        (caller.org_id, "project", project_of(chat, known)) for (caller, chat), known in zip(asked, chats, strict=True)
    ]
    found |= await _fetch(database, set(projects) - addresses)
    return [
        Situation(
            caller,
            chat,
            org=_entry(OrgEntry, found, (caller.org_id, "org", "")),
            member=_entry(MemberEntry, found, (caller.org_id, "member", caller.user_id)),
            workspace=_entry(WorkspaceEntry, found, (caller.org_id, "workspace", chat.workspace_id if chat else None)),
            agent=_entry(AgentEntry, found, (caller.org_id, "agent", chat.agent_id if chat else None)),
            project=_entry(ProjectEntry, found, project),
            known_chat=known,
        )
        for (caller, chat), known, project in zip(asked, chats, projects, strict=True)
    ]


async def situation(database: Database, caller: Caller, chat: Chat | None = None) -> Situation:
    return (await situations(database, [(caller, chat)]))[0]


async def entry(database: Database, model: type[E], org_id: str, kind: EntryKind, entry_id: str) -> E:
    return (await entries(database, model, org_id, kind, [entry_id]))[entry_id]


async def entries(database: Database, model: type[E], org_id: str, kind: EntryKind, ids: Iterable[str]) -> dict[str, E]:
    addresses: dict[str, Address] = {entry_id: (org_id, kind, entry_id) for entry_id in ids}
    found = await _fetch(database, addresses.values())
    return {entry_id: _entry(model, found, address) for entry_id, address in addresses.items()}


async def names(database: Database, org_id: str, user_ids: Iterable[str]) -> dict[str, str]:
    members = await entries(database, MemberEntry, org_id, "member", user_ids)
    return {user_id: member.name for user_id, member in members.items() if member.name}


async def enabled_workspaces(database: Database, org_id: str) -> list[str]:
    rows = await database.fetch(
        """SELECT id FROM directory
           WHERE org_id = $1 AND kind = 'workspace' AND data -> 'enabled' IS DISTINCT FROM 'false'""",
        org_id,
    )
    return [row[0] for row in rows]


async def members_of(database: Database, org_id: str, workspace_id: str) -> dict[str, MemberEntry]:
    rows = await database.fetch(
        """SELECT id, data::text FROM directory
           WHERE org_id = $1 AND kind = 'member' AND data -> 'workspaces' ->> $2 IN ('member', 'owner')""",
        org_id,
        workspace_id,
    )
    return {row[0]: MemberEntry.model_validate_json(row[1]) for row in rows}


async def mention(database: Database, org_id: str, kind: EntryKind, entry_id: str) -> None:
    await database.execute(
        "INSERT INTO directory VALUES ($1, $2, $3, '{}') ON CONFLICT DO NOTHING", org_id, kind, entry_id
    )


async def update(database: Database, org_id: str, kind: EntryKind, entry_id: str, change: dict[str, Any]) -> None:
    """Merges the change in one statement, so that concurrent changes to other fields survive."""
    await database.execute(
        """INSERT INTO directory VALUES ($1, $2, $3, $4)
           ON CONFLICT (org_id, kind, id) DO UPDATE SET data = merged(directory.data, excluded.data)""",
        org_id,
        kind,
        entry_id,
        change,
    )
