// One subject: its summary, its details and the subjects that it touches.
import { change } from "../core/api.js";
import { memories } from "../core/format.js";
import { useGet, useMemories } from "../core/loading.js";
import { useMe } from "../core/me.js";
import { html } from "../core/view.js";
import { GROUPS } from "../core/words.js";
import { Reach } from "../parts/badges.js";
import { Button, Icon, Time } from "../parts/controls.js";
import { PagedMemories } from "../parts/memory-list.js";
import { confirm, toast } from "../parts/overlays.js";
import { Empty, Heading, Loaded } from "../parts/states.js";

const remove = (subject) =>
  confirm({
    title: "Delete this subject?",
    quote: subject.title,
    warning: `This deletes ${memories(subject.memories)} for good, with all history. It cannot be undone.`,
    action: "Delete",
    async onSubmit() {
      await change("DELETE", `subjects/${subject.id}`);
      toast("Subject deleted");
      location.hash = "#/memory";
    },
  });

function Subject({ subject, details }) {
  const me = useMe();
  const mayDelete = subject.scope === "personal" || (subject.scope === "org" && me.curates_org);
  const about = html`<span class="meta">
    <${Reach} of=${subject} />
    <span class="dotted">
      <span>${GROUPS[subject.group].title}</span>
      <span>${memories(subject.memories)}</span>
      <span>Updated <${Time} at=${subject.updated_at} /></span>
    </span>
  </span>`;
  // The tab's title goes into the browser's history, which deleting a subject cannot reach.
  return html`
    <${Heading} title=${subject.title} tabTitle="Your memory" about=${about}>
      ${mayDelete && html`<${Button} icon="trash" onClick=${() => remove(subject)}>Delete subject<//>`}
    <//>
    <section class="summary">
      <h2 class="label">Summary</h2>
      <p dir="auto">${subject.summary}</p>
    </section>
    ${
      subject.related.length > 0 &&
      html`<section class="group">
      <h2 class="label">Related</h2>
      <div class="actions">
        ${subject.related.map(({ id, group, title }) => html`<a class="button small" href="#/memory/${id}"><${Icon} name=${GROUPS[group].icon} /><bdi>${title}</bdi></a>`)}
      </div>
    </section>`
    }
    <section class="group">
      <h2 class="label">Details</h2>
      <${PagedMemories} from=${details} hide="subject reach" />
    </section>
  `;
}

export function SubjectScreen({ id }) {
  const [subject, details] = [useGet(`subjects/${encodeURIComponent(id)}`), useMemories({ subject_id: id })];
  return html`
    <a class="back" href="#/memory"><${Icon} name="arrow-left" />Your memory</a>
    ${
      subject.error?.status === 404
        ? html`<${Empty}
          icon="inbox"
          title="Nothing is kept under this subject"
        >Its memories were removed, or are not yours to see.<//>`
        : html`<${Loaded} from=${subject}>${(found) => html`<${Subject} subject=${found} details=${details} />`}<//>`
    }
  `;
}
