"""Puts the platform's directory events into effect."""

from typing import Any

from notewell.shared import directory
from notewell.shared.events.inbound import ChatChange, DirectoryEvent, Project, Visibility
from notewell.shared.memory import Group
from notewell.shared.situation import ChatEntry
from notewell.writer import archive, erasure, removal
from notewell.writer.desk import Job


async def apply(job: Job, event: DirectoryEvent) -> None:
    async def update(kind: directory.EntryKind, entry_id: str, change: dict[str, Any]) -> None:
        await directory.update(job.connection, event.org_id, kind, entry_id, change)

    member, workspace = event.member, event.workspace
    about_member = member.model_dump(exclude_unset=True, exclude={"id", "role"}) if member else {}
    match event.type:
        case "member.updated" if member:
            role = {"role": "member" if member.role == "member" else "admin", "role_at": job.received_at}
            await update("member", member.id, about_member | (role if member.role else {}))
        case "workspace.member_added" if member and workspace:
            joined = {workspace.id: "owner" if member.role == "owner" else "member"}
            await update("member", member.id, about_member | {"workspaces": joined})
            await update("workspace", workspace.id, workspace.model_dump(exclude_none=True, exclude={"id"}))
        case "workspace.member_removed" if member and workspace:
            await update("member", member.id, {"workspaces": {workspace.id: "left"}})
        case "workspace.updated" if workspace:
            await update("workspace", workspace.id, workspace.model_dump(exclude_none=True, exclude={"id"}))
        case "agent.updated" if event.agent:
            await update("agent", event.agent.id, event.agent.model_dump(exclude_none=True, exclude={"id"}))
        case "project.updated" if event.project:
            await _update_project(job, event.project)
        case "chat.updated" if event.chat:
            await _update_chat(job, event.chat)
        case "turn.deleted" if event.turn:
            await removal.withdraw_turn(job, event.turn.id, None)
        case "chat.deleted" if event.chat:
            await erasure.delete_chat(job, event.chat.id)
        case "member.deleted" if member:
            await erasure.delete_person(job, member.id)
        case "workspace.deleted" if workspace:
            await erasure.delete_workspace(job, workspace.id)
        case "org.deleted":
            await erasure.delete_org(job)


async def _update_project(job: Job, project: Project) -> None:
    org_id = job.work.caller.org_id
    change = project.model_dump(exclude_none=True, exclude={"id"})
    await directory.update(job.connection, org_id, "project", project.id, change)
    if project.name:
        await job.connection.execute(
            """UPDATE subjects SET title = $3 WHERE grouping = $4
               AND id IN (SELECT subject_id FROM memories WHERE org_id = $1 AND project_id = $2)""",
            *(org_id, project.id, project.name, Group.PROJECTS),
        )


async def _update_chat(job: Job, chat: ChatChange) -> None:
    connection, org_id = job.connection, job.work.caller.org_id
    change: dict[str, Any] = {"visibility": chat.visibility} if chat.visibility else {}
    if "project" in chat.model_fields_set:
        change["project_id"] = chat.project.id if chat.project else ""
    if chat.project:
        await _update_project(job, chat.project)
    if not change:
        return
    await directory.update(connection, org_id, "chat", chat.id, change)
    known = await directory.entry(connection, ChatEntry, org_id, "chat", chat.id)
    searchable = known.visibility in (None, Visibility.PRIVATE)
    await archive.reshelve(job.desk, org_id, chat.id, searchable=searchable, project_id=change.get("project_id"))
    if chat.visibility not in (None, Visibility.WORKSPACE):
        await connection.execute(
            "UPDATE evidence SET open_to_workspace = false WHERE org_id = $1 AND chat_id = $2", org_id, chat.id
        )
