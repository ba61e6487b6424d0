// Screens live in the fragment, so the server has one address to serve and no screen's name reaches a log.
import { shared } from "./view.js";

const parts = () => (location.hash.startsWith("#/") ? location.hash.slice(2).split("/") : []);

export const route = shared(parts());
addEventListener("hashchange", () => route.set(parts()));

/** Goes there without leaving the present address in the tab's history. */
export function replaceAddress(fragment) {
  history.replaceState(null, "", fragment);
  route.set(parts());
}
