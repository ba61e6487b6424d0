// What every component needs: templates, hooks, and state that outlives a component.
import htm from "htm";
import { h } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

export * from "preact/hooks";
export const html = htm.bind(h);

/** A shared value. A component that calls `use` is drawn again when it changes. */
export function shared(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    use() {
      const [, redraw] = useState();
      const drawn = value;
      useLayoutEffect(() => {
        const listener = () => redraw({});
        listeners.add(listener);
        if (drawn !== value) listener();
        return () => listeners.delete(listener);
      }, []);
      return value;
    },
  };
}

export function useDebounced(value, milliseconds) {
  const [settled, setSettled] = useState(value);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

export const submitting = (handler) => (event) => {
  event.preventDefault();
  handler(event);
};

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
