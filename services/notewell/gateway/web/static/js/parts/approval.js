import { change } from "../core/api.js";
import { useAction } from "../core/loading.js";
import { html } from "../core/view.js";
import { Button, Icon } from "./controls.js";
import { Problem } from "./states.js";

/** An assistant's request to search, for the person to allow once or refuse. */
export function SearchApproval({ approval, onAnswer }) {
  const { run, busy, error } = useAction();
  const answer = (word) => () =>
    run(async () => {
      await change("POST", `approvals/${approval.id}/${word}`);
      await onAnswer?.(word);
    });
  return html`<div class="approval" role="group" aria-label="Approve a search">
    <strong><${Icon} name="search" />An assistant asks to search your memory or past chats</strong>
    ${approval.agent_id && html`<p class="muted">Agent: <bdi>${approval.agent_id}</bdi></p>`}
    <${Problem} error=${error} />
    <div class="actions">
      <${Button} look="small primary" busy=${busy} onClick=${answer("grant")}>Allow once<//>
      <${Button} look="small" busy=${busy} onClick=${answer("refuse")}>Refuse<//>
    </div>
  </div>`;
}
