import { moment } from "../core/format.js";
import { useMe, workspaceOf } from "../core/me.js";
import { html } from "../core/view.js";
import { STATUSES } from "../core/words.js";
import { Badge } from "./controls.js";

/** Whom a memory or a subject reaches. */
export function Reach({ of: { scope, workspace_id } }) {
  const me = useMe();
  if (scope === "personal") return html`<${Badge} icon="lock">Private<//>`;
  if (scope === "org") return html`<${Badge} tone="violet" icon="building">Organization<//>`;
  return html`<${Badge} tone="blue" icon="users">${workspaceOf(me, workspace_id)?.name ?? workspace_id}<//>`;
}

export function Standing({ of: { status, commitment } }) {
  if (status !== "kept") return html`<${Badge} tone=${status === "waiting" ? "amber" : ""}>${STATUSES[status]}<//>`;
  if (!commitment) return null;
  const { state, due_at } = commitment;
  if (state === "done") return html`<${Badge} tone="green" icon="check">Done<//>`;
  if (state === "cancelled") return html`<${Badge} icon="x">Cancelled<//>`;
  if (!due_at) return html`<${Badge} icon="clock">No due date<//>`;
  return commitment.overdue
    ? html`<${Badge} tone="red" icon="clock">Overdue · ${moment(due_at)}<//>`
    : html`<${Badge} tone="amber" icon="clock">Due ${moment(due_at)}<//>`;
}
