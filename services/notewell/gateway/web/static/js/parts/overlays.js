// Dialogs and toasts. The browser's own dialog element traps focus, closes on Escape and gives focus back.
import { useAction } from "../core/loading.js";
import { html, shared, submitting, useId, useLayoutEffect, useRef, useState } from "../core/view.js";
import { explain } from "../core/words.js";
import { Button, Field, Icon, IconButton } from "./controls.js";
import { Problem } from "./states.js";

const TOAST_MILLISECONDS = 7000;
const MOST_TOASTS = 3;
const dialogs = shared([]);
const toasts = shared([]);
let opened = 0;

/** Shows the component, which is given `close`. */
export function open(component, props) {
  const id = ++opened;
  const close = () => dialogs.set(dialogs.get().filter((dialog) => dialog.id !== id));
  dialogs.set([...dialogs.get(), { id, component, props: { ...props, close } }]);
}

export const closeDialogs = () => dialogs.set([]);

export function toast(text, { icon = "circle-check", tone = "" } = {}) {
  const id = ++opened;
  toasts.set([...toasts.get(), { id, text, icon, tone }].slice(-MOST_TOASTS));
  setTimeout(() => toasts.set(toasts.get().filter((shown) => shown.id !== id)), TOAST_MILLISECONDS);
}

export const toastFailure = (failure) => toast(explain(failure), { icon: "info", tone: "bad" });

export function Dialog({ title, look = "", close, children }) {
  const [element, id] = [useRef(), useId()];
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog.showModal();
    return () => dialog.close();
  }, []);
  // A stray click beside a form must not throw away what was typed, so only a sheet closes that way.
  const onClick = (event) => look === "sheet" && event.target === element.current && close();
  return html`<dialog ref=${element} class=${look} aria-labelledby=${id} onClose=${close} onClick=${onClick}>
    <div class="dialog-body">
      <header>
        <h2 id=${id}>${title}</h2>
        <${IconButton} icon="x" label="Close" onClick=${close} />
      </header>
      ${children}
    </div>
  </dialog>`;
}

/** Closes when `onSubmit` succeeds. Otherwise it stays as it was and says why. */
export function FormDialog({ title, action, look = "primary", ready = true, onSubmit, close, children }) {
  const { run, busy, error } = useAction();
  return html`<${Dialog} title=${title} close=${close}>
    <form class="stack" onSubmit=${submitting(() => ready && run(() => onSubmit().then(close)))}>
      ${children}
      <${Problem} error=${error} />
      <footer class="actions">
        <${Button} onClick=${close}>Cancel<//>
        <${Button} type="submit" look=${look} busy=${busy} disabled=${!ready}>${action}<//>
      </footer>
    </form>
  <//>`;
}

function Confirmation({ quote, warning, word, ...form }) {
  const [typed, setTyped] = useState("");
  return html`<${FormDialog} look="danger" ready=${!word || typed.trim().toLowerCase() === word} ...${form}>
    ${quote && html`<blockquote dir="auto">${quote}</blockquote>`}
    <p>${warning}</p>
    ${
      word &&
      html`<${Field} label="Type “${word}” to confirm">
      <input autofocus autocomplete="off" value=${typed} onInput=${(event) => setTyped(event.target.value)} />
    <//>`
    }
  <//>`;
}

export const confirm = (props) => open(Confirmation, props);

export function Overlays() {
  const [shown, region] = [toasts.use(), useRef()];
  useLayoutEffect(() => {
    // Shown anew, it goes above any dialog that has opened since.
    region.current.togglePopover(false);
    region.current.togglePopover(true);
  }, [shown.at(-1)?.id]);
  useLayoutEffect(() => () => [dialogs, toasts].forEach((all) => all.set([])), []);
  return html`
    ${dialogs.use().map(({ id, component, props }) => html`<${component} key=${id} ...${props} />`)}
    <div class="toasts" popover="manual" role="status" ref=${region}>
      ${shown.map(({ id, text, icon, tone }) => html`<div key=${id} class="toast ${tone}"><${Icon} name=${icon} />${text}</div>`)}
    </div>
  `;
}
