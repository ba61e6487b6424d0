// Review: what waits for a decision, what was kept and what was dropped.
import { change } from "../core/api.js";
import { memories as counted } from "../core/format.js";
import { useAction, useGet, useMemories } from "../core/loading.js";
import { activeWorkspaces, allowed, useMe } from "../core/me.js";
import { html, useCallback, useState } from "../core/view.js";
import { SearchApproval } from "../parts/approval.js";
import { Button, Choice } from "../parts/controls.js";
import { PagedMemories } from "../parts/memory-list.js";
import { toast } from "../parts/overlays.js";
import { Empty, Heading, Problem } from "../parts/states.js";
import { Suggestions } from "./suggestions.js";

const MOST_AT_ONCE = 500;
const TABS = {
  waiting: {
    label: "Waiting",
    each: ["keep", "drop"],
    many: ["keep", "drop"],
    empty: [
      "Nothing is waiting",
      "Suggestions and saves that need approval appear here. No assistant sees one until it is kept.",
    ],
  },
  kept: {
    label: "Kept",
    each: ["drop", "edit"],
    many: ["drop"],
    empty: ["Nothing is kept yet", "What is kept is what assistants are given."],
  },
  dropped: {
    label: "Dropped",
    each: ["restore", "remove"],
    many: ["restore"],
    empty: ["Nothing has been dropped", "What you drop is not suggested again, and can be restored from here."],
  },
  retracted: {
    label: "Retracted",
    each: ["remove"],
    many: [],
    empty: ["Nothing is retracted", "A retracted memory is neither used nor learned again."],
  },
};
const BULK = { keep: ["Keep", "Kept"], drop: ["Drop", "Dropped"], restore: ["Restore", "Restored"] };

/** The scopes in which this person decides. */
export const reviewScopes = (me) =>
  [
    { value: "personal", label: "Yours", icon: "lock" },
    activeWorkspaces(me).length > 0 && { value: "workspace", label: "Workspaces", icon: "users" },
    me.curates_org && { value: "org", label: "Organization", icon: "building" },
  ].filter(Boolean);

function useSelection() {
  const [ids, setIds] = useState(new Set());
  const toggle = useCallback((id) => setIds((before) => before.symmetricDifference(new Set([id]))), []);
  return { ids, setIds, toggle };
}

function Queue({ scope, status }) {
  const [me, tab, selection, { run, busy, error }] = [useMe(), TABS[status], useSelection(), useAction()];
  const list = useMemories({ scope, status });
  const selectable = (memory) => allowed(me, memory)[tab.many[0]];
  const shown = (list.data?.memories ?? []).filter(selectable).map((memory) => memory.id);
  const chosen = shown.filter((id) => selection.ids.has(id));
  const apply = (action) =>
    run(async () => {
      for (let start = 0; start < chosen.length; start += MOST_AT_ONCE) {
        await change("POST", "memories/review", { action, ids: chosen.slice(start, start + MOST_AT_ONCE) });
      }
      toast(`${BULK[action][1]} ${counted(chosen.length)}`);
      selection.setIds(new Set());
    });
  const all = chosen.length === shown.length;
  const empty = html`<${Empty} icon="inbox" title=${tab.empty[0]}>${tab.empty[1]}<//>`;
  return html`
    ${
      shown.length > 0 &&
      html`<div class="bulk">
      <label>
        <input
          type="checkbox"
          checked=${all}
          indeterminate=${!all && chosen.length > 0}
          onChange=${() => selection.setIds(new Set(all ? [] : shown))}
        />
        ${chosen.length ? `${chosen.length} selected` : list.more ? "Select all shown" : "Select all"}
      </label>
      <div class="actions">
        ${tab.many.map(
          (action) =>
            html`<${Button}
              look="small ${action === "drop" ? "" : "primary"}"
              disabled=${!chosen.length}
              busy=${busy}
              onClick=${() => apply(action)}
            >
              ${BULK[action][0]} selected
            <//>`,
        )}
      </div>
    </div>`
    }
    <${Problem} error=${error} />
    <${PagedMemories}
      from=${list}
      empty=${empty}
      offer=${tab.each}
      hide=${scope === "workspace" ? "status" : "status reach"}
      selection=${selection}
      selectable=${selectable}
    />
  `;
}

function Approvals() {
  return useGet("approvals").data?.approvals.map(
    (approval) => html`<${SearchApproval} key=${approval.id} approval=${approval} />`,
  );
}

export function ReviewScreen({ scope: asked, waiting }) {
  const scopes = reviewScopes(useMe()).map((option) => ({ ...option, count: waiting?.[option.value] || null }));
  const scope = scopes.find(({ value }) => value === asked)?.value ?? "personal";
  const [status, setStatus] = useState("waiting");
  const counts = useGet("memories/counts", { scope }).data;
  const tabs = Object.entries(TABS)
    .map(([value, { label }]) => ({ value, label, count: counts?.[value] }))
    .filter(({ value, count }) => value !== "retracted" || count || value === status);
  return html`
    <${Heading} title="Review" about="Decide what assistants may use.">
      ${scopes.length > 1 && html`<${Choice}
        label="Whose memory"
        options=${scopes}
        value=${scope}
        onChange=${(value) => (location.hash = `#/review/${value}`)}
      />`}
    <//>
    <${Choice} label="Status" look="tabs" options=${tabs} value=${status} onChange=${setStatus} />
    ${status === "waiting" && scope === "personal" && html`<${Approvals} />`}
    <${Queue} key=${scope + status} scope=${scope} status=${status} />
    ${status === "waiting" && scope !== "workspace" && html`<${Suggestions} key=${scope} scope=${scope} />`}
  `;
}
