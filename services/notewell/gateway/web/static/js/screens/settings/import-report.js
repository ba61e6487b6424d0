// How far an import is, what it added, and what it left out and why.
import { change } from "../../core/api.js";
import { memories, number } from "../../core/format.js";
import { html } from "../../core/view.js";
import { categories, plain } from "../../core/words.js";
import { Badge, Button, Time } from "../../parts/controls.js";
import { toastFailure } from "../../parts/overlays.js";
import { Notice } from "../../parts/states.js";

const FORMATS = {
  list: "List of memories",
  chatgpt: "ChatGPT export",
  claude: "Claude export",
  mem0: "mem0 export",
  notewell: "Notewell export",
};
const STATES = { running: ["amber", "Importing"], done: ["green", "Finished"], failed: ["red", "Stopped"] };
const LEFT_OUT = {
  blocked: "held something that is never kept",
  nothing_durable: "had nothing that will matter later",
  already_known: "already in memory",
  refused_before: "dropped or retracted before",
  removed_since: "removed since",
  do_not_remember: "marked as not to be remembered",
  not_a_memory: "not a memory",
  inferred: "guessed by the other assistant, not said by you",
  too_long: "too long",
  unreadable: "could not be read",
  failed: "could not be judged",
};

function LeftOut({ left_out, blocked, problems }) {
  const [reasons, kinds] = [Object.entries(left_out), Object.keys(blocked)];
  if (!reasons.length) return null;
  return html`<div class="left-out">
    <strong>Left out</strong>
    <ul>
      ${reasons.map(
        ([reason, times]) =>
          html`<li><span class="count">${number(times)}</span> ${LEFT_OUT[reason] ?? plain(reason)}${reason === "blocked" && kinds.length > 0 && `: ${categories(kinds)}`}</li>`,
      )}
    </ul>
    ${
      problems.length > 0 &&
      html`<details>
      <summary>Where</summary>
      <ul>${problems.map(({ where, detail }) => html`<li><strong>${where}</strong> ${detail}</li>`)}</ul>
    </details>`
    }
  </div>`;
}

export function ImportReport({ report }) {
  const { id, state, format, done, total, added, waiting, error, started_at } = report;
  const cancel = () => change("POST", `imports/${id}/cancel`).catch(toastFailure);
  return html`<div class="padded stack tight">
    <div class="spread">
      <div class="meta">
        <strong>${FORMATS[format] ?? format}</strong>
        <${Badge} tone=${STATES[state][0]}>${STATES[state][1]}<//>
        <${Time} at=${started_at} />
      </div>
      ${state === "running" && html`<${Button} look="small" onClick=${cancel}>Stop<//>`}
    </div>
    ${state === "running" && html`<progress aria-label="Import progress" max=${total || 1} value=${done} />`}
    <p role="status">
      Read ${number(done)} of ${number(total)}. Added ${memories(added)}.
      ${waiting > 0 && html`${" "}<a href="#/review">${number(waiting)} waiting for review</a>`}
    </p>
    ${error && html`<${Notice} tone="bad">${error}<//>`}
    <${LeftOut} ...${report} />
  </div>`;
}
