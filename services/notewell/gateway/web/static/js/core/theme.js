import { keptTheme } from "./storage.js";
import { shared } from "./view.js";

export const THEMES = ["system", "light", "dark"];
export const theme = shared("system");

export function showTheme(name) {
  if (!THEMES.includes(name)) return;
  document.documentElement.dataset.theme = name;
  theme.set(name);
}

export function chooseTheme(name) {
  keptTheme.write(name);
  showTheme(name);
}

showTheme(keptTheme.read());
