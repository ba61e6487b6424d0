import { isEmbedded, setup, signIn } from "../core/session.js";
import { html } from "../core/view.js";
import { Button } from "../parts/controls.js";

const TITLES = {
  never: "Sign in to see your memory",
  left: "You are signed out",
  expired: "Your sign-in has expired",
  stale_link: "This link no longer works",
  unreachable: "Notewell cannot be reached",
};

function advice(why) {
  if (why === "unreachable") return "Check your connection, then try again.";
  if (isEmbedded) return "The site that shows this page did not sign you in.";
  if (setup.signInUrl) return "Your chat platform signs you in, and then brings you back here.";
  if (setup.sample)
    return html`Open the link that <code>notewell serve</code> printed when it last started, or open Memory from your chat platform.`;
  return "Open Memory from your chat platform, which signs you in.";
}

export const Gate = ({ title, children }) =>
  html`<main class="gate">
    <img src="static/icon.svg" alt="" width="48" height="48" />
    <h1>${title}</h1>
    ${children}
  </main>`;

export const SignedOut = ({ why }) =>
  html`<${Gate} title=${TITLES[why]}>
    <p>${advice(why)}</p>
    ${
      why === "unreachable" || isEmbedded
        ? html`<${Button} look="primary" onClick=${signIn}>Try again<//>`
        : setup.signInUrl && html`<a class="button primary" href=${setup.signInUrl}>Sign in</a>`
    }
  <//>`;
