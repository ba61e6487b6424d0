import icons from "lucide";
import { h } from "preact";
import { ago, moment, number } from "../core/format.js";
import { html, useId, useState } from "../core/view.js";

export const Icon = ({ name }) =>
  html`<svg
    class="icon"
    viewBox="0 0 24 24"
    aria-hidden="true"
  >${icons[name].map(([tag, given]) => h(tag, given))}</svg>`;

/** A busy button stays focusable, since a disabled one would drop a keyboard user at the top of the page. */
export const Button = ({ look = "", icon, busy, children, ...rest }) =>
  html`<button type="button" class="button ${look}" aria-busy=${busy ? "true" : undefined} ...${rest}>
    ${icon && html`<${Icon} name=${icon} />`}${children}
  </button>`;

export const IconButton = ({ icon, label, ...rest }) =>
  html`<${Button} look="quiet square" icon=${icon} aria-label=${label} title=${label} ...${rest} />`;

export const Badge = ({ tone = "", icon, children }) =>
  html`<span class="badge ${tone}">${icon && html`<${Icon} name=${icon} />`}<span>${children}</span></span>`;

export const Time = ({ at }) => html`<time datetime=${at} title=${moment(at)}>${ago(at)}</time>`;

/** One of a few. Radio buttons underneath, which is what gives it arrow keys. */
export function Choice({ label, look = "segments", options, value, onChange }) {
  const name = useId();
  return html`<div class=${look} role="radiogroup" aria-label=${label}>
    ${options.map(
      (option) =>
        html`<label key=${option.value} title=${option.hidden && option.label}>
          <input type="radio" name=${name} checked=${option.value === value} onChange=${() => onChange(option.value)} />
          ${option.icon && html`<${Icon} name=${option.icon} />`}
          <span class=${option.hidden && "unseen"}>${option.label}</span>
          ${option.count != null && html`${" "}<span class="count">${number(option.count)}</span>`}
          ${option.about && html`${" "}<small>${option.about}</small>`}
        </label>`,
    )}
  </div>`;
}

export const Select = ({ options, value, onChange, ...rest }) =>
  html`<select value=${value} onChange=${(event) => onChange(event.target.value)} ...${rest}>
    ${Object.entries(options).map(([key, label]) => html`<option key=${key} value=${key}>${label}</option>`)}
  </select>`;

export function Field({ label, hint, children }) {
  return html`<div class="field">
    <label><span>${label}</span>${children}</label>${hint && html`<small>${hint}</small>`}
  </div>`;
}

export function CopyButton({ text, children }) {
  const [outcome, setOutcome] = useState();
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      setOutcome("Select the text to copy it");
    }
    setTimeout(() => setOutcome(), 3000);
  };
  return html`<${Button} icon=${outcome === "Copied" ? "check" : "copy"} aria-live="polite" onClick=${copy}>
    ${outcome ?? children}
  <//>`;
}
