import { useMe } from "../../core/me.js";
import { html } from "../../core/view.js";
import { Heading } from "../../parts/states.js";
import { Audit } from "./audit.js";
import { Keys } from "./keys.js";
import { Members } from "./members.js";
import { OrganizationSettings } from "./organization.js";
import { Transfer } from "./transfer.js";
import { Usage } from "./usage.js";
import { YourSettings } from "./you.js";

const forAdmins = (me) => me.is_admin;
const TABS = {
  you: { label: "You", draws: YourSettings },
  transfer: { label: "Import and export", draws: Transfer },
  organization: { label: "Organization", draws: OrganizationSettings, when: forAdmins },
  members: { label: "Members’ memory", draws: Members, when: (me) => me.is_admin && me.org.admin_review },
  keys: { label: "Keys", draws: Keys, when: forAdmins },
  audit: { label: "Audit log", draws: Audit, when: forAdmins },
  usage: { label: "Usage", draws: Usage, when: forAdmins },
};

export function SettingsScreen({ tab: asked }) {
  const me = useMe();
  const offered = Object.entries(TABS).filter(([, { when }]) => when?.(me) ?? true);
  const [name, tab] = offered.find(([key]) => key === asked) ?? offered[0];
  return html`
    <${Heading}
      title="Settings"
      about=${me.is_admin ? "For you and for your organization." : "What is learned about you, and how to take it with you."}
    />
    <nav class="tabs" aria-label="Settings">
      ${offered.map(([key, { label }]) => html`<a
        key=${key}
        href="#/settings/${key}"
        aria-current=${key === name ? "page" : undefined}
      >${label}</a>`)}
    </nav>
    <${tab.draws} />
  `;
}
