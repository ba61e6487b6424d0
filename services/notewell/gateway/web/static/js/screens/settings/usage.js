import { number } from "../../core/format.js";
import { useGet } from "../../core/loading.js";
import { html, useState } from "../../core/view.js";
import { Choice } from "../../parts/controls.js";
import { Empty, Loaded, Notice } from "../../parts/states.js";
import { Panel } from "./rows.js";

const DAY = 86_400_000;
const MOST_ROWS = 10;
const SERIES = {
  model_input_tokens: "Model input",
  model_output_tokens: "Model output",
  embedding_tokens: "Embedding",
};
const PERIODS = [7, 30, 90].map((value) => ({ value, label: `${value} days` }));
const dayName = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", timeZone: "UTC" });
const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumSignificantDigits: 3 });

const totalOf = (row) => Object.keys(SERIES).reduce((sum, name) => sum + (row[name] ?? 0), 0);
const lastDays = (count) =>
  Array.from({ length: count }, (_, n) => new Date(Date.now() - (count - 1 - n) * DAY).toISOString().slice(0, 10));

/** The next round number up that also halves evenly. */
function ceiling(most) {
  const unit = 10 ** Math.floor(Math.log10(most));
  return [2, 4, 6, 8, 10].map((times) => times * unit).find((top) => top >= most);
}

function Chart({ days, rows }) {
  const byDay = new Map(rows.map((row) => [row.day, row]));
  const top = ceiling(Math.max(1, ...rows.map(totalOf)));
  const name = (day) => dayName.format(new Date(day));
  return html`<div class="chart" role="img" aria-label="Tokens used each day. The table below has the figures.">
    <div class="scale">${[top, top / 2, 0].map((mark) => html`<span>${compact.format(mark)}</span>`)}</div>
    <div class="bars">
      ${days.map((day) => {
        const row = byDay.get(day) ?? {};
        return html`<div key=${day} title="${name(day)}: ${number(totalOf(row))} tokens">
          ${Object.keys(SERIES).map((series) => row[series] > 0 && html`<i
            class=${series}
            style=${{ height: `${(100 * row[series]) / top}%` }}
          />`)}
        </div>`;
      })}
    </div>
    <div class="axis">${[0, days.length >> 1, -1].map((at) => html`<span>${name(days.at(at))}</span>`)}</div>
  </div>`;
}

const Figures = ({ heading, rows, name }) =>
  html`<table class="figures">
    <thead><tr><th scope="col">${heading}</th>${Object.values(SERIES).map((label) => html`<th scope="col">${label}</th>`)}</tr></thead>
    <tbody>
      ${rows.map((row) => html`<tr><td>${name(row)}</td>${Object.keys(SERIES).map((series) => html`<td>${number(row[series])}</td>`)}</tr>`)}
    </tbody>
  </table>`;

function Most({ by, period, heading, name }) {
  const rows = useGet("org/usage", { ...period, by }).data?.rows.toSorted((a, b) => totalOf(b) - totalOf(a));
  return (
    rows?.length > 0 &&
    html`<${Panel} title="By ${by}" about=${rows.length > MOST_ROWS && `The ${MOST_ROWS} that used most.`}>
      <${Figures} heading=${heading} rows=${rows.slice(0, MOST_ROWS)} name=${name} />
    <//>`
  );
}

const Budget = ({ monthly_tokens, used, spent }) =>
  monthly_tokens !== null &&
  html`<${Notice} tone=${spent ? "warn" : ""}>
    ${number(used)} of this month’s ${number(monthly_tokens)} model tokens are used.
    ${spent && " No model provider is called until next month; local learning carries on."}
  <//>`;

export function Usage() {
  const [length, setLength] = useState(30);
  const days = lastDays(length);
  const period = { from: days[0], to: days.at(-1) };
  const report = useGet("org/usage", period);
  return html`
    <div class="spread">
      <p class="muted">Tokens that Notewell used, by day in UTC.</p>
      <${Choice} label="Period" options=${PERIODS} value=${length} onChange=${setLength} />
    </div>
    <${Loaded} from=${report}>
      ${({ rows, total, budget }) => html`
        <${Budget} ...${budget} />
        ${
          rows.length
            ? html`<div class="card padded stack">
              <dl class="totals">
                ${Object.entries(SERIES).map(([name, label]) => html`<div><dt><i class=${name} />${label}</dt><dd>${number(total[name])}</dd></div>`)}
              </dl>
              <${Chart} days=${days} rows=${rows} />
              <details>
                <summary>Figures by day</summary>
                <${Figures} heading="Day" rows=${rows.toReversed()} name=${(row) => row.day} />
              </details>
            </div>`
            : html`<${Empty} icon="clock" title="No usage in this period">Tokens are counted as turns are learned from and searches are made.<//>`
        }
      `}
    <//>
    <${Most} by="person" period=${period} heading="Person" name=${(row) => row.user_id ?? "No person"} />
    <${Most} by="workspace" period=${period} heading="Workspace" name=${(row) => row.workspace_id ?? "No workspace"} />
  `;
}
