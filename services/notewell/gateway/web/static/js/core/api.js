// The public API, called with the person's token.
import { jsonOf, send } from "./http.js";
import { end, renew, session } from "./session.js";
import { shared } from "./view.js";

/** Goes up whenever something may have changed, which makes what is on screen load again. */
export const revision = shared(0);
export const refresh = () => revision.set(revision.get() + 1);

/** Runs the request, and once more with a new token if the first had expired. */
export async function withToken(request) {
  const { who, token } = session.get();
  try {
    return await request(token);
  } catch (failure) {
    if (failure.status !== 401 || session.get().who !== who) throw failure;
    const renewed = session.get().token !== token || (await renew());
    // What one person asked for is never sent again as another.
    if (session.get().who !== who) throw failure;
    if (!renewed) {
      end("expired");
      throw failure;
    }
    return request(session.get().token).catch((again) => {
      if (again.status === 401) end("expired");
      throw again;
    });
  }
}

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `v1/${path}?${new URLSearchParams(given)}` : `v1/${path}`;
}

export const call = (method, url, options) => withToken((token) => send(method, url, token, options));

export const get = (path, query) => call("GET", address(path, query)).then(jsonOf);

/** A POST that changes nothing. */
export const ask = (path, body) => call("POST", address(path), { body }).then(jsonOf);

export const change = (method, path, body) => call(method, address(path), { body }).then(jsonOf).finally(refresh);
