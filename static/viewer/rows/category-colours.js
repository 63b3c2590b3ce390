// The colours that stand for whole categories, unless the view chooses others.

/** @import { Region } from "../../shared/replies.js" */

/** Each is the first colour that the ingest gives to the category's regions, or near it. */
const CATEGORY_COLOURS = new Map([
  ["Application", "#4fbf73"],
  ["MPI", "#e8453c"],
  ["OpenMP", "#f5a03a"],
  ["Threads", "#c277d6"],
  ["GPU API", "#9a86e8"],
  ["GPU", "#2aabe2"],
  ["I/O", "#e8cb3c"],
  ["Memory", "#b98c5e"],
  ["Tracing", "#7d8591"],
]);
/** For the categories that a trace made up. */
const SPARE_COLOURS = ["#3f6fd8", "#b9d94f", "#22b5a8", "#f08fb8", "#8fd0f5", "#2f7d52", "#7a55b8"];

/**
 * @param {Region[]} regions
 * @returns {Map<string, string>} For each category that they have.
 */
export function categoryColours(regions) {
  let spares = 0;
  const nextSpare = () => SPARE_COLOURS[spares++ % SPARE_COLOURS.length];
  const names = [...new Set(regions.map(({ category }) => category))];
  return new Map(names.map((name) => [name, CATEGORY_COLOURS.get(name) ?? nextSpare()]));
}
