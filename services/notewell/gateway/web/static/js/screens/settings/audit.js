import { moment } from "../../core/format.js";
import { useGet } from "../../core/loading.js";
import { html, useState } from "../../core/view.js";
import { plain } from "../../core/words.js";
import { Button } from "../../parts/controls.js";
import { Empty, Loaded } from "../../parts/states.js";
import { Panel } from "./rows.js";

const FULL_PAGE = 100;
const ACTIONS = {
  "settings.change": "Changed settings",
  "agent.change": "Changed an agent’s settings",
  "workspace.change": "Switched a workspace",
  "key.create": "Created a key",
  "key.revoke": "Revoked a key",
  "suggestions.run": "Asked for suggestions",
  "org_memory.add": "Added organization memory",
  "org_memory.keep": "Kept organization memory",
  "org_memory.drop": "Dropped organization memory",
  "org_memory.restore": "Restored organization memory",
  "org_memory.edit": "Edited organization memory",
  "org_memory.delete": "Deleted organization memory",
  "review.list": "Listed a member’s memory",
  "review.count": "Counted a member’s memory",
  "review.search": "Searched a member’s memory",
  "review.inspect": "Inspected a member’s memory",
  "review.delete": "Deleted a member’s memory",
};

function described({ action, owner_id }) {
  const [name, detail] = action.split(": ");
  return [ACTIONS[name] ?? name, owner_id ?? (detail && plain(detail))].filter(Boolean).join(": ");
}

export function Audit() {
  const [cursors, setCursors] = useState([]);
  const log = useGet("org/audit", { before: cursors.at(-1) });
  const entries = log.data?.entries ?? [];
  return html`
    <${Panel}
      title="Audit log"
      about="Changes to settings, keys and organization memory, and every look at a member’s memory."
    >
      <${Loaded} from=${log}>
        ${() =>
          entries.length
            ? html`<table>
                <thead><tr><th scope="col">When</th><th scope="col">Who</th><th scope="col">What</th></tr></thead>
                <tbody>
                  ${entries.map((entry) => html`<tr key=${entry.id}><td class="muted">${moment(entry.at)}</td><td>${entry.actor_id ?? "Unknown"}</td><td>${described(entry)}</td></tr>`)}
                </tbody>
              </table>`
            : html`<${Empty} icon="shield-check" title="No entries">What admins do is listed here.<//>`}
      <//>
    <//>
    ${
      (cursors.length > 0 || entries.length === FULL_PAGE) &&
      html`<div class="more actions">
      <${Button} disabled=${!cursors.length} onClick=${() => setCursors(cursors.slice(0, -1))}>Newer<//>
      <${Button}
        disabled=${entries.length < FULL_PAGE}
        onClick=${() => setCursors([...cursors, entries.at(-1).id])}
      >Older<//>
    </div>`
    }
  `;
}
