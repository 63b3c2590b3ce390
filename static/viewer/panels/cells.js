// Pieces that several panels show.

/** @import { Region } from "../../shared/replies.js" */
import { clipped, swatch } from "../../shared/controls.js";
import { span } from "../../shared/dom.js";
import { formatPercent } from "../../shared/format.js";

/** @param {Region} region */
export function regionName({ name, colour }) {
  return span("named", swatch(colour), clipped(name));
}

/**
 * A percentage, and a bar of that length.
 * @param {number} fraction
 * @param {string} colour
 */
export function shareBar(fraction, colour) {
  const bar = span("share-bar");
  bar.style.width = `${100 * fraction}%`;
  bar.style.background = colour;
  return span("share", span("share-figure", formatPercent(fraction)), span("share-track", bar));
}
