// The geometry of one frame of the timeline: what is where on the canvas.

/** @import { Point } from "../../shared/dom.js" */
/** @import { Activity, StateDetails } from "../../shared/replies.js" */
/** @import { Surface } from "../canvas/surface.js" */
/** @import { View } from "../view.js" */
/** @import { Bar } from "./lane-painter.js" */
/** @import { Layout, LocationRow, Row } from "./layout.js" */
/** @import { Run } from "./row-data.js" */
/** @import { RowSource } from "./row-source.js" */
import { colouringTrack } from "../counters/choices.js";
import { depthAt, laneOf, laneTop, locationRowsOf, stripTop } from "./layout.js";

/** Lanes lower than this touch each other. */
const LOWEST_WITH_GAP = 6;
const POINTER_REACH = 1.5;

/**
 * What is under the pointer.
 * @typedef {object} Hit
 * @property {number} location
 * @property {number | null} depth
 * @property {number} time
 * @property {number} tolerance
 * @property {Run | undefined} run
 */

export class Scene {
  #source;

  /**
   * @param {View} view
   * @param {Layout} layout
   * @param {number} scrollTop
   * @param {Surface} surface
   * @param {RowSource} source
   */
  constructor(view, layout, scrollTop, surface, source) {
    this.view = view;
    this.layout = layout;
    this.scrollTop = scrollTop;
    this.height = surface.height;
    this.scale = surface.scale(view.window);
    layout.holdPinnedAt(scrollTop);
    const scrolled = layout.between(scrollTop + layout.pinnedHeight, scrollTop + surface.height);
    /** @type {Row[]} */
    this.rows = [...layout.pinnedRows, ...scrolled];
    this.locationRows = this.rows.flatMap(locationRowsOf);
    this.#source = source;
  }

  /**
   * Where a stretch of a row is on the canvas. What has scrolled under the pinned rows is cut off
   * or, if that is all of it, put above the canvas.
   * @param {Row} row
   * @param {number} top In the layout.
   * @param {number} height
   */
  #box(row, top, height) {
    const y = top - this.scrollTop;
    const edge = this.layout.pinnedHeight;
    if (edge === 0 || y >= edge || this.layout.isPinned(row)) {
      return { y, height };
    }
    return y + height > edge ? { y: edge, height: y + height - edge } : { y: y - edge, height };
  }

  /**
   * The same for a lane, less the gap above it.
   * @param {Row} row
   * @param {number} top
   * @param {number} height
   */
  #inset(row, top, height) {
    const gap = height < LOWEST_WITH_GAP ? 0 : 1;
    return this.#box(row, top + gap, height - gap);
  }

  /**
   * Where a whole row is.
   * @param {Row} row
   */
  rowBox(row) {
    return this.#box(row, row.y, row.height);
  }

  /**
   * Where the lane that shows a depth is on the canvas.
   * @param {LocationRow} row
   * @param {number} depth
   */
  laneBox(row, depth) {
    return this.#inset(row, laneTop(row, depth), row.laneHeight);
  }

  /**
   * Where a lane of activities is.
   * @param {LocationRow} row
   * @param {number} lane
   */
  stripBox(row, lane) {
    return this.#inset(row, stripTop(row, lane), row.strip.laneHeight);
  }

  /**
   * Where the lane of a state or an activity is, or null if its location has no row.
   * @param {StateDetails | Activity} subject
   */
  boxOf(subject) {
    const row = this.layout.rowOf(subject.location);
    if (!row) {
      return null;
    }
    const { y, height } = laneOf(row, subject);
    return this.#inset(row, y, height);
  }

  /** @returns {Bar[]} The lanes in sight, but for those that a track colours. */
  bars() {
    const bars = [];
    const firstDepth = colouringTrack(this.view.tracks) ? 1 : 0;
    for (const row of this.locationRows) {
      const known = this.#source.layers(row.location.id, this.view.window);
      for (let depth = firstDepth; depth < Math.max(1, row.depths); depth++) {
        const box = this.laneBox(row, depth);
        if (box.height > 0 && box.y + box.height > 0 && box.y < this.height) {
          const layers = known.map((data) =>
            row.depths > 0 ? data.lane(depth) : data.flatLane(this.view.shares),
          );
          bars.push({ ...box, layers });
        }
      }
    }
    return bars;
  }

  /**
   * The middle of the innermost call that a location is in at a time.
   * @param {number} location
   * @param {number} time
   */
  pointOf(location, time) {
    const row = this.layout.rowNear(location);
    if (!row) {
      return null;
    }
    const data = this.#source.latest(location);
    let depth = 0;
    while (depth + 1 < row.depths && data?.isInCall(depth + 1, time)) {
      depth++;
    }
    const { y, height } = this.laneBox(row, depth);
    return { x: this.scale.x(time), y: y + height / 2 };
  }

  /**
   * @param {Point} point
   * @returns {Hit | null}
   */
  hit({ x, y }) {
    const down = y + this.scrollTop;
    const row = this.locationRows.find((row) => row.y <= down && down < row.y + row.height);
    if (!row || (row.strip.lanes > 0 && down >= stripTop(row, 0))) {
      return null;
    }
    const location = row.location.id;
    const depth = depthAt(row, down);
    const time = this.scale.time(x);
    const tolerance = POINTER_REACH * this.scale.nsPerPixel;
    const run = this.#source.latest(location)?.runAt(depth, time, tolerance);
    return { location, depth, time, tolerance, run };
  }
}
