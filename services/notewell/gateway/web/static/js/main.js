import { render } from "preact";
import { followEvents } from "./core/events.js";
import { useGet } from "./core/loading.js";
import { Me } from "./core/me.js";
import { session, signIn } from "./core/session.js";
import { html, useLayoutEffect } from "./core/view.js";
import { explain } from "./core/words.js";
import { Button } from "./parts/controls.js";
import { Overlays } from "./parts/overlays.js";
import { Gate, SignedOut } from "./screens/signed-out.js";
import { Shell } from "./shell.js";

const Opening = () => html`<div class="opening"><${Gate} title="Opening your memory…" /></div>`;

function SignedIn() {
  const { data: me, error, retry } = useGet("me");
  useLayoutEffect(followEvents, []);
  if (me) return html`<${Me.Provider} value=${me}><${Shell} /><${Overlays} /><//>`;
  if (!error) return html`<${Opening} />`;
  return html`<${Gate} title="Your memory could not be opened">
    <p role="alert">${explain(error)}</p>
    <${Button} look="primary" onClick=${retry}>Try again<//>
  <//>`;
}

function App() {
  const { who, ended } = session.use();
  if (ended) return html`<${SignedOut} why=${ended} />`;
  // Keyed by the person, so that nothing of one person's is ever on screen for the next.
  return who ? html`<${SignedIn} key=${who} />` : html`<${Opening} />`;
}

signIn();
render(html`<${App} />`, document.getElementById("app"));
