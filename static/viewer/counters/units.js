// Counters' units as people read them.

import { formatQuantity } from "../../shared/format.js";

/** These take a prefix, as in "GHz". */
const SYMBOL = /^(Hz|B|W|J|V|A|FLOP)(\/s)?$/;

/**
 * A plain count has the unit "#" or "1", which says nothing.
 * @param {string} unit
 */
export function readableUnit(unit) {
  return unit.replace(/^[#1]$/, "").replace(/^[#1]\/s$/, "per second");
}

/**
 * @param {number} value
 * @param {string} unit
 */
export function withUnit(value, unit) {
  const quantity = formatQuantity(value);
  const gap = quantity.includes(" ") && SYMBOL.test(unit) ? "" : " ";
  return `${quantity}${gap}${readableUnit(unit)}`.trim();
}
