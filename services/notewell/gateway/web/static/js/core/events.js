// Follows the person's event stream. EventSource cannot send a header, and a token must stay out of addresses.
import { address, call, refresh } from "./api.js";
import { renew } from "./session.js";
import { pause, shared } from "./view.js";

const QUIET_MILLISECONDS = 1000;
const [SHORTEST_WAIT, LONGEST_WAIT] = [1000, 15_000];

export const isOffline = shared(false);

/** At once, and then at most once a second, so that an import does not redraw the page for each memory. */
function throttled(action) {
  let [resting, wanted] = [false, false];
  return async function run() {
    if ((wanted = resting)) return;
    resting = true;
    action();
    await pause(QUIET_MILLISECONDS);
    resting = false;
    if (wanted) run();
  };
}

const refreshSoon = throttled(refresh);

async function readUntilClosed(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  // Events only say that something changed, so all that matters is whether more than a keep-alive came.
  let unfinished = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    if (lines.some((line) => line.startsWith("event:"))) refreshSoon();
  }
}

async function follow(signal) {
  for (let wait = SHORTEST_WAIT; !signal.aborted;) {
    try {
      const response = await call("GET", address("events"), { signal });
      isOffline.set(false);
      wait = SHORTEST_WAIT;
      // What is on screen may have been loaded before the stream began.
      refresh();
      await readUntilClosed(response);
      // The server ends a stream when its token runs out, which needs no trust in this device's clock.
      if (!(await renew())) wait = LONGEST_WAIT;
    } catch {
      if (signal.aborted) return;
      isOffline.set(wait > SHORTEST_WAIT);
      wait = Math.min(2 * wait, LONGEST_WAIT);
    }
    await pause(wait);
  }
}

/** Gives the function that stops it. A hidden tab lets go, since browsers allow only six connections to one host. */
export function followEvents() {
  let following;
  const start = () => follow((following = new AbortController()).signal);
  const onVisibility = () => {
    following?.abort();
    if (document.hidden) return;
    refreshSoon();
    start();
  };
  if (!document.hidden) start();
  document.addEventListener("visibilitychange", onVisibility);
  return () => {
    following?.abort();
    document.removeEventListener("visibilitychange", onVisibility);
  };
}
