// What memory did for one message, line by line.
import { change } from "../../core/api.js";
import { useAction, useGet } from "../../core/loading.js";
import { allowed, useMe } from "../../core/me.js";
import { html } from "../../core/view.js";
import { categories, reason } from "../../core/words.js";
import { Reach, Standing } from "../../parts/badges.js";
import { Button, Icon } from "../../parts/controls.js";
import { MemoryActions } from "../../parts/memory-actions.js";
import { MemoryText } from "../../parts/memory-details.js";
import { Replaces } from "../../parts/memory-list.js";
import { Problem } from "../../parts/states.js";

const ICONS = { saved: "bookmark-check", updated: "pencil", removed: "trash", closed: "circle-check" };

export const Step = ({ icon, tone = "", children }) =>
  html`<div class="step ${tone}"><span class="step-icon"><${Icon} name=${icon} /></span><div>${children}</div></div>`;

export const Recalled = ({ context }) =>
  context.steps.map(
    ({ label }) =>
      html`<${Step} icon="book-open">
        <details>
          <summary>${label}</summary>
          <pre class="context" dir="auto">${context.text}</pre>
        </details>
      <//>`,
  );

/** How to take the step back, if it can be. Deleting an update would take the earlier value with it. */
function undoing(step, turnId, memory, earlier, may) {
  const path = `memories/${memory.id}`;
  if (memory.status !== "kept") return null;
  if (step.type === "saved" && may.remove && !earlier) return () => change("DELETE", path);
  if (step.type === "saved" && may.retract) return () => change("POST", `${path}/retract`);
  const isNewValue = step.type === "updated" && memory.evidence.some(({ turn_id }) => turn_id === turnId);
  return isNewValue && earlier && may.edit ? () => change("PATCH", path, { text: earlier.text }) : null;
}

const Approval = ({ step, memory }) =>
  html`<div class="approval" role="group" aria-label=${step.label}>
    <strong><${Icon} name="shield-check" />${step.label}</strong>
    <p dir="auto">${memory.text}</p>
    <${Replaces} memory=${memory} />
    ${
      memory.status === "waiting"
        ? html`<${MemoryActions} memory=${memory} offer=${["keep", "drop"]} />`
        : html`<small class="muted">${memory.status === "dropped" ? "Dropped. It will not be suggested again." : "Kept."}</small>`
    }
  </div>`;

function Change({ step, turnId, undone, onUndone }) {
  const [me, { run, busy, error }] = [useMe(), useAction()];
  const history = useGet(
    step.memory_id && step.type !== "removed" && !undone ? `memories/${step.memory_id}/history` : null,
  );
  const line = history.data?.memories ?? [];
  const memory = line.find(({ id }) => id === step.memory_id);
  if (memory && step.type === "waiting") return html`<${Approval} step=${step} memory=${memory} />`;
  const earlier = line.find(({ replaced_by_id }) => replaced_by_id === step.memory_id);
  const undo = memory && undoing(step, turnId, memory, earlier, allowed(me, memory));
  const isGone = undone || history.error?.status === 404;
  return html`<${Step} icon=${ICONS[step.type] ?? "shield-check"} tone=${isGone ? "" : "good"}>
    <div class="step-line">
      <strong>${step.label}</strong>
      ${isGone && html`<span class="muted">${undone ? "Undone" : "Since removed"}</span>`}
      ${undo && html`<${Button}
        look="link"
        icon="undo-2"
        busy=${busy}
        onClick=${() => run(() => undo().then(onUndone))}
      >Undo<//>`}
    </div>
    ${
      memory &&
      html`<div class="step-memory">
      <${MemoryText} of=${memory} />
      <${Reach} of=${memory} /><${Standing} of=${memory} />
    </div>`
    }
    <${Problem} error=${error} />
  <//>`;
}

function whyNot({ outcome, reason: code, steps, blocked }) {
  if (outcome === "pending") return "This turn is still on its way through the pipeline.";
  if (outcome === "failed") return "This turn could not be handled. It waits for the operator.";
  if (steps.length || blocked.length) return null;
  return `Nothing saved: ${reason(code ?? "nothing_durable")}.`;
}

export function Receipt({ turn: { id, receipt, undone = [] }, conversation }) {
  const nothing = whyNot(receipt);
  return html`
    ${
      receipt.blocked.length > 0 &&
      html`<${Step} icon="circle-slash" tone="bad">
      <strong>Blocked: ${categories(receipt.blocked)}</strong>
      <p class="muted">These are never kept, even on request.</p>
    <//>`
    }
    ${receipt.steps.map(
      (step, at) =>
        html`<${Change}
          step=${step}
          turnId=${id}
          undone=${undone.includes(at)}
          onUndone=${() => conversation.update(id, { undone: [...undone, at] })}
        />`,
    )}
    ${nothing && html`<${Step} icon=${receipt.outcome === "skipped" ? "lock" : "info"}><span class="muted">${nothing}</span><//>`}
  `;
}
