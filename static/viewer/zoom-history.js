// The way back and forward through the windows that were shown, a step for each thing the user did.

/** @import { View } from "./view.js" */

/** @typedef {Pick<View, "window" | "top">} Place */

const MOST_STEPS = 200;
/** A wheel has no press and release: a pause of this length ends its gesture. */
const WHEEL_PAUSE_MS = 500;

export class ZoomHistory {
  /** @type {Place[]} The nearest is last, in both. */
  #back = [];
  /** @type {Place[]} */
  #forward = [];
  #isWithinStep = false;
  #lastWheelMs = -Infinity;

  /** All that follows one press is one step, however long the key or the pointer is held. */
  constructor() {
    const first = { capture: true, passive: true };
    for (const type of ["pointerdown", "click", "hashchange"]) {
      addEventListener(type, () => this.endStep(), first);
    }
    addEventListener("keydown", (event) => event.repeat || this.endStep(), first);
    addEventListener("wheel", (event) => this.#noteWheel(event.timeStamp), first);
  }

  get canGoBack() {
    return this.#back.length > 0;
  }

  get canGoForward() {
    return this.#forward.length > 0;
  }

  endStep() {
    this.#isWithinStep = false;
    this.#lastWheelMs = -Infinity;
  }

  /** @param {Place} place What was shown until the window changed just now. */
  leave({ window, top }) {
    if (!this.#isWithinStep) {
      this.#isWithinStep = true;
      this.#back = [...this.#back, { window, top }].slice(-MOST_STEPS);
      this.#forward = [];
    }
  }

  /** @param {Place} present */
  back(present) {
    return this.#move(present, this.#back, this.#forward);
  }

  /** @param {Place} present */
  forward(present) {
    return this.#move(present, this.#forward, this.#back);
  }

  /**
   * @param {Place} present
   * @param {Place[]} ahead
   * @param {Place[]} behind
   * @returns {Place} The present place, if there is no other.
   */
  #move({ window, top }, ahead, behind) {
    const next = ahead.pop();
    if (next) {
      behind.push({ window, top });
      this.endStep();
    }
    return next ?? { window, top };
  }

  /** @param {number} nowMs */
  #noteWheel(nowMs) {
    if (nowMs - this.#lastWheelMs > WHEEL_PAUSE_MS) {
      this.endStep();
    }
    this.#lastWheelMs = nowMs;
  }
}
