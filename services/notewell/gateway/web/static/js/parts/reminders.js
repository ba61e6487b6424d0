// The bell: reminders that have fired, and a toast when one arrives.
import { change } from "../core/api.js";
import { moment, number } from "../core/format.js";
import { useAction, useGet } from "../core/loading.js";
import { html, shared, useLayoutEffect, useRef } from "../core/view.js";
import { Badge, Button, Icon } from "./controls.js";
import { showMemory } from "./memory-details.js";
import { Dialog, open, toast } from "./overlays.js";
import { Empty, Loaded, Problem } from "./states.js";

/** The latest reminders, for the sample chat to show among its messages. */
export const reminders = shared([]);

export function ReminderCard({ reminder: { id, title, text, memory_id, due_at, state, read, email_failed } }) {
  const { run, busy, error } = useAction();
  const finish = async () => {
    await change("POST", `memories/${memory_id}/done`);
    await change("POST", `notifications/${id}/read`);
  };
  return html`<div class="approval reminder ${read ? "read" : ""}" role="group" aria-label=${title}>
    <strong><${Icon} name="bell" />${title}</strong>
    <p dir="auto">${text}</p>
    <small class="muted">Due ${moment(due_at)}${email_failed && " · The e-mail could not be sent"}</small>
    <${Problem} error=${error} />
    <div class="actions">
      ${
        state === "open"
          ? html`<${Button} look="small primary" icon="check" busy=${busy} onClick=${() => run(finish)}>Done<//>`
          : html`<${Badge} tone=${state === "done" ? "green" : ""}>${state === "done" ? "Done" : "Cancelled"}<//>`
      }
      <${Button} look="small" onClick=${() => showMemory(memory_id)}>Details<//>
    </div>
  </div>`;
}

function ReminderSheet({ close }) {
  const { run, error } = useAction();
  return html`<${Dialog} title="Reminders" look="sheet" close=${close}>
    <${Loaded} from=${useGet("notifications")}>
      ${({ notifications, unread }) =>
        notifications.length
          ? html`
              <div class="spread">
                <span class="muted">${unread ? `${number(unread)} unread` : "All read"}</span>
                <${Button}
                  look="small"
                  disabled=${!unread}
                  onClick=${() => run(() => change("POST", "notifications/read"))}
                >Mark all read<//>
              </div>
              <${Problem} error=${error} />
              ${notifications.map((reminder) => html`<${ReminderCard} key=${reminder.id} reminder=${reminder} />`)}
            `
          : html`<${Empty} icon="bell" title="No reminders">When a commitment of yours falls due, you are told here.<//>`}
    <//>
  <//>`;
}

export function Reminders() {
  const { data } = useGet("notifications", { limit: 20 });
  const seen = useRef();
  useLayoutEffect(() => {
    reminders.set(data?.notifications ?? []);
    if (!data) return;
    const arrived = data.notifications.filter(({ id, read }) => seen.current && !seen.current.has(id) && !read);
    for (const { title, text } of arrived) toast(`${title}: ${text}`, { icon: "bell" });
    seen.current = new Set([...(seen.current ?? []), ...data.notifications.map(({ id }) => id)]);
  }, [data]);
  const label = data?.unread ? `Reminders, ${data.unread} unread` : "Reminders";
  return html`<${Button}
    look="quiet square bell"
    icon="bell"
    aria-label=${label}
    title=${label}
    onClick=${() => open(ReminderSheet)}
  >
    ${data?.unread > 0 && html`<i class="dot" />`}
  <//>`;
}
