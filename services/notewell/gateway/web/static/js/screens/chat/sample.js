// The sample organization's own routes, which stand in for a chat platform.
import { jsonOf, send } from "../../core/http.js";
import { end, session, signInToSample } from "../../core/session.js";
import { html, useLayoutEffect, useRef } from "../../core/view.js";
import { Select } from "../../parts/controls.js";
import { toastFailure } from "../../parts/overlays.js";

export async function platform(name, body) {
  try {
    return await jsonOf(await send("POST", `sample/${name}`, session.get().sample.code, { body }));
  } catch (failure) {
    if (failure.status === 401) end("expired");
    throw failure;
  }
}

/** Approval is the organization's setting, so this is done as its admin, whoever is chatting. */
export async function askBeforeSaving(on) {
  const admin = session.get().sample.people.find(({ role }) => role === "admin");
  const { token } = await platform("session", { person: admin.id });
  await send("PATCH", "v1/org/settings", token, { body: { approval: on ? "per_agent" : "never" } });
}

let lastUsed;

export function PersonPicker({ place = "side" }) {
  const [{ person, people }, holder] = [session.get().sample, useRef()];
  // The whole page is drawn anew for the next person, and the keyboard should stay where it was.
  useLayoutEffect(() => {
    if (lastUsed !== place) return;
    lastUsed = null;
    holder.current.firstElementChild.focus();
  }, []);
  const choose = (id) => {
    lastUsed = place;
    signInToSample(id).catch((failure) => (failure.status === 401 ? end("expired") : toastFailure(failure)));
  };
  const options = Object.fromEntries(
    people.map(({ id, name, about }) => [id, place === "side" ? name : `${name} · ${about}`]),
  );
  return html`<span ref=${holder}>
    <${Select}
      aria-label=${place === "side" ? "Signed in as" : "Person"}
      options=${options}
      value=${person}
      onChange=${choose}
    />
  </span>`;
}
