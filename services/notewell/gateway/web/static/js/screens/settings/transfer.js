import { address, call, change, refresh, withToken } from "../../core/api.js";
import { sendFile } from "../../core/http.js";
import { useAction, useGet } from "../../core/loading.js";
import { useMe } from "../../core/me.js";
import { html, submitting, useEffect, useRef, useState } from "../../core/view.js";
import { Button, CopyButton, Field } from "../../parts/controls.js";
import { More } from "../../parts/memory-list.js";
import { Loaded, Notice, Problem } from "../../parts/states.js";
import { ImportReport } from "./import-report.js";
import { Panel, Row } from "./rows.js";

const POLL_MILLISECONDS = 700;
const AT_FIRST = 3;
const EXPORTS = { json: "JSON", markdown: "Markdown", csv: "CSV" };

function Paste({ disabled }) {
  const [[text, setText], { run, busy, error }] = [useState(""), useAction()];
  const send = async () => {
    await change("POST", "imports", { text });
    setText("");
  };
  return html`<ol class="steps padded">
    <li class="stack tight">
      <strong>Give this prompt to your other assistant</strong>
      <${Loaded} from=${useGet("imports/prompt", {}, { live: false })}>
        ${({ prompt }) => html`
          <pre class="prompt" tabindex="0" role="region" aria-label="The prompt">${prompt}</pre>
          <div class="actions"><${CopyButton} text=${prompt}>Copy the prompt<//></div>
        `}
      <//>
    </li>
    <li>
      <form class="stack tight" onSubmit=${submitting(() => run(send))}>
        <${Field} label="Paste its reply">
          <textarea
            rows="5"
            dir="auto"
            value=${text}
            disabled=${disabled}
            onInput=${(event) => setText(event.target.value)}
          />
        <//>
        <${Problem} error=${error} />
        <div class="actions"><${Button}
          type="submit"
          look="primary"
          busy=${busy}
          disabled=${disabled || !text.trim()}
        >Import<//></div>
      </form>
    </li>
  </ol>`;
}

function Upload({ disabled }) {
  const [[sent, setSent], { run, busy, error }, picker] = [useState(0), useAction(), useRef()];
  const upload = ({ target }) => {
    const [file] = target.files;
    // Emptied, so that choosing the same file again is noticed.
    target.value = "";
    setSent(0);
    if (file) run(() => withToken((token) => sendFile(address("imports"), token, file, setSent)).then(refresh));
  };
  return html`
    <${Row} label="Or upload a file" about="A ChatGPT, Claude, mem0 or Notewell export, zipped or not.">
      <input type="file" hidden ref=${picker} onChange=${upload} />
      <${Button}
        icon="upload"
        busy=${busy}
        disabled=${disabled}
        onClick=${() => busy || picker.current.click()}
      >Choose a file<//>
    <//>
    ${
      busy &&
      html`<div class="padded stack tight">
      <p role="status">${sent < 1 ? "Uploading. Keep this page open." : "Reading the file. Keep this page open."}</p>
      <progress aria-label="Upload progress" value=${sent} />
    </div>`
    }
    ${error && html`<div class="padded"><${Problem} error=${error} /></div>`}
  `;
}

function Imports() {
  const [{ data, error, retry }, [all, setAll], panel] = [useGet("imports"), useState(false), useRef()];
  const imports = data?.imports ?? [];
  useEffect(() => {
    if (!imports.some(({ state }) => state === "running")) return;
    const timer = setTimeout(retry, POLL_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [data, error]);
  const newest = useRef();
  useEffect(() => {
    if (!data) return;
    if (newest.current && newest.current !== imports[0]?.id) panel.current?.scrollIntoView({ block: "nearest" });
    newest.current = imports[0]?.id ?? "none";
  }, [data]);
  return (
    imports.length > 0 &&
    html`<div ref=${panel} class="stack">
      <${Panel} title="Your imports">
        ${imports.slice(0, all ? undefined : AT_FIRST).map((report) => html`<${ImportReport} key=${report.id} report=${report} />`)}
      <//>
      <${More} onClick=${!all && imports.length > AT_FIRST && (() => setAll(true))}>Show earlier imports<//>
    </div>`
  );
}

async function download(format) {
  const response = await call("GET", address("export", { format }));
  const name = response.headers.get("Content-Disposition").match(/filename="(.+)"/)[1];
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function Export() {
  const { run, busy, error } = useAction();
  return html`<${Panel} title="Export">
    <${Row} label="Download all that you can see" about="The JSON file can be imported again without loss.">
      <div class="actions">
        ${Object.entries(EXPORTS).map(([format, label]) => html`<${Button}
          icon="download"
          busy=${busy}
          onClick=${() => run(() => download(format))}
        >${label}<//>`)}
      </div>
    <//>
    ${error && html`<div class="padded"><${Problem} error=${error} /></div>`}
  <//>`;
}

export function Transfer() {
  const me = useMe();
  const isOff = !(me.org_enabled && me.settings.memory);
  return html`
    ${isOff && html`<${Notice} tone="warn">Importing needs memory to be on. You can still export.<//>`}
    <${Panel}
      title="Import"
      about="Bring what another assistant knows about you. It passes the same privacy filter as a chat."
    >
      <${Paste} disabled=${isOff} />
      <${Upload} disabled=${isOff} />
    <//>
    <${Imports} />
    <${Export} />
  `;
}
