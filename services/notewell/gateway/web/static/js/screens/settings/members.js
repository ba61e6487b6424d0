// Admin review: one member's memory, by owner.
import { useMemories } from "../../core/loading.js";
import { html, submitting, useState } from "../../core/view.js";
import { Button, Field } from "../../parts/controls.js";
import { Finder } from "../../parts/finder.js";
import { PagedMemories } from "../../parts/memory-list.js";
import { Empty } from "../../parts/states.js";
import { Panel } from "./rows.js";

function Owned({ owner }) {
  const where = { owner_id: owner, scope: "personal" };
  const empty = html`<${Empty} icon="eye" title="Nothing to review">Nobody with this id has stored anything while admin review was on.<//>`;
  return html`<${Finder} label="Search this member’s memory" where=${where}>
    <${PagedMemories} from=${useMemories(where)} empty=${empty} />
  <//>`;
}

export function Members() {
  const [typed, setTyped] = useState("");
  const [owner, setOwner] = useState("");
  return html`
    <${Panel}
      title="Review a member’s memory"
      about="Use the id that your chat platform has for them. You see only what was stored while admin review was on. Each look goes into the audit log."
    >
      <form class="inline padded" onSubmit=${submitting(() => setOwner(typed.trim()))}>
        <${Field} label="Owner’s id">
          <input maxlength="200" autocomplete="off" value=${typed} onInput=${(event) => setTyped(event.target.value)} />
        <//>
        <${Button} type="submit" look="primary" icon="eye" disabled=${!typed.trim()}>Show<//>
      </form>
    <//>
    ${owner && html`<${Owned} key=${owner} owner=${owner} />`}
  `;
}
