// One row of a timeline reply, as lanes of runs. Dense and sparse rows look the same from here on.

/** @import { DenseRow, SparseRow, TimelineReply } from "../../shared/replies.js" */
/** @import { TimeWindow } from "../time-window.js" */
import { firstIndex } from "../../shared/numbers.js";

const NO_REGION = -1;

/**
 * A stretch in one colour.
 * @typedef {object} Run
 * @property {number} start
 * @property {number} end
 * @property {number} region
 * @property {RowState | null} state The state that it is, or is part of; null in a dense row.
 *
 * @typedef {{id: number, start: number, end: number, region: number, depth: number,
 *   unfinished: boolean}} RowState
 *
 * @typedef {object} Lane
 * @property {TimeWindow} window Nothing is known outside it.
 * @property {Run[]} runs In order of time, with no overlaps.
 */

/**
 * @param {SparseRow} row
 * @returns {RowState[]} In order of entry.
 */
function statesOf({ states }) {
  return states.id.map((id, index) => ({
    id,
    start: states.start_ns[index],
    end: states.start_ns[index] + states.duration_ns[index],
    region: states.region[index],
    depth: states.depth[index],
    unfinished: Boolean(states.unfinished[index]),
  }));
}

/**
 * @param {RowState} state
 * @returns {Run}
 */
function runOf(state, start = state.start, end = state.end) {
  return { start, end, region: state.region, state };
}

/**
 * Gives each moment to the open state that was entered last.
 * @param {RowState[]} states
 */
function innermostRuns(states) {
  /** @type {Run[]} */
  const runs = [];
  /** @type {RowState[]} */
  const open = [];
  let now = -Infinity;
  /** @param {number} time */
  const advanceTo = (time) => {
    for (let state = open.at(-1); state; state = open.at(-1)) {
      const end = Math.min(state.end, time);
      if (end > now || state.start === state.end) {
        runs.push(runOf(state, now, end));
        now = end;
      }
      if (state.end > time) {
        break;
      }
      open.pop();
    }
    now = time;
  };
  for (const state of states) {
    advanceTo(state.start);
    open.push(state);
  }
  advanceTo(Infinity);
  return runs;
}

export class RowData {
  /** @type {Map<number | null, Lane>} */
  #lanes = new Map();
  #dense;
  #states;
  #origin;
  #bucket;

  /**
   * @param {DenseRow | SparseRow} row
   * @param {TimelineReply} reply
   * @param {TimeWindow} window That was asked for.
   */
  constructor(row, reply, window) {
    this.window = window;
    this.#origin = reply.from_ns;
    this.#bucket = reply.bucket_ns;
    this.#dense = "states" in row ? null : row;
    this.#states = "states" in row ? statesOf(row) : [];
  }

  /** The first depth that a dense row's summary leaves out. */
  get depthLimit() {
    return this.#dense?.depths?.length ?? Infinity;
  }

  /** @param {number | null} depth Null for the innermost calls of all depths. */
  lane(depth) {
    let lane = this.#lanes.get(depth);
    if (!lane) {
      lane = { window: this.window, runs: this.#runs(depth) };
      this.#lanes.set(depth, lane);
    }
    return lane;
  }

  /**
   * The run at a time. One that is too short to point at wins if it is within `tolerance`.
   * @param {number | null} depth
   * @param {number} time
   * @param {number} tolerance
   */
  runAt(depth, time, tolerance) {
    const { runs } = this.lane(depth);
    const near = runs.slice(
      firstIndex(runs, ({ end }) => end >= time - tolerance),
      firstIndex(runs, ({ start }) => start > time + tolerance),
    );
    const tiny = near.find(({ state }) => state && state.end - state.start < tolerance);
    return tiny ?? near.find(({ start, end }) => start <= time && time < end) ?? near.at(0);
  }

  /**
   * The main regions of a dense row's bucket, with their percentages.
   * @param {number | null} depth
   * @param {number} time
   */
  mixAt(depth, time) {
    const index = Math.floor((time - this.#origin) / this.#bucket);
    const parts = this.#ranks(depth)
      .map(({ region, share }) => ({ region: region[index], percent: share[index] }))
      .filter(({ region }) => region > NO_REGION);
    return { start: this.#origin + index * this.#bucket, length: this.#bucket, parts };
  }

  /** @param {number | null} depth */
  #ranks(depth) {
    const row = this.#dense;
    if (!row || depth !== null) {
      return row?.depths?.slice(depth ?? 0, (depth ?? 0) + 1) ?? [];
    }
    return [
      row,
      { region: row.region2, share: row.share2 },
      { region: row.region3, share: row.share3 },
    ];
  }

  /** @param {number | null} depth */
  #runs(depth) {
    if (this.#dense) {
      return this.#bucketRuns(this.#ranks(depth).at(0)?.region ?? []);
    }
    return depth === null
      ? innermostRuns(this.#states)
      : this.#states.filter((state) => state.depth === depth).map((state) => runOf(state));
  }

  /** @param {number[]} regions One for each bucket. */
  #bucketRuns(regions) {
    /** @type {Run[]} */
    const runs = [];
    regions.forEach((region, index) => {
      const start = this.#origin + index * this.#bucket;
      const end = start + this.#bucket;
      if (region === NO_REGION) {
        return;
      }
      if (region === regions[index - 1]) {
        runs[runs.length - 1].end = end;
      } else {
        runs.push({ start, end, region, state: null });
      }
    });
    return runs;
  }
}
