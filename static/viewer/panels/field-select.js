// The list with which a panel offers a choice that links keep.

/** @import { View } from "../view.js" */
/** @import { Viewer } from "../viewer.js" */
import { el } from "../../shared/dom.js";

/**
 * A list that sets one field of the view. Its value is the caller's to render.
 * @param {Viewer} viewer
 * @param {keyof View} field
 * @param {string} label
 * @param {Record<string, string>} texts By value.
 */
export function fieldSelect({ store }, field, label, texts) {
  const options = Object.entries(texts).map(([value, text]) => el("option", { value }, text));
  const element = el("select", { "aria-label": label }, ...options);
  element.addEventListener("change", () => store.update({ [field]: element.value }));
  return element;
}
