// Where each row is: locations under their host and process, or all of them squeezed into sight.

/** @import { TraceLocation } from "../../shared/replies.js" */
/** @import { Trace } from "../trace.js" */
import { clamp, firstIndex, sampleEvenly } from "../../shared/numbers.js";

const HEADING_HEIGHT = 19;
const LOWEST_ROW = 13;
const USUAL_ROW = 18;
const HIGHEST_LANE = 26;
const HIGHEST_ROW = 30;
const LOWEST_FITTED_ROW = 2;
const STACK_PADDING = 5;
const FEW_SCREENS = 2;
const THIN_STRIP_LANE = 7;
const MOST_THIN_LANES = 3;
const CAPTIONED_STRIP_LANE = 15;
const NO_STRIP = { lanes: 0, laneHeight: 0, height: 0 };

/**
 * @typedef {{kind: "host" | "process", title: string, y: number, height: number}} HeadingRow
 *
 * @typedef {{lanes: number, laneHeight: number, height: number}} Strip The room for activities.
 *
 * @typedef {object} LocationRow
 * @property {"location"} kind
 * @property {TraceLocation} location
 * @property {number} depths How many lanes its call stack takes; 0 if that is not shown.
 * @property {number} laneHeight 0 if it has activities and no states.
 * @property {Strip} strip Below the states.
 * @property {number} y
 * @property {number} height
 *
 * @typedef {HeadingRow | LocationRow} Row
 */

/**
 * The locations that get a row, with those of one host together.
 * @param {Trace} trace
 */
export function orderLocations(trace) {
  /** @type {Map<string, TraceLocation[]>} */
  const hosts = new Map();
  for (const location of trace.locations) {
    if (location.kind !== "metric" || location.states > 0 || location.activity_lanes > 0) {
      const group = hosts.get(location.host) ?? [];
      group.push(location);
      hosts.set(location.host, group);
    }
  }
  return [...hosts.values()].flat();
}

/**
 * The top of the lane that shows a depth.
 * @param {LocationRow} row
 * @param {number} depth
 */
export function laneTop(row, depth) {
  return row.y + (row.depths > 0 ? depth * row.laneHeight : 0);
}

/**
 * The top of a lane of activities. Those that the strip has no room for share its last.
 * @param {LocationRow} row
 * @param {number} lane
 */
export function stripTop({ y, depths, laneHeight, strip }, lane) {
  return y + Math.max(1, depths) * laneHeight + Math.min(lane, strip.lanes - 1) * strip.laneHeight;
}

/**
 * @param {LocationRow} row
 * @param {number} y
 * @returns {number | null} Null in a row that shows no call stack.
 */
export function depthAt(row, y) {
  return row.depths > 0 ? Math.min(Math.floor((y - row.y) / row.laneHeight), row.depths - 1) : null;
}

export class Layout {
  /** @type {Map<number, LocationRow>} */
  #byLocation = new Map();
  #standIns;

  /**
   * @param {Row[]} rows From the top down.
   * @param {Map<number, LocationRow> | null} standIns If fitted: the row nearest to each location.
   */
  constructor(rows, standIns) {
    this.rows = rows;
    this.isFitted = standIns !== null;
    this.#standIns = standIns;
    this.locationRows = rows.filter((row) => row.kind === "location");
    const last = rows.at(-1);
    this.height = last ? last.y + last.height : 0;
    for (const row of this.locationRows) {
      this.#byLocation.set(row.location.id, row);
    }
  }

  /**
   * @param {number} location
   * @returns {LocationRow | undefined} None for a location that a sample leaves out.
   */
  rowOf(location) {
    return this.#byLocation.get(location);
  }

  /** @param {number} location */
  rowNear(location) {
    return this.rowOf(location) ?? this.#standIns?.get(location);
  }

  /**
   * @param {number} top
   * @param {number} bottom
   */
  between(top, bottom) {
    return this.rows.slice(this.#indexAt(top), this.#indexAt(bottom) + 1);
  }

  /**
   * The location rows from `top` to `bottom`, and on to the next multiples of `block` rows.
   * @param {number} top
   * @param {number} bottom
   * @param {number} block
   */
  locationsAround(top, bottom, block) {
    const rows = this.locationRows;
    const first = firstIndex(rows, ({ y, height }) => y + height > top);
    const end = firstIndex(rows, ({ y }) => y >= bottom);
    return rows.slice(Math.floor(first / block) * block, Math.ceil(end / block) * block);
  }

  /** @param {number} y */
  #indexAt(y) {
    return firstIndex(this.rows, (row) => row.y + row.height > y);
  }
}

