// A workspace: its open commitments, and its record.
import { number } from "../core/format.js";
import { PAGE, useGet, useMemories } from "../core/loading.js";
import { activeWorkspaces, useMe } from "../core/me.js";
import { html, useState } from "../core/view.js";
import { Button, Choice, Icon, Select } from "../parts/controls.js";
import { Finder } from "../parts/finder.js";
import { AddMemory } from "../parts/memory-forms.js";
import { MemoryList, More, PagedMemories } from "../parts/memory-list.js";
import { open } from "../parts/overlays.js";
import { Empty, Heading, Loaded } from "../parts/states.js";

const [FIRST_COMMITMENTS, MOST_COMMITMENTS] = [10, 1000];
const [CLOSING, RETRACTING] = [["done", "cancel", "move"], ["retract"]];

function Commitments({ where }) {
  const [shown, setShown] = useState(FIRST_COMMITMENTS);
  const commitments = useGet("commitments", where);
  const total = commitments.data?.memories.length;
  return html`<section class="group" aria-label="Open commitments">
    <h2 class="label">
      <${Icon} name="clock" />Open commitments
      ${total > 0 && html`${" "}<span class="count">${number(total)}${total === MOST_COMMITMENTS && "+"}</span>`}
    </h2>
    <${Loaded} from=${commitments}>
      ${({ memories }) =>
        memories.length
          ? html`<${MemoryList} memories=${memories.slice(0, shown)} offer=${CLOSING} hide="reach subject" />
              <${More} onClick=${shown < total && (() => setShown(shown + PAGE))} />`
          : html`<${Empty} icon="circle-check" title="Nothing is open">When someone promises something in a workspace chat, it appears here with its due date.<//>`}
    <//>
  </section>`;
}

function Record({ where }) {
  const [status, setStatus] = useState("kept");
  const counts = useGet("memories/counts", where).data;
  const options = Object.entries({ kept: "Current", superseded: "Replaced", retracted: "Retracted" }).map(
    ([value, label]) => ({ value, label, count: counts?.[value] }),
  );
  const empty = html`<${Empty} icon="book-open" title="No entries">
    Decisions and facts from workspace chats are recorded here. An entry is never edited or deleted, only retracted.
  <//>`;
  return html`<section class="group" aria-label="The record">
    <div class="spread">
      <h2 class="label"><${Icon} name="book-open" />The record</h2>
      <${Choice} label="Entries" options=${options} value=${status} onChange=${setStatus} />
    </div>
    <${Finder} label="Search the record" where=${{ ...where, status }} hide="reach">
      <${PagedMemories} from=${useMemories({ ...where, status })} empty=${empty} offer=${RETRACTING} hide="reach" />
    <//>
  </section>`;
}

export function WorkspaceScreen() {
  const workspaces = activeWorkspaces(useMe());
  const [chosen, setChosen] = useState();
  const { id, name } = workspaces.find((workspace) => workspace.id === chosen) ?? workspaces[0];
  const where = { scope: "workspace", workspace_id: id };
  const names = Object.fromEntries(workspaces.map((workspace) => [workspace.id, workspace.name ?? workspace.id]));
  return html`
    <${Heading}
      title=${name ?? id}
      tabTitle="Workspace"
      about="What this workspace has promised and decided. All its members see this."
    >
      ${workspaces.length > 1 && html`<${Select}
        aria-label="Workspace"
        options=${names}
        value=${id}
        onChange=${setChosen}
      />`}
      <${Button}
        look="primary"
        icon="plus"
        onClick=${() => open(AddMemory, { audience: `workspace:${id}` })}
      >Add entry<//>
    <//>
    <${Commitments} key="open ${id}" where=${where} />
    <${Record} key="record ${id}" where=${where} />
  `;
}
