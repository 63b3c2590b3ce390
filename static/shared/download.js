// Saves a file to the reader's computer.

import { el } from "./dom.js";

/**
 * @param {URL | string} url
 * @param {string} [name] By default, the server names the file.
 */
export function download(url, name = "") {
  el("a", { href: String(url), download: name }).click();
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function downloadBlob(blob, name) {
  const url = URL.createObjectURL(blob);
  download(url, name);
  URL.revokeObjectURL(url);
}
