// The rows that settings are made of. Each saves as it changes, and goes back if the server refuses.
import { html, submitting, useId, useLayoutEffect, useState } from "../../core/view.js";
import { Button, Select } from "../../parts/controls.js";
import { toast, toastFailure } from "../../parts/overlays.js";

export const Panel = ({ title, about, tone = "", children }) =>
  html`<section class="panel">
    <h2>${title}</h2>
    ${about && html`<p class="muted">${about}</p>`}
    <div class="card ${tone}">${children}</div>
  </section>`;

export const Row = ({ id, label, about, children }) =>
  html`<div class="setting">
    <div>
      ${id ? html`<label for=${id}>${label}</label>` : html`<strong>${label}</strong>`}
      ${about && html`<p id=${id && `${id}-about`}>${about}</p>`}
    </div>
    ${children}
  </div>`;

/** The chosen value shows at once, until the saved one catches up. */
export function useSaved(value, save) {
  const [chosen, setChosen] = useState();
  useLayoutEffect(() => setChosen(), [value]);
  const choose = (next) => {
    setChosen(next);
    save(next).catch((failure) => {
      setChosen();
      toastFailure(failure);
    });
  };
  return [chosen ?? value, choose];
}

export function Switch({ label, about, value, save, disabled }) {
  const [id, [on, choose]] = [useId(), useSaved(value, save)];
  return html`<${Row} id=${id} label=${label} about=${about}>
    <input
      id=${id}
      type="checkbox"
      role="switch"
      aria-describedby=${about && `${id}-about`}
      checked=${on}
      disabled=${disabled}
      onChange=${(event) => choose(event.target.checked)}
    />
  <//>`;
}

export function Pick({ label, about, options, value, save }) {
  const [id, [shown, choose]] = [useId(), useSaved(value, save)];
  return html`<${Row} id=${id} label=${label} about=${about}>
    <${Select}
      id=${id}
      aria-describedby=${about && `${id}-about`}
      options=${options}
      value=${shown}
      onChange=${choose}
    />
  <//>`;
}

export function Typed({ label, about, value, save, as: tag = "input", ...field }) {
  const [id, [text, setText]] = [useId(), useState(value)];
  useLayoutEffect(() => setText(value), [value]);
  return html`<${Row} id=${id} label=${label} about=${about}>
    <form class="actions" onSubmit=${submitting(() => save(text).then(() => toast("Saved"), toastFailure))}>
      <${tag}
        id=${id}
        aria-describedby="${id}-about"
        value=${text}
        onInput=${(event) => setText(event.target.value)}
        ...${field}
      />
      <${Button} type="submit" aria-label="Save ${label}" disabled=${text === value}>Save<//>
    </form>
  <//>`;
}

/** Saves one member of a list. Changes queue up, so that two quick ones do not overwrite each other. */
export function savingMembers(read, write) {
  let last = Promise.resolve();
  return (member) => (on) =>
    (last = last
      .catch(() => {})
      .then(async () => write([...(await read()).filter((one) => one !== member), ...(on ? [member] : [])])));
}
