// Times are shown in the browser's own zone and format.
const STEPS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];
const WEEK = 7 * 86_400;
const relative = new Intl.RelativeTimeFormat("en");
const days = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const moment = (time) => moments.format(new Date(time));

export function ago(time) {
  const seconds = (new Date(time) - Date.now()) / 1000;
  if (Math.abs(seconds) >= WEEK) return days.format(new Date(time));
  const [unit, length] = STEPS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  return unit ? relative.format(Math.trunc(seconds / length), unit) : "just now";
}

export const number = (value) => value.toLocaleString();

export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

export const memories = (value) => count(value, "memory", "memories");

export const list = (items) => new Intl.ListFormat("en").format(items);

/** The value that a `datetime-local` field takes. */
export function localInput(time) {
  const date = new Date(time);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
