// What a screen shows besides its content: a heading, a notice, or that it is empty, loading or broken.
import { html, useEffect } from "../core/view.js";
import { explain } from "../core/words.js";
import { Button, Icon } from "./controls.js";

export function Heading({ title, about, tabTitle = title, children }) {
  useEffect(() => void (document.title = `${tabTitle} · Notewell`), [tabTitle]);
  return html`<header class="heading">
    <div>
      <h1 dir="auto">${title}</h1>
      ${about && html`<p>${about}</p>`}
    </div>
    ${children && html`<div class="actions">${children}</div>`}
  </header>`;
}

export const Notice = ({ tone = "", icon = "info", children, ...rest }) =>
  html`<div class="notice ${tone}" ...${rest}><${Icon} name=${icon} /><div>${children}</div></div>`;

export const Problem = ({ error }) => error && html`<${Notice} tone="bad" role="alert">${explain(error)}<//>`;

export const Empty = ({ icon, title, action, children, ...rest }) =>
  html`<div class="empty" ...${rest}>
    <span class="emblem"><${Icon} name=${icon} /></span>
    <strong>${title}</strong>
    <p>${children}</p>
    ${action}
  </div>`;

/** Calls `children` with the data once there is some. */
export function Loaded({ from: { data, error, retry }, children }) {
  if (data !== undefined) return children(data);
  if (!error) return html`<div class="skeleton" role="status" aria-label="Loading"><i /><i /><i /></div>`;
  const again = html`<${Button} icon="rotate-ccw" onClick=${retry}>Try again<//>`;
  return html`<${Empty}
    icon="info"
    title="This could not be loaded"
    role="alert"
    action=${again}
  >${explain(error)}<//>`;
}
