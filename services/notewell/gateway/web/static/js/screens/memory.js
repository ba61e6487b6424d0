// Your memory: every subject that the person may see, by group.
import { memories, number } from "../core/format.js";
import { useGet } from "../core/loading.js";
import { useMe } from "../core/me.js";
import { session } from "../core/session.js";
import { html, useState } from "../core/view.js";
import { GROUPS } from "../core/words.js";
import { Reach } from "../parts/badges.js";
import { Button, Icon, Time } from "../parts/controls.js";
import { Finder } from "../parts/finder.js";
import { AddMemory } from "../parts/memory-forms.js";
import { More } from "../parts/memory-list.js";
import { open } from "../parts/overlays.js";
import { Empty, Heading, Loaded, Notice } from "../parts/states.js";

const [AT_FIRST, AT_A_TIME, MOST_LISTED] = [9, 60, 5000];

const Card = ({ subject }) =>
  html`<li class="subject card">
    <h3><a href="#/memory/${subject.id}" dir="auto">${subject.title}</a></h3>
    <p dir="auto">${subject.summary}</p>
    <div class="meta">
      <${Reach} of=${subject} />
      <span class="dotted"><span>${memories(subject.memories)}</span><${Time} at=${subject.updated_at} /></span>
    </div>
  </li>`;

function Group({ group: { title, icon }, subjects }) {
  const [shown, setShown] = useState(AT_FIRST);
  return html`<section class="group" aria-label=${title}>
    <h2 class="label"><${Icon} name=${icon} />${title} <span class="count">${number(subjects.length)}</span></h2>
    <ul class="subjects">
      ${subjects.slice(0, shown).map((subject) => html`<${Card} key=${subject.id} subject=${subject} />`)}
    </ul>
    <${More} onClick=${shown < subjects.length && (() => setShown(shown + AT_A_TIME))}>Show more in ${title}<//>
  </section>`;
}

function NothingYet() {
  const action = session.get().sample
    ? html`<a class="button" href="#/chat">Try it in a chat</a>`
    : html`<a class="button" href="#/settings/transfer">Import from another assistant</a>`;
  return html`<${Empty} icon="book-open" title="Nothing remembered yet" action=${action}>
    As you chat, what will still matter later appears here: your role, how you like answers, your work and the people in it.
  <//>`;
}

function Subjects() {
  return html`<${Loaded} from=${useGet("subjects")}>
    ${({ subjects }) => {
      if (!subjects.length) return html`<${NothingYet} />`;
      const grouped = Object.groupBy(subjects, (subject) => subject.group);
      return html`
        ${Object.entries(GROUPS).map(([name, group]) => grouped[name] && html`<${Group}
          key=${name}
          group=${group}
          subjects=${grouped[name]}
        />`)}
        ${subjects.length === MOST_LISTED && html`<p class="tally">These are the ${number(MOST_LISTED)} most recently updated subjects. Search finds the rest.</p>`}
      `;
    }}
  <//>`;
}

export function ReviewIsOn() {
  return (
    useMe().org.admin_review &&
    html`<${Notice} icon="eye">
      Your organization’s admins can review the private memories that are stored while admin review is on, as it is now. Each look is logged.
    <//>`
  );
}

export function MemoryScreen() {
  const me = useMe();
  const isOn = me.org_enabled && me.settings.memory;
  return html`
    <${Heading} title="Your memory" about="What your assistants know, and where each piece came from.">
      ${me.org_enabled && html`<${Button} look="primary" icon="plus" onClick=${() => open(AddMemory)}>Add memory<//>`}
    <//>
    ${
      !isOn &&
      html`<${Notice} tone="warn">
      ${me.org_enabled ? html`Your memory is <a href="#/settings">switched off</a>. ` : "Memory is switched off for your organization. "}
      Nothing is learned or used. You can still see, export and delete what is stored.
    <//>`
    }
    <${ReviewIsOn} />
    <${Finder} label="Search your memory"><${Subjects} /><//>
  `;
}
