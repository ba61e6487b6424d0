import { Component } from "preact";
import { useMe } from "../core/me.js";
import { html, useId } from "../core/view.js";
import { KINDS, originOf } from "../core/words.js";
import { Reach, Standing } from "./badges.js";
import { Button, Time } from "./controls.js";
import { MemoryActions } from "./memory-actions.js";
import { MemoryText } from "./memory-details.js";
import { Loaded } from "./states.js";

const words = new Intl.Segmenter(undefined, { granularity: "word" });
const USUAL = ["done", "edit", "remove"];
const IN_THE_RECORD = ["done", "retract"];

/** The old statement with the words that the new one lacks struck through. */
export function Replaces({ memory: { text, would_replace: old } }) {
  if (!old) return null;
  const staying = new Set([...words.segment(text.toLowerCase())].map(({ segment }) => segment));
  const pieces = [...words.segment(old.text)].map(({ segment, isWordLike }) =>
    isWordLike && !staying.has(segment.toLowerCase()) ? html`<del>${segment}</del>` : segment,
  );
  const shown = pieces.every((piece) => typeof piece === "string") ? html`<del>${old.text}</del>` : pieces;
  return html`<p class="replaces"><span>Replaces</span> <bdi>${shown}</bdi></p>`;
}

function Row({ memory, offer, hide = "", selected, onSelect }) {
  const [id, me] = [useId(), useMe()];
  const { commitment, subject } = memory;
  const owner = memory.scope !== "personal" && (commitment?.owner_id === me.user_id ? "you" : commitment?.owner);
  const namesSubject = !hide.includes("subject") && !KINDS[memory.kind].includes(subject.title);
  return html`<li class="row ${memory.status} ${selected ? "selected" : ""}">
    ${onSelect && html`<input
      type="checkbox"
      aria-labelledby=${id}
      checked=${selected}
      onChange=${() => onSelect(memory.id)}
    />`}
    <div class="row-main">
      <${MemoryText} of=${memory} id=${id} />
      <${Replaces} memory=${memory} />
      <div class="meta">
        ${!hide.includes("reach") && html`<${Reach} of=${memory} />`}
        ${!(hide.includes("status") && memory.status !== "kept") && html`<${Standing} of=${memory} />`}
        <span class="dotted">
          ${owner && html`<span>Owner: <bdi>${owner}</bdi></span>`}
          <span>${KINDS[memory.kind][0]}${namesSubject && html` in <bdi>${subject.title}</bdi>`}</span>
          <span>${originOf(memory)}</span>
          <${Time} at=${memory.said_at} />
        </span>
      </div>
    </div>
    <${MemoryActions}
      memory=${memory}
      describedBy=${id}
      offer=${offer ?? (memory.scope === "workspace" ? IN_THE_RECORD : USUAL)}
    />
  </li>`;
}

/** Typing or ticking a box would otherwise draw every row of a long list again. */
class SteadyRow extends Component {
  shouldComponentUpdate(next) {
    return Object.keys(next).some((name) => next[name] !== this.props[name]);
  }

  render(props) {
    return html`<${Row} ...${props} />`;
  }
}

export const MemoryList = ({ memories, selection, selectable, ...row }) =>
  html`<ul class="rows card">
    ${memories.map(
      (memory) =>
        html`<${SteadyRow}
          key=${memory.id}
          memory=${memory}
          ...${row}
          selected=${selection?.ids.has(memory.id)}
          onSelect=${selectable?.(memory) ? selection.toggle : null}
        />`,
    )}
  </ul>`;

export const More = ({ onClick, children = "Show more" }) =>
  onClick && html`<div class="more"><${Button} onClick=${onClick}>${children}<//></div>`;

/** Draws what `useMemories` gives. */
export const PagedMemories = ({ from, empty, ...list }) =>
  html`<${Loaded} from=${from}>
    ${({ memories }) => (memories.length ? html`<${MemoryList} memories=${memories} ...${list} /><${More} onClick=${from.more} />` : empty)}
  <//>`;
