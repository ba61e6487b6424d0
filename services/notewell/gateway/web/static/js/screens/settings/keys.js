import { change } from "../../core/api.js";
import { useAction, useGet } from "../../core/loading.js";
import { html, submitting, useState } from "../../core/view.js";
import { Button, CopyButton, Field, Time } from "../../parts/controls.js";
import { confirm, toast } from "../../parts/overlays.js";
import { Empty, Loaded, Notice, Problem } from "../../parts/states.js";
import { Panel, Row } from "./rows.js";

const revoke = ({ id, name }) =>
  confirm({
    title: "Revoke this key?",
    quote: name,
    warning: "Whatever uses it stops working at once.",
    action: "Revoke",
    onSubmit: () => change("DELETE", `org/keys/${id}`).then(() => toast("Key revoked")),
  });

export function Keys() {
  const [name, setName] = useState("");
  const [made, setMade] = useState();
  const { run, busy, error } = useAction();
  const create = async () => {
    setMade(await change("POST", "org/keys", { name: name.trim() }));
    setName("");
  };
  return html`<${Panel}
    title="Keys for integrations"
    about="A key reaches workspace and organization memory, never anyone’s own. What it adds to the organization waits for review."
  >
    <div class="padded stack tight">
      <form class="inline" onSubmit=${submitting(() => run(create))}>
        <${Field} label="Name of the new key">
          <input
            maxlength="500"
            placeholder="CRM sync"
            value=${name}
            onInput=${(event) => setName(event.target.value)}
          />
        <//>
        <${Button} type="submit" look="primary" icon="plus" busy=${busy} disabled=${!name.trim()}>Create key<//>
      </form>
      <${Problem} error=${error} />
      ${
        made &&
        html`<${Notice} tone="warn" icon="key-round" role="status">
        <div class="stack tight">
          <span>Copy this key now. It is shown only once.</span>
          <code class="secret">${made.key}</code>
          <div class="actions"><${CopyButton} text=${made.key}>Copy the key<//><${Button} onClick=${() => setMade()}>Hide it<//></div>
        </div>
      <//>`
      }
    </div>
    <${Loaded} from=${useGet("org/keys")}>
      ${({ keys }) =>
        keys.length
          ? keys.map(
              (key) =>
                html`<${Row} key=${key.id} label=${key.name} about=${html`Created <${Time} at=${key.created_at} />`}>
                  <${Button}
                    look="small warning"
                    aria-label="Revoke ${key.name}"
                    onClick=${() => revoke(key)}
                  >Revoke<//>
                <//>`,
            )
          : html`<${Empty} icon="key-round" title="No keys">Create one for each system that reads or adds shared memory.<//>`}
    <//>
  <//>`;
}
