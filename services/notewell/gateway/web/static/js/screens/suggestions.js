// The state of daily suggestions, under the list that they fill.
import { change } from "../core/api.js";
import { ago, count } from "../core/format.js";
import { useAction, useGet } from "../core/loading.js";
import { useMe } from "../core/me.js";
import { html } from "../core/view.js";
import { Button } from "../parts/controls.js";
import { Notice, Problem } from "../parts/states.js";

const SKIPPED = {
  learning_off: "learning was off",
  budget_spent: "the token budget was spent",
  nothing_new: "there were no new chats",
  interrupted: "it was interrupted",
};

function outcome({ state, reason, at, chats, suggested }) {
  if (state === "pending") return "A run is under way.";
  if (state === "done")
    return `The last run (${ago(at)}) read ${count(chats, "chat")} and made ${count(suggested, "suggestion")}.`;
  return `The last run (${ago(at)}) made no suggestions: ${SKIPPED[reason] ?? "it failed"}.`;
}

function Runs({ path }) {
  const [last, { run, busy, error }] = [useGet(path).data?.runs[0], useAction()];
  return html`
    <${Notice} icon="sparkles">
      <div class="spread">
        <span role="status">Daily suggestions are on. ${last && outcome(last)}</span>
        <${Button}
          look="small"
          busy=${busy}
          onClick=${() => run(() => change("POST", `${path}?wait=true`))}
        >Look now<//>
      </div>
    <//>
    <${Problem} error=${error} />
  `;
}

export function Suggestions({ scope }) {
  const [me, forOrg] = [useMe(), scope === "org"];
  const org = useGet(forOrg && me.is_admin ? "org/settings" : null).data;
  const settings = forOrg ? org : me.settings;
  if (!settings) return null;
  if (settings.daily_suggestions) return html`<${Runs} path="${forOrg ? "org" : "me"}/suggestions/runs" />`;
  return html`<${Notice} icon="sparkles">
    Daily suggestions are off. <a href="#/settings/${forOrg ? "organization" : "you"}">Turn them on</a> for up to five a day, drawn from recent chats.
  <//>`;
}
