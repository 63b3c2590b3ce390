// Copying text, also over plain HTTP, where browsers withhold navigator.clipboard.

import { el } from "./dom.js";
import { showDialog, toast } from "./overlays.js";

/** @param {string} text */
export function shellQuote(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/**
 * Call it from a click or a key press.
 * @param {string} text
 * @param {string} confirmation
 */
export function copyText(text, confirmation) {
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  if (copied) {
    toast(confirmation);
    return;
  }
  const field = el("input", { readonly: "", value: text, "aria-label": "Text to copy" });
  showDialog("Copy this", [field]);
  field.select();
}
