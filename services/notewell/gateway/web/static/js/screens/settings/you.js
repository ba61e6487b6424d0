import { change, get } from "../../core/api.js";
import { useMe } from "../../core/me.js";
import { html } from "../../core/view.js";
import { Button } from "../../parts/controls.js";
import { confirm, toast } from "../../parts/overlays.js";
import { ReviewIsOn } from "../memory.js";
import { Panel, Row, savingMembers, Switch } from "./rows.js";

const saving = (name) => (value) => change("PATCH", "me/settings", { [name]: value });
const savingChannel = savingMembers(async () => (await get("me/settings")).channels, saving("channels"));

const reset = () =>
  confirm({
    title: "Reset your memory?",
    warning: "This deletes all of your private memories, those in projects too. Your chats stay. It cannot be undone.",
    action: "Reset memory",
    word: "reset",
    onSubmit: () => change("POST", "me/reset").then(() => toast("Your memory has been reset")),
  });

const erase = () =>
  confirm({
    title: "Erase everything about you?",
    warning:
      "This deletes your private memories, the searchable copy of your chats, your notes and your receipts, and switches your memory and past-chat search off. Entries that you shared stay. It cannot be undone.",
    action: "Erase everything",
    word: "erase",
    onSubmit: () => change("POST", "me/erase").then(() => toast("Your data has been erased")),
  });

function OwnedWorkspaces({ me }) {
  const owned = me.org.workspace_memory ? me.workspaces.filter(({ role }) => role === "owner") : [];
  return (
    owned.length > 0 &&
    html`<${Panel}
      title="Workspaces that you own"
      about="Switching one off stops all use and learning there, for every member."
    >
      ${owned.map(({ id, name, enabled }) => {
        const save = (on) => change("PATCH", `workspaces/${encodeURIComponent(id)}/settings`, { enabled: on });
        return html`<${Switch} key=${id} label=${name ?? id} value=${enabled} save=${save} />`;
      })}
    <//>`
  );
}

export function YourSettings() {
  const me = useMe();
  const own = (name, label, about, offered = true) =>
    html`<${Switch}
      label=${label}
      about=${offered ? about : `${about} Your organization has this switched off.`}
      value=${me.settings[name]}
      save=${saving(name)}
    />`;
  const channel = (name, label, about) =>
    html`<${Switch}
      label=${label}
      about=${about}
      value=${me.settings.channels.includes(name)}
      save=${savingChannel(name)}
    />`;
  return html`
    <${ReviewIsOn} />
    <${Panel} title="Memory" about="Each switch works alone. What is stored stays while one is off.">
      ${own("memory", "Use memory", "Learn from my private chats, and use what was learned.", me.org_enabled)}
      ${own("chat_search", "Past-chat search", "Let an assistant search my earlier private chats.", me.org.chat_search)}
      ${own("daily_suggestions", "Daily suggestions", "Suggest up to five memories a day about how I like to work.")}
      ${own("org_learning", "Let the organization learn from my chats", "Its suggestions never show whose chats they came from, or their words.", me.org.org_memory)}
    <//>
    <${Panel} title="Reminders" about="How you hear that a commitment is due.">
      ${channel("in_app", "In the app", "Under the bell on this page.")}
      ${channel("email", "By e-mail", "To the address that your chat platform has for you.")}
    <//>
    <${OwnedWorkspaces} me=${me} />
    <${Panel}
      title="Start over"
      tone="danger"
      about=${html`Neither can be undone, so you may want to <a href="#/settings/transfer">export</a> first.`}
    >
      <${Row} label="Reset memory" about="Deletes all of your private memories and leaves your chats.">
        <${Button} look="warning" onClick=${reset}>Reset…<//>
      <//>
      <${Row} label="Erase everything" about="Also deletes everything else kept about you, and stops learning.">
        <${Button} look="warning" onClick=${erase}>Erase…<//>
      <//>
    <//>
  `;
}
