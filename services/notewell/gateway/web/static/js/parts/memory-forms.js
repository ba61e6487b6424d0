// Adding a memory, editing one, and moving a due time.
import { change } from "../core/api.js";
import { localInput } from "../core/format.js";
import { activeWorkspaces, useMe } from "../core/me.js";
import { html, useState } from "../core/view.js";
import { categories, KINDS } from "../core/words.js";
import { Choice, Field, Select } from "./controls.js";
import { FormDialog, toast } from "./overlays.js";

const [SHORTEST, LONGEST] = [3, 500];
const length = (text) => [...text.trim()].length;
const fits = (text) => length(text) >= SHORTEST && length(text) <= LONGEST;
const dueAt = (input) => (input ? new Date(input).toISOString() : null);
const KIND_OPTIONS = {
  "": "Work it out for me",
  ...Object.fromEntries(Object.entries(KINDS).map(([k, [one]]) => [k, one])),
};

function Words({ label, text, setText }) {
  const over = length(text) - LONGEST;
  return html`<${Field}
    label=${label}
    hint=${over > 0 ? `${over} over the limit of ${LONGEST} characters` : `${length(text)} / ${LONGEST}`}
  >
    <textarea
      autofocus
      rows="3"
      dir="auto"
      value=${text}
      aria-invalid=${over > 0}
      onInput=${(event) => setText(event.target.value)}
    />
  <//>`;
}

const Due = ({ due, setDue, hint }) =>
  html`<${Field} label="Due" hint=${hint}>
    <input type="datetime-local" value=${due} onInput=${(event) => setDue(event.target.value)} />
  <//>`;

function audiences(me) {
  const workspaces = activeWorkspaces(me).map(({ id, name }) => ({
    value: `workspace:${id}`,
    label: name ?? id,
    icon: "users",
    about: "Goes into the workspace’s record",
    where: { scope: "workspace", workspace_id: id },
  }));
  const org = {
    value: "org",
    label: "Whole organization",
    icon: "building",
    about: me.curates_org ? "Reaches every member’s chats" : "Waits for an admin to keep it",
    where: { scope: "org" },
  };
  const own = {
    value: "me",
    label: "Only me",
    icon: "lock",
    about: "Used in your private chats",
    where: { scope: "personal" },
  };
  return [own, ...workspaces, ...(me.org.org_memory ? [org] : [])];
}

function announce(saved) {
  const done = saved.status === "waiting" ? "Sent for review" : (saved.steps[0]?.label ?? "Already in memory");
  toast(saved.blocked.length ? `${done}. Left out: ${categories(saved.blocked)}.` : done);
}

export function AddMemory({ audience: first = "me", close }) {
  const options = audiences(useMe());
  const [text, setText] = useState("");
  const [kind, setKind] = useState("");
  const [due, setDue] = useState("");
  const [audience, setAudience] = useState(first);
  const chosen = options.find((option) => option.value === audience) ?? options[0];
  const save = async () => {
    const due_at = kind === "commitment" ? dueAt(due) : null;
    announce(await change("POST", "memories", { text, kind: kind || null, due_at, ...chosen.where }));
  };
  return html`<${FormDialog} title="Add a memory" action="Save" ready=${fits(text)} onSubmit=${save} close=${close}>
    <${Words} label="What should be remembered?" text=${text} setText=${setText} />
    <div class="pair">
      <${Field} label="Kind"><${Select} options=${KIND_OPTIONS} value=${kind} onChange=${setKind} /><//>
      ${kind === "commitment" && html`<${Due} due=${due} setDue=${setDue} />`}
    </div>
    <div class="field">
      <span>Who it is for</span>
      <${Choice}
        label="Who it is for"
        look="options"
        options=${options}
        value=${chosen.value}
        onChange=${setAudience}
      />
    </div>
  <//>`;
}

export function EditMemory({ memory, then, close }) {
  const [text, setText] = useState(memory.text);
  const save = async () => {
    const edited = await change("PATCH", `memories/${memory.id}`, { text });
    const asTyped = edited.text.length >= text.trim().length - 1;
    toast(asTyped ? "Memory updated" : "Memory updated. Part of it was left out.");
    then?.(edited);
  };
  const ready = fits(text) && text.trim() !== memory.text;
  return html`<${FormDialog} title="Edit memory" action="Save" ready=${ready} onSubmit=${save} close=${close}>
    <${Words} label="New words" text=${text} setText=${setText} />
    <p class="muted">The earlier words stay in this memory’s history. Delete it to remove them too.</p>
  <//>`;
}

export function MoveDue({ memory, close }) {
  const [due, setDue] = useState(memory.commitment.due_at ? localInput(memory.commitment.due_at) : "");
  const save = async () => {
    await change("PATCH", `memories/${memory.id}`, { due_at: dueAt(due) });
    toast("Due time changed");
  };
  return html`<${FormDialog} title="Change the due time" action="Save" onSubmit=${save} close=${close}>
    <blockquote dir="auto">${memory.text}</blockquote>
    <${Due} due=${due} setDue=${setDue} hint="A new time gives one new reminder. Leave it empty for none." />
  <//>`;
}