/**
 * The headings that stand between a location and the one before it.
 * @param {Trace} trace
 * @param {TraceLocation} location
 * @param {TraceLocation | undefined} before
 */
function headingsAbove(trace, location, before) {
  /** @type {Pick<HeadingRow, "kind" | "title">[]} */
  const headings = [];
  if (location.host !== (before?.host ?? "")) {
    headings.push({ kind: "host", title: location.host || "Unknown host" });
  }
  if (location.process_index !== before?.process_index && !trace.isWholeProcess(location)) {
    headings.push({ kind: "process", title: location.process });
  }
  return headings;
}

/**
 * @param {TraceLocation} location
 * @param {boolean} isOpen
 * @returns {Strip}
 */
function stripOf({ activity_lanes, states }, isOpen) {
  const lanes = isOpen ? activity_lanes : Math.min(activity_lanes, MOST_THIN_LANES);
  const laneHeight = isOpen || states === 0 ? CAPTIONED_STRIP_LANE : THIN_STRIP_LANE;
  return { lanes, laneHeight, height: lanes * laneHeight };
}

/**
 * Rows that scroll. They stretch or shrink a little if that brings all or most into sight.
 * @param {Trace} trace
 * @param {TraceLocation[]} locations
 * @param {{stacks: ReadonlySet<number>, activities: boolean}} shown
 * @param {number} room
 */
export function scrollingLayout(trace, locations, { stacks, activities }, room) {
  const headings = locations.map((location, i) => headingsAbove(trace, location, locations[i - 1]));
  const strips = locations.map((one) => (activities ? stripOf(one, stacks.has(one.id)) : NO_STRIP));
  const allStrips = strips.reduce((sum, { height }) => sum + height, 0);
  const spare = room - headings.flat().length * HEADING_HEIGHT - allStrips;
  const fitting = Math.floor(spare / locations.length);
  const allLanes = locations.reduce((sum, { max_depth }) => sum + Math.max(1, max_depth + 1), 0);
  const roomForLanes = spare - locations.length * STACK_PADDING;
  const stackLaneHeight = clamp(Math.floor(roomForLanes / allLanes), USUAL_ROW, HIGHEST_LANE);
  const nearlyFits = fitting * FEW_SCREENS >= LOWEST_ROW;
  const flatHeight = nearlyFits ? clamp(fitting, LOWEST_ROW, HIGHEST_ROW) : USUAL_ROW;
  /** @type {Row[]} */
  const rows = [];
  let y = 0;
  locations.forEach((location, index) => {
    for (const heading of headings[index]) {
      rows.push({ ...heading, y, height: HEADING_HEIGHT });
      y += HEADING_HEIGHT;
    }
    const depths = stacks.has(location.id) ? location.max_depth + 1 : 0;
    const strip = strips[index];
    const closedHeight = location.states === 0 && strip.lanes > 0 ? 0 : flatHeight;
    const laneHeight = depths > 0 ? stackLaneHeight : closedHeight;
    const padding = depths > 0 || strip.lanes > 0 ? STACK_PADDING : 0;
    const height = Math.max(1, depths) * laneHeight + strip.height + padding;
    rows.push({ kind: "location", location, depths, laneHeight, strip, y, height });
    y += height;
  });
  return new Layout(rows, null);
}

/**
 * All locations in sight or, where they are too many for that, an even sample of them.
 * @param {TraceLocation[]} locations
 * @param {number} room
 */
export function fittedLayout(locations, room) {
  const shown = sampleEvenly(locations, Math.max(1, Math.floor(room / LOWEST_FITTED_ROW)));
  const height = clamp(room / shown.length, LOWEST_FITTED_ROW, 2 * HIGHEST_ROW);
  const rows = shown.map((location, index) => {
    /** @type {LocationRow} */
    const row = {
      kind: "location",
      location,
      depths: 0,
      laneHeight: height,
      strip: NO_STRIP,
      y: index * height,
      height,
    };
    return row;
  });
  const rowAt = (/** @type {number} */ index) =>
    rows[Math.floor((index * rows.length) / locations.length)];
  return new Layout(rows, new Map(locations.map(({ id }, index) => [id, rowAt(index)])));
}
