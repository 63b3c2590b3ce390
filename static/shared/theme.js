// Light and dark. The page follows the system until its reader chooses, and keeps that choice.

import { iconButton } from "./controls.js";
import { el } from "./dom.js";

const STORAGE_KEY = "tracedeck.theme";
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();
/** @type {Map<string, string>} */
const resolved = new Map();

function systemTheme() {
  return systemDark.matches ? "dark" : "light";
}

function apply() {
  document.documentElement.dataset.theme = localStorage.getItem(STORAGE_KEY) ?? systemTheme();
  resolved.clear();
  changes.dispatchEvent(new Event("change"));
}

function toggle() {
  const chosen = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  if (chosen === systemTheme()) {
    localStorage.removeItem(STORAGE_KEY);
  } else {
    localStorage.setItem(STORAGE_KEY, chosen);
  }
  apply();
}

export function themeButton() {
  return iconButton("theme", "Switch between light and dark", toggle);
}

/** @param {() => void} listener */
export function onThemeChange(listener) {
  changes.addEventListener("change", listener);
}

/**
 * The present value of a colour from css/theme.css, for a canvas.
 * @param {string} name Such as "text" for `--text`.
 */
export function themeColour(name) {
  let colour = resolved.get(name);
  if (!colour) {
    // Only a property that uses the variable resolves its light-dark().
    const probe = document.body.appendChild(el("span"));
    probe.style.color = `var(--${name})`;
    colour = getComputedStyle(probe).color;
    probe.remove();
    resolved.set(name, colour);
  }
  return colour;
}

systemDark.addEventListener("change", apply);
apply();
