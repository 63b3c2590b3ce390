// Which senders and receivers the matrix shows, and how many of them share a cell.

/** @import { Trace } from "../trace.js" */
/** @import { Fields, MatrixZoom } from "./feature.js" */
import { clamp, powerOfTwoAtLeast } from "../../shared/numbers.js";

const SMALLEST_ZOOM = 2;

/**
 * A row and column of the unblocked matrix.
 * @typedef {object} Line
 * @property {string} name
 * @property {string} tick Short enough for an axis.
 * @property {number} first Its locations.
 * @property {number} last
 *
 * @typedef {{row: number, column: number}} Place Of a cell on the screen.
 */

/**
 * By process index: the number that ends each name, such as a rank, if no two are the same.
 * @param {Trace} trace
 */
function processNumbers({ locations }) {
  const names = new Map(locations.map(({ process_index, process }) => [process_index, process]));
  const numbers = [...names.values()].map((name) => /\d+$/.exec(name)?.[0] ?? "");
  const areDistinct = new Set(numbers).size === names.size && !numbers.includes("");
  return areDistinct ? numbers : [...names.keys()].map(String);
}

/**
 * @param {Trace} trace
 * @param {Fields["matrixBy"]} by
 * @returns {Line[]}
 */
export function linesOf(trace, by) {
  /** @type {Line[]} */
  const processes = [];
  const numbers = processNumbers(trace);
  const locations = trace.locations.map(({ id, process, process_index }) => {
    const number = numbers[process_index];
    const name = process || trace.locationName(id);
    processes[process_index] ??= { name, tick: number, first: id, last: id };
    processes[process_index].last = id;
    const tick = `${number}:${id - processes[process_index].first}`;
    return { name: trace.locationName(id), tick, first: id, last: id };
  });
  return by === "process" ? processes : locations;
}

export class MatrixFrame {
  /**
   * @param {Line[]} lines
   * @param {MatrixZoom | null} zoom
   * @param {number} mostCells Along one side.
   */
  constructor(lines, zoom, mostCells) {
    const wanted = Math.min(zoom?.size ?? Infinity, lines.length);
    this.lines = lines;
    this.block = powerOfTwoAtLeast(wanted / mostCells);
    this.cells = Math.ceil(wanted / this.block);
    const spare = Math.ceil(lines.length / this.block) - this.cells;
    /** @param {number} line */
    const aligned = (line) => clamp(Math.round(line / this.block), 0, spare) * this.block;
    this.top = aligned(zoom?.sender ?? 0);
    this.left = aligned(zoom?.receiver ?? 0);
    this.size = this.cells * this.block;
  }

  get isWhole() {
    return this.size >= this.lines.length;
  }

  /** The parameters that keep a query within the frame. */
  get ends() {
    /** @param {number} first */
    const range = (first) =>
      this.isWhole ? null : `${this.lines[first].first}-${this.#lastOf(first, this.size).last}`;
    return { senders: range(this.top), receivers: range(this.left) };
  }

  /** @param {Place} place */
  endsAt({ row, column }) {
    return { sender: this.top + row * this.block, receiver: this.left + column * this.block };
  }

  /** @param {number} first Of a block. */
  nameOf(first) {
    const [line, last] = [this.lines[first], this.#lastOf(first, this.block)];
    return line === last ? line.name : `${line.name} to ${last.name}`;
  }

  /**
   * @param {number} factor Above 1 to see more.
   * @param {Place} pivot The cell that stays where it is.
   * @returns {MatrixZoom | null}
   */
  zoomed(factor, pivot) {
    const size = Math.max(SMALLEST_ZOOM, Math.ceil(this.size * factor));
    /** @type {(first: number, cell: number) => number} */
    const moved = (first, cell) =>
      Math.max(0, Math.round(first + (cell / Math.max(1, this.cells - 1)) * (this.size - size)));
    const corner = { sender: moved(this.top, pivot.row), receiver: moved(this.left, pivot.column) };
    return size < this.lines.length ? { ...corner, size } : null;
  }

  /**
   * The smallest square that holds two cells.
   * @param {Place} one
   * @param {Place} other
   * @returns {MatrixZoom}
   */
  spanning(one, other) {
    const corner = {
      row: Math.min(one.row, other.row),
      column: Math.min(one.column, other.column),
    };
    const reach = Math.max(Math.abs(one.row - other.row), Math.abs(one.column - other.column));
    return { ...this.endsAt(corner), size: Math.max(SMALLEST_ZOOM, (reach + 1) * this.block) };
  }

  /**
   * @param {Place} step In cells.
   * @returns {MatrixZoom}
   */
  panned(step) {
    const { sender, receiver } = this.endsAt(step);
    return { sender: Math.max(0, sender), receiver: Math.max(0, receiver), size: this.size };
  }

  /** @type {(first: number, count: number) => Line} */
  #lastOf = (first, count) => this.lines[Math.min(first + count, this.lines.length) - 1];
}
