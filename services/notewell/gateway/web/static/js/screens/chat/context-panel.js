// What an assistant would be given with the next message.
import { useLoad } from "../../core/loading.js";
import { html, useDebounced } from "../../core/view.js";
import { Reach } from "../../parts/badges.js";
import { MemoryText } from "../../parts/memory-details.js";
import { Loaded } from "../../parts/states.js";
import { platform } from "./sample.js";

const TYPING_MILLISECONDS = 350;
const BORDERS = {
  private: "A private chat uses your own memory, your workspace’s and the organization’s.",
  shared: "Colleagues can read this chat, so it gets only the organization’s memory.",
  workspace: "The workspace can read this chat, so your private memory stays out.",
  public: "Outsiders can read this chat, so it gets no memory at all.",
};

export function ContextPanel({ where, draft }) {
  const asked = { ...where, message: useDebounced(draft.trim(), TYPING_MILLISECONDS) || null };
  const context = useLoad(asked, () => platform("context", asked), { keep: true });
  return html`<aside class="context-panel card" aria-label="What an assistant gets" tabindex="0">
    <header>
      <h2>What an assistant gets</h2>
      <p class="muted">${BORDERS[where.visibility]}</p>
    </header>
    <${Loaded} from=${context}>
      ${({ text, memories }) => html`
        <section aria-label="What it carries">
          <h3 class="label">It carries <span class="count">${memories.length}</span></h3>
          ${
            memories.length
              ? html`<ul class="carried">
                ${memories.map(
                  (memory) =>
                    html`<li key=${memory.id}>
                      <${MemoryText} of=${memory} />
                      <${Reach} of=${memory} />
                    </li>`,
                )}
              </ul>`
              : html`<p class="muted">No memories.</p>`
          }
        </section>
        <section aria-label="The exact text">
          <h3 class="label">The exact text</h3>
          ${text ? html`<pre class="context">${text}</pre>` : html`<p class="muted">Nothing is added to the prompt.</p>`}
        </section>
      `}
    <//>
  </aside>`;
}
