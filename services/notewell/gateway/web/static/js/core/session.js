// Gets and renews the person's token: from a one-time link, from the site that embeds the page, or from the sample.
import { jsonOf, send } from "./http.js";
import { replaceAddress } from "./router.js";
import { keptPlace, keptSignIn } from "./storage.js";
import { showTheme } from "./theme.js";
import { shared } from "./view.js";

export const setup = JSON.parse(document.querySelector('meta[name="notewell-setup"]').content);
export const isEmbedded = window.parent !== window;

/** `{who, token, sample?}` when signed in, `{ended: why}` when not, and `{}` until that is known. */
export const session = shared({});

const HOST_MILLISECONDS = 10_000;
const host = setup.origins.length ? (isEmbedded ? window.parent : window.opener) : null;
let hostAnswered, renewal;

/** Only to notice a change of person. The server is what checks the token. */
function holderOf(token) {
  try {
    const claims = JSON.parse(atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/")));
    return JSON.stringify([claims.org_id, claims.sub]);
  } catch {
    return "unknown";
  }
}

function begin(token, sample) {
  session.set({ who: holderOf(token), token, sample });
}

export function end(why) {
  if (why === "expired") keptPlace.write(location.hash);
  keptSignIn.write(null);
  session.set({ ended: why });
}

function askHost() {
  return new Promise((resolve) => {
    hostAnswered = () => resolve(true);
    setTimeout(() => resolve(false), HOST_MILLISECONDS);
    host.postMessage({ type: "notewell:token-request" }, "*");
  });
}

addEventListener("message", ({ source, origin, data }) => {
  if (!host || source !== host || !setup.origins.includes(origin)) return;
  if (data?.type === "notewell:theme") showTheme(data.theme);
  if (data?.type === "notewell:token" && typeof data.token === "string") {
    begin(data.token);
    hostAnswered?.();
  }
});

export async function signInToSample(person, code = session.get().sample.code) {
  const { token, people, model } = await jsonOf(await send("POST", "sample/session", code, { body: { person } }));
  keptSignIn.write({ code, person });
  begin(token, { code, person, people, model });
}

async function fetchNewToken() {
  const { sample } = session.get();
  if (!sample) return Boolean(host) && askHost();
  try {
    await signInToSample(sample.person);
    return true;
  } catch (failure) {
    if (failure.status === 401) return false;
    throw failure;
  }
}

/** Whether a new token could be had. Requests that fail together share one attempt. */
export function renew() {
  return (renewal ??= fetchNewToken().finally(() => (renewal = null)));
}

const linkInAddress = () => location.hash.match(/^#(code|sample)=([\w=%-]*)/);

async function openLink([, kind, code]) {
  replaceAddress(kind === "sample" ? "#/chat" : keptPlace.read() || "#/memory");
  keptPlace.write(null);
  // A link that fails must not leave the tab signed in as whoever used it before.
  keptSignIn.write(null);
  if (kind === "sample") return signInToSample("sam", code);
  const { token } = await jsonOf(await send("POST", "sign-in", code.replace(/%3D/gi, "=")));
  if (!isEmbedded) keptSignIn.write({ token });
  begin(token);
}

export async function signIn() {
  // A frame shares its tab's storage with the next person to sign in to the host, so it keeps nothing there.
  const [link, kept] = [linkInAddress(), isEmbedded ? null : keptSignIn.read()];
  session.set({});
  try {
    if (link) await openLink(link);
    else if (kept?.code) await signInToSample(kept.person, kept.code);
    else if (kept?.token) begin(kept.token);
    else if (!(await renew())) end("never");
  } catch (failure) {
    if ([401, 404, 405].includes(failure.status)) end(link ? "stale_link" : "expired");
    else session.set({ ended: "unreachable" });
  }
}

// Pasting a link into a tab that already shows the page does not load it again.
addEventListener("hashchange", () => linkInAddress() && signIn());
