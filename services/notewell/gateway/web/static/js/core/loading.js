// Hooks that load what a screen shows, and keep it current.
import { get, revision } from "./api.js";
import { useLayoutEffect, useRef, useState } from "./view.js";

/**
 * Loads when `key` changes and after each change to memory; a null key loads nothing.
 * `data` stays on screen during a reload, and with `keep` also while the next key loads.
 */
export function useLoad(key, load, { keep = false, live = true } = {}) {
  const [result, setResult] = useState({});
  const [attempt, setAttempt] = useState(0);
  const order = useRef({ started: 0, shown: 0 }).current;
  const changes = revision.use();
  const name = (order.name = JSON.stringify(key));
  useLayoutEffect(() => {
    if (key === null) return;
    const number = ++order.started;
    const show = (outcome) => {
      if (number < order.shown || name !== order.name) return;
      order.shown = number;
      setResult((before) => ({ name, ...outcome(before.name === name ? before.data : undefined) }));
    };
    load().then(
      (data) => show(() => ({ data })),
      // What is gone must leave the screen. A passing fault leaves it as it was.
      (error) => show((data) => ({ error, data: error.status === 404 ? undefined : data })),
    );
  }, [name, attempt, live && changes]);
  const isCurrent = result.name === name;
  return {
    data: key !== null && (isCurrent || keep) ? result.data : undefined,
    error: isCurrent ? result.error : undefined,
    retry: () => setAttempt((count) => count + 1),
  };
}

export const useGet = (path, query, options) => useLoad(path ? [path, query] : null, () => get(path, query), options);

export const PAGE = 50;
const LARGEST_PAGE = 500;

/** Memories a page at a time. A reload reads as many as are on screen, so the list keeps its place. */
export function useMemories(query) {
  const name = JSON.stringify(query);
  const held = useRef({});
  if (held.current.name !== name) held.current = { name, wanted: PAGE };
  const list = held.current;
  const loaded = useLoad(query, async () => {
    const at = revision.get();
    let { memories, cursor } = list.at === at ? list.read : { memories: [] };
    while (cursor !== null && memories.length < list.wanted) {
      const limit = Math.min(LARGEST_PAGE, list.wanted - memories.length);
      const page = await get("memories", { ...query, limit, cursor });
      [memories, cursor] = [[...memories, ...page.memories], page.next_cursor];
    }
    return Object.assign(list, { at, read: { memories, cursor } }).read;
  });
  const more = () => {
    list.wanted = loaded.data.memories.length + PAGE;
    loaded.retry();
  };
  return { ...loaded, more: loaded.data?.cursor ? more : null };
}

/** Runs one thing at a time, and holds on to why it failed. */
export function useAction() {
  const [state, setState] = useState({});
  const running = useRef(false);
  const run = async (action) => {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await action();
      setState({});
    } catch (error) {
      setState({ error });
    } finally {
      running.current = false;
    }
  };
  return { ...state, run };
}
