// Who is looking, and which actions to offer them. The server decides; this only avoids offering what it would refuse.
import { createContext } from "preact";
import { useContext } from "./view.js";

export const Me = createContext();
export const useMe = () => useContext(Me);

export const activeWorkspaces = (me) => (me.org_enabled ? me.workspaces.filter((workspace) => workspace.enabled) : []);

export const workspaceOf = (me, id) => me.workspaces.find((workspace) => workspace.id === id);

function answersFor(me, memory) {
  if (memory.scope === "personal") return memory.owner_id === me.user_id;
  if (memory.scope === "org") return me.curates_org;
  return memory.origin.author_id === me.user_id || workspaceOf(me, memory.workspace_id)?.role === "owner";
}

export function allowed(me, memory) {
  const [answers, kept, isRecord] = [answersFor(me, memory), memory.status === "kept", memory.scope === "workspace"];
  const isAssignee = isRecord && memory.commitment?.owner_id === me.user_id;
  const underReview = memory.scope === "personal" && !answers;
  return {
    close: kept && memory.commitment?.state === "open" && (answers || isAssignee),
    edit: answers && kept && !isRecord,
    retract: answers && kept && memory.scope !== "org",
    remove: underReview ? me.permissions.includes("memory-write") : answers && !isRecord,
    keep: answers && memory.status === "waiting",
    drop: answers && (memory.status === "waiting" || (kept && !isRecord)),
    restore: answers && memory.status === "dropped",
  };
}
