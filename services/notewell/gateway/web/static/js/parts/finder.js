// Search as you type, and the kind pills. With neither in use it shows its children.
import { ask } from "../core/api.js";
import { memories as counted } from "../core/format.js";
import { useLoad, useMemories } from "../core/loading.js";
import { html, useDebounced, useEffect, useRef, useState } from "../core/view.js";
import { KINDS } from "../core/words.js";
import { Choice, Icon } from "./controls.js";
import { MemoryList, PagedMemories } from "./memory-list.js";
import { Empty, Loaded, Notice } from "./states.js";

const TYPING_MILLISECONDS = 180;
const MOST_RESULTS = 50;
const PILLS = [{ value: "", label: "All" }, ...Object.entries(KINDS).map(([value, [, label]]) => ({ value, label }))];

function Results({ search, hide }) {
  const found = useLoad(search, () => ask("memories/search", { ...search, limit: MOST_RESULTS }), { keep: true });
  return html`<${Loaded} from=${found}>
    ${({ results, mode }) => html`
      ${mode === "keyword" && html`<${Notice} tone="warn">Search by meaning is unavailable just now, so these results match your words only.<//>`}
      <p class=${results.length ? "tally" : "unseen"} role="status">
        ${results.length === MOST_RESULTS ? `The best ${MOST_RESULTS} matches` : `${counted(results.length)} found`}
      </p>
      ${
        results.length
          ? html`<${MemoryList} memories=${results.map((hit) => hit.memory)} hide=${hide} />`
          : html`<${Empty} icon="search" title="Nothing found">No memory is about that. Try other words, or another kind.<//>`
      }
    `}
  <//>`;
}

function OfKind({ query, hide }) {
  const empty = html`<${Empty} icon="inbox" title="Nothing of this kind">Choose All to see everything.<//>`;
  return html`<${PagedMemories} from=${useMemories(query)} empty=${empty} hide=${hide} />`;
}

function useSlashToFocus() {
  const field = useRef();
  useEffect(() => {
    const onKey = (event) => {
      if (event.key !== "/" || event.target.closest("input:not([type=radio]), textarea, select, dialog")) return;
      event.preventDefault();
      field.current?.focus();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return field;
}

export function Finder({ label, where = {}, hide, children }) {
  const [typed, setTyped] = useState("");
  const [kind, setKind] = useState("");
  const query = useDebounced(typed.trim(), TYPING_MILLISECONDS);
  const filter = { ...where, kind: kind || null };
  let shown = children;
  if (query) shown = html`<${Results} search=${{ ...filter, query }} hide=${hide} />`;
  else if (kind) shown = html`<${OfKind} query=${filter} hide=${hide} />`;
  return html`
    <div class="finder" role="search">
      <div class="search">
        <${Icon} name="search" />
        <input
          type="search"
          ref=${useSlashToFocus()}
          aria-label=${label}
          placeholder=${label}
          value=${typed}
          onInput=${(event) => setTyped(event.target.value)}
        />
        <kbd aria-hidden="true">/</kbd>
      </div>
      <${Choice} label="Kind" look="pills" options=${PILLS} value=${kind} onChange=${setKind} />
    </div>
    ${shown}
  `;
}
