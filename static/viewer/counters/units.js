// Counters' units as people read them.

import { formatQuantity } from "../../shared/format.js";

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
  return `${formatQuantity(value)} ${readableUnit(unit)}`.trim();
}
