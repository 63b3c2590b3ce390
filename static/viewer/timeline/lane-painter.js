// Paints lanes. Each becomes one line of pixels, which is then stretched to the lane's height:
// that costs far less than a rectangle for each run, and no edge is ever blurred.

/** @import { Surface } from "../canvas/surface.js" */
/** @import { TimeWindow } from "../time-window.js" */
/** @import { Palette } from "./palette.js" */
/** @import { Lane } from "./row-data.js" */
import { el } from "../../shared/dom.js";
import { clamp, firstIndex } from "../../shared/numbers.js";
import { snap } from "../canvas/surface.js";
import { TimeScale } from "../time-window.js";

/**
 * A lane in its place.
 * @typedef {{layers: Lane[], y: number, height: number}} Bar The layers go from back to front.
 */

const EMPTY = 0;
/** Two calls of one region in a row get a gap between them, if the first has this many pixels. */
const NARROWEST_WITH_GAP = 4;

/**
 * @param {Lane} lane
 * @param {TimeWindow} window
 */
export function runsWithin({ runs }, window) {
  return runs.slice(
    firstIndex(runs, ({ end }) => end >= window.from),
    firstIndex(runs, ({ start }) => start >= window.to),
  );
}

/**
 * @param {Uint32Array} line
 * @param {Lane} lane
 * @param {TimeScale} scale In the line's pixels.
 * @param {Uint32Array} pixels
 */
function rasterize(line, lane, scale, pixels) {
  /** @param {number} time */
  const column = (time) => clamp(Math.round(scale.x(time)), 0, line.length);
  const runs = runsWithin(lane, scale.window);
  const tiny = [];
  line.fill(EMPTY, column(lane.window.from), column(lane.window.to));
  for (let index = 0; index < runs.length; index++) {
    const { start, end, region, state } = runs[index];
    const left = column(start);
    const right = column(end);
    const next = runs[index + 1];
    const repeats = next?.region === region && column(next.start) === right;
    line.fill(
      pixels[region],
      left,
      repeats && right - left >= NARROWEST_WITH_GAP ? right - 1 : right,
    );
    if (left === right && state?.start === start && state.end === end) {
      tiny.push(runs[index]);
    }
  }
  // Where states come one by one, even the shortest gets a pixel.
  for (const { start, region } of tiny) {
    line[Math.floor(scale.x(start))] = pixels[region];
  }
}

export class LanePainter {
  #lines = /** @type {CanvasRenderingContext2D} */ (el("canvas").getContext("2d"));
  #image = new ImageData(1, 1);
  #surface;

  /** @param {Surface} surface */
  constructor(surface) {
    this.#surface = surface;
  }

  /**
   * @param {Bar[]} bars
   * @param {TimeWindow} window
   * @param {Palette} palette
   */
  paint(bars, window, palette) {
    const { context, columns } = this.#surface;
    const pixels = this.#emptyLines(columns, bars.length);
    const scale = new TimeScale(window, columns);
    bars.forEach(({ layers }, index) => {
      const line = pixels.subarray(index * columns, (index + 1) * columns);
      for (const lane of layers) {
        rasterize(line, lane, scale, palette.pixels);
      }
    });
    this.#lines.putImageData(this.#image, 0, 0);
    const width = columns / devicePixelRatio;
    bars.forEach(({ y, height }, index) => {
      const top = snap(y);
      context.drawImage(
        this.#lines.canvas,
        0,
        index,
        columns,
        1,
        0,
        top,
        width,
        snap(y + height) - top,
      );
    });
  }

  /**
   * @param {number} columns
   * @param {number} count
   */
  #emptyLines(columns, count) {
    if (this.#image.width !== columns || this.#image.height < count) {
      this.#image = new ImageData(columns, Math.max(1, count));
      this.#lines.canvas.width = columns;
      this.#lines.canvas.height = this.#image.height;
    }
    return new Uint32Array(this.#image.data.buffer).fill(EMPTY);
  }
}
