// Places a figure between the least and the most of a chart, and colours it.

/** @import { Fields } from "./feature.js" */

/** From violet through green to yellow, with evenly rising lightness. */
const RAMP = { lightness: [0.42, 0.9], hue: [295, 100], chroma: 0.14 };
const SHADE_COUNT = 64;
/** Lighter shades take dark text. */
const LIGHT_SHARE = 0.3;

export const SHADES = Array.from({ length: SHADE_COUNT }, (_, shade) => {
  /** @param {number[]} ends */
  const between = ([low, high]) => low + ((high - low) * shade) / (SHADE_COUNT - 1);
  return `oklch(${between(RAMP.lightness)} ${RAMP.chroma} ${between(RAMP.hue)})`;
});

export class Scale {
  /** @type {(value: number) => number} */
  #stretch;

  /**
   * @param {(number | null)[]} values
   * @param {Fields["matrixScale"]} kind
   */
  constructor(values, kind) {
    const known = values.filter((value) => value !== null);
    this.isEmpty = known.length === 0;
    this.least = known.reduce((a, b) => Math.min(a, b), Infinity);
    this.most = known.reduce((a, b) => Math.max(a, b), -Infinity);
    this.#stretch = kind === "log" ? (value) => Math.log1p(Math.max(0, value)) : (value) => value;
  }

  /**
   * From 0 to 1, and the middle if all values are the same.
   * @param {number} value
   */
  share(value) {
    const [low, high] = [this.#stretch(this.least), this.#stretch(this.most)];
    return high > low ? (this.#stretch(value) - low) / (high - low) : 1 / 2;
  }

  /** @param {number} value */
  colour(value) {
    return SHADES[Math.round(this.share(value) * (SHADE_COUNT - 1))];
  }

  /** @param {number} value */
  textColour(value) {
    return this.share(value) > LIGHT_SHARE ? "black" : "white";
  }
}
