import { change, get } from "../../core/api.js";
import { useGet } from "../../core/loading.js";
import { html } from "../../core/view.js";
import { Badge } from "../../parts/controls.js";
import { confirm, toast } from "../../parts/overlays.js";
import { Loaded } from "../../parts/states.js";
import { Panel, Pick, savingMembers, Switch, Typed } from "./rows.js";

const PRESETS = {
  standard: ["Standard", "Personal, workspace and organization memory, with past-chat search."],
  personal: ["Personal", "Each person’s own memory and past-chat search. Nothing is shared."],
  "per-agent": ["Per agent", "Each agent has its own memory of a person. Admins can review it."],
  curated: ["Curated", "Nothing is kept until someone approves it."],
  simple: ["Simple", "A short personal list, the most recent first."],
  team: ["Team", "Work goes to the workspace. What is personal stays private."],
};

// A panel's title, then each setting: its name, label, explanation, and its options if it is not a switch.
const PANELS = {
  "Where memory is used": [
    ["enabled", "Memory in this organization", "Off stops all use and learning. What is stored stays."],
    ["org_memory", "Organization memory", "Statements that reach every member’s chats, once an admin keeps them."],
    ["workspace_memory", "Workspace memory", "A shared record for each workspace."],
    ["chat_search", "Past-chat search", "Assistants can search a person’s own earlier chats."],
    ["agents_start_with_memory", "Agents start with memory", "For an agent that has no setting of its own."],
    [
      "workflows_read_personal",
      "Workflows read personal memory",
      "Only in a step run for one person, whose output only they see.",
    ],
  ],
  "How it is learned": [
    [
      "learning",
      "Background learning",
      "",
      { each_turn: "Each turn", each_fifth_turn: "Each fifth turn", daily_suggestions: "Daily suggestions only" },
    ],
    [
      "approval",
      "Ask before saving or searching",
      "",
      { never: "Never", per_agent: "As each agent is set", every_save: "Before every save" },
    ],
    [
      "personal_belongs_to",
      "Personal memory belongs to",
      "",
      {
        person: "The person",
        person_and_agent: "The person and agent",
        person_and_workspace: "The person and workspace",
      },
    ],
    [
      "private_work_goes_to",
      "Work said in a private chat goes to",
      "",
      { person: "The person", workspace: "The workspace" },
    ],
    [
      "daily_suggestions",
      "Daily suggestions for the organization",
      "Up to five a day, from the chats of members who have not opted out.",
    ],
    [
      "admin_review",
      "Admin review",
      "Admins can inspect personal memory stored while this is on. Members are told, and each look is logged.",
    ],
  ],
};

const SECTIONS = {
  org: "Organization statements",
  profile: "Profile and preferences",
  commitments: "Open commitments",
  relevant: "Memories relevant to the message",
  recent: "Recent memories",
  index: "An index of other subjects",
};

const saving = (name) => (value) => change("PATCH", "org/settings", { [name]: value });
const savingSection = savingMembers(
  async () => (await get("org/settings")).context_sections,
  (chosen) => saving("context_sections")(Object.keys(SECTIONS).filter((name) => chosen.includes(name))),
);
const lines = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

const applyPreset = (preset) =>
  confirm({
    title: `Apply the ${PRESETS[preset][0]} preset?`,
    quote: PRESETS[preset][1],
    warning:
      "It sets its whole bundle for everyone, replacing changes made one by one. Nothing already stored becomes visible to more people.",
    action: "Apply preset",
    look: "primary",
    onSubmit: () => saving("preset")(preset).then(() => toast("Preset applied")),
  });

const Presets = ({ current }) =>
  html`<section class="panel">
    <h2>Preset</h2>
    <p class="muted">A preset is a bundle of the settings below. Each can be changed alone afterwards.</p>
    <div class="presets">
      ${Object.entries(PRESETS).map(
        ([name, [label, about]]) =>
          html`<button type="button" class="card" aria-current=${name === current} onClick=${() => applyPreset(name)}>
            <span class="spread"><strong>${label}</strong>${name === current && html`${" "}<${Badge} tone="green" icon="check">Last applied<//>`}</span>
            ${" "}<small>${about}</small>
          </button>`,
      )}
    </div>
  </section>`;

function Limits({ settings }) {
  const zones = [settings.timezone, "UTC", ...Intl.supportedValuesOf("timeZone")];
  const saveBudget = (text) => saving("monthly_token_budget")(text === "" ? null : Number(text));
  return html`<${Panel} title="Limits">
    <${Typed} as="textarea" rows="3" label="Blocked terms" about="One on each line. They are never kept, on top of what Notewell always refuses."
      value=${settings.blocked_terms.join("\n")} save=${(text) => saving("blocked_terms")(lines(text))} />
    <${Typed} type="number" min="0" placeholder="No limit" label="Monthly token budget" about="Once it is spent, no model provider is called and local learning carries on."
      value=${String(settings.monthly_token_budget ?? "")} save=${saveBudget} />
    <${Pick}
      label="Time zone"
      about="For members whose own is not known."
      options=${Object.fromEntries(zones.map((zone) => [zone, zone]))}
      value=${settings.timezone}
      save=${saving("timezone")}
    />
  <//>`;
}

export function OrganizationSettings() {
  return html`<${Loaded} from=${useGet("org/settings")}>
    ${(settings) => html`
      <${Presets} current=${settings.preset} />
      ${Object.entries(PANELS).map(
        ([title, rows]) =>
          html`<${Panel} title=${title}>
            ${rows.map(([name, label, about, options]) => html`<${options ? Pick : Switch}
              label=${label}
              about=${about}
              options=${options}
              value=${settings[name]}
              save=${saving(name)}
            />`)}
          <//>`,
      )}
      <${Panel} title="What context holds" about="The parts that an assistant is given, by priority.">
        ${Object.entries(SECTIONS).map(([name, label]) => html`<${Switch}
          label=${label}
          value=${settings.context_sections.includes(name)}
          save=${savingSection(name)}
        />`)}
      <//>
      <${Limits} settings=${settings} />
    `}
  <//>`;
}
