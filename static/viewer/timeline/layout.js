// Where each row is, and where its lanes are.

/** @import { Activity, StateDetails, TraceLocation } from "../../shared/replies.js" */
/** @import { GroupKind } from "../rows/arrangement.js" */
import { firstIndex } from "../../shared/numbers.js";

/** Below the pinned rows. */
export const PINNED_GAP = 3;

/**
 * @typedef {{kind: GroupKind, location: TraceLocation, y: number, height: number}} HeadingRow
 *   Its location is the first below it.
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
 * @property {number | null} time What it is sorted by.
 * @property {boolean} isNested Whether a heading names its process.
 *
 * @typedef {object} GroupRow A collapsed host or process.
 * @property {"group"} kind
 * @property {GroupKind} group
 * @property {TraceLocation} location Its first.
 * @property {TraceLocation[]} members
 * @property {LocationRow[]} lanes Thin rows within it, for an even sample of its members.
 * @property {number | null} time
 * @property {number} y
 * @property {number} height
 *
 * @typedef {HeadingRow | LocationRow | GroupRow} Row
 */

/**
 * @param {Row} row
 * @returns {LocationRow[]} Those that it is, or holds.
 */
export function locationRowsOf(row) {
  if (row.kind === "group") {
    return row.lanes;
  }
  return row.kind === "location" ? [row] : [];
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
 * The lane of a state or an activity.
 * @param {LocationRow} row
 * @param {StateDetails | Activity} subject
 */
export function laneOf(row, subject) {
  return "lane" in subject && row.strip.lanes > 0
    ? { y: stripTop(row, subject.lane), height: row.strip.laneHeight }
    : { y: laneTop(row, "depth" in subject ? subject.depth : 0), height: row.laneHeight };
}

/**
 * @param {LocationRow} row
 * @param {number} y
 * @returns {number | null} Null in a row that shows no call stack.
 */
export function depthAt(row, y) {
  return row.depths > 0 ? Math.min(Math.floor((y - row.y) / row.laneHeight), row.depths - 1) : null;
}

/** @param {Row[]} rows */
function bottomOf(rows) {
  const last = rows.at(-1);
  return last ? last.y + last.height : 0;
}

export class Layout {
  /** @type {Map<number, LocationRow>} */
  #byLocation = new Map();
  #standIns;
  #pinnedTops;

  /**
   * @param {Row[]} rows From the top down.
   * @param {object} options
   * @param {number} options.pinned How many of the first rows stay in sight.
   * @param {Map<number, LocationRow>} options.standIns The row nearest to a location that has none.
   * @param {boolean} options.isFitted
   */
  constructor(rows, { pinned, standIns, isFitted }) {
    this.pinnedRows = rows.slice(0, pinned).flatMap(locationRowsOf);
    /** Those that scroll. */
    this.rows = rows.slice(pinned);
    this.locationRows = this.rows.flatMap(locationRowsOf);
    this.isFitted = isFitted;
    this.height = bottomOf(rows);
    /** How much of the top the pinned rows cover. */
    this.pinnedHeight = pinned > 0 ? bottomOf(this.pinnedRows) + PINNED_GAP : 0;
    this.#standIns = standIns;
    this.#pinnedTops = new Map(this.pinnedRows.map((row) => [row, row.y]));
    for (const row of [...this.pinnedRows, ...this.locationRows]) {
      this.#byLocation.set(row.location.id, row);
    }
  }

  /** @param {number} scrollTop The pinned rows move there. */
  holdPinnedAt(scrollTop) {
    for (const [row, top] of this.#pinnedTops) {
      row.y = scrollTop + top;
    }
  }

  /** @param {Row} row */
  isPinned(row) {
    return row.kind === "location" && this.#pinnedTops.has(row);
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
    return this.rowOf(location) ?? this.#standIns.get(location);
  }

  /**
   * @param {number} top
   * @param {number} bottom
   */
  between(top, bottom) {
    return this.rows.slice(this.#indexAt(top), this.#indexAt(bottom) + 1);
  }

  /**
   * The pinned rows, and those from `top` to `bottom` and on to the next multiples of `block` rows.
   * @param {number} top
   * @param {number} bottom
   * @param {number} block
   */
  locationsAround(top, bottom, block) {
    const rows = this.locationRows;
    const first = firstIndex(rows, ({ y, height }) => y + height > top);
    const end = firstIndex(rows, ({ y }) => y >= bottom);
    const around = rows.slice(Math.floor(first / block) * block, Math.ceil(end / block) * block);
    return [...this.pinnedRows, ...around];
  }

  /** @param {number} y */
  #indexAt(y) {
    return firstIndex(this.rows, (row) => row.y + row.height > y);
  }
}
