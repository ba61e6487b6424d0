// One memory in full: where it came from, the words it rests on, and what it used to say.
import { moment } from "../core/format.js";
import { useGet } from "../core/loading.js";
import { useMe } from "../core/me.js";
import { html, useState } from "../core/view.js";
import { KINDS, originOf } from "../core/words.js";
import { Reach, Standing } from "./badges.js";
import { MemoryActions } from "./memory-actions.js";
import { Dialog, open } from "./overlays.js";
import { Loaded } from "./states.js";

const EVERY_ACTION = ["done", "cancel", "move", "keep", "restore", "edit", "retract", "remove"];

export const showMemory = (id) => open(MemoryDetails, { id });

function Facts({ memory }) {
  const me = useMe();
  const [author, isOwn] = [memory.origin.author_id, memory.scope !== "personal" || memory.owner_id === me.user_id];
  const { id, title } = memory.subject;
  const facts = [
    ["Subject", isOwn && memory.status === "kept" ? html`<a href="#/memory/${id}">${title}</a>` : title],
    ["Kind", KINDS[memory.kind][0]],
    ["Origin", originOf(memory)],
    ["From", memory.scope !== "personal" && author && (author === me.user_id ? "You" : author)],
    ["Owner", memory.commitment?.owner],
    ["Only for agent", memory.agent_id],
    ["Said", moment(memory.said_at)],
    ["Ended", memory.ended_at && moment(memory.ended_at)],
  ];
  return html`<dl class="facts">
    ${facts.map(([name, value]) => value && html`<dt>${name}</dt><dd><bdi>${value}</bdi></dd>`)}
  </dl>`;
}

function Evidence({ memory }) {
  const [me, quoted] = [useMe(), memory.evidence.filter((evidence) => evidence.quote)];
  const isFromChat = ["chat", "workflow", "assistant", "suggested"].includes(memory.origin.source);
  if (!quoted.length) {
    return html`<p class="muted">
      ${isFromChat ? "There are no words to show. They appear only for a chat that still exists and that you can open." : "It did not come from a chat."}
    </p>`;
  }
  return quoted.map(
    ({ quote, speaker_id, said_at }) =>
      html`<figure>
        <blockquote dir="auto">${quote}</blockquote>
        <figcaption>${speaker_id === me.user_id ? "You" : "In a workspace chat"} · ${moment(said_at)}</figcaption>
      </figure>`,
  );
}

const History = ({ line }) =>
  html`<ol class="timeline">
    ${line.map(
      (value) =>
        html`<li key=${value.id} class=${value.status}>
          <p dir="auto">${value.status === "superseded" ? html`<del>${value.text}</del>` : value.text}</p>
          <small>${originOf(value)} · ${moment(value.said_at)}</small>
        </li>`,
    )}
  </ol>`;

function MemoryDetails({ id: first, close }) {
  const [id, setId] = useState(first);
  const history = useGet(`memories/${id}/history`);
  return html`<${Dialog} title="Memory" look="sheet" close=${close}>
    <${Loaded} from=${history}>
      ${({ memories: line }) => {
        const memory = line.find((value) => value.id === id);
        return html`
          <p class="statement" dir="auto">${memory.text}</p>
          <div class="meta"><${Reach} of=${memory} /><${Standing} of=${memory} /></div>
          <${MemoryActions}
            memory=${memory}
            offer=${EVERY_ACTION}
            spelled
            onGone=${close}
            onEdited=${(edited) => setId(edited.id)}
          />
          <${Facts} memory=${memory} />
          <section><h3>The words it came from</h3><${Evidence} memory=${memory} /></section>
          <section><h3>History</h3><${History} line=${line} /></section>
        `;
      }}
    <//>
  <//>`;
}

/** A memory's words, which open its details. */
export const MemoryText = ({ of: memory, id }) =>
  html`<button
    type="button"
    class="row-text"
    id=${id}
    dir="auto"
    aria-haspopup="dialog"
    onClick=${() => showMemory(memory.id)}
  >${memory.text}</button>`;
