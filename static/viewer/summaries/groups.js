// The groups of the summaries' replies, each a region, a category or all the rest, as they look.

/** @import { Params } from "../../shared/api.js" */
/** @import { Trace } from "../trace.js" */

/**
 * @typedef {{region: number | null, name: string | null}} Group With no name, all the rest.
 * @typedef {{label: string, colour: string}} Look
 */

/** @type {Look} */
const REST = { label: "All others", colour: "#aab1bc" };
/** Each is among those that the ingest gives to the category's regions. */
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
const SPARE_COLOURS = [
  "#3f6fd8",
  "#b9d94f",
  "#22b5a8",
  "#f08fb8",
  "#8fd0f5",
  "#2f7d52",
  "#7a55b8",
  "#97e0ae",
  "#8a7a1e",
  "#cdb8f5",
];

/**
 * @param {Trace} trace
 * @returns {(group: Group) => Look}
 */
export function groupLooks({ regions }) {
  const colours = new Map(CATEGORY_COLOURS);
  for (const { category } of regions) {
    if (!colours.has(category)) {
      const spare = (colours.size - CATEGORY_COLOURS.size) % SPARE_COLOURS.length;
      colours.set(category, SPARE_COLOURS[spare]);
    }
  }
  return ({ region, name }) => {
    if (region !== null) {
      return regions[region];
    }
    return name === null ? REST : { label: name, colour: colours.get(name) ?? REST.colour };
  };
}

/**
 * The parameters that keep a search for states to a group.
 * @param {Group} group
 * @returns {Params}
 */
export function groupFilter({ region, name }) {
  return region === null ? { category: name } : { region: name };
}
