// A histogram of durations, whose bars are buttons. Both axes are logarithmic, so that one slow
// call shows beside a million usual ones.

import { div, el, fill, span } from "../../shared/dom.js";
import { formatDuration, plural } from "../../shared/format.js";
import { sampleEvenly } from "../../shared/numbers.js";

const MOST_LABELS = 4;
/** @type {Record<string, number>} */
const KEY_DIRECTIONS = { ArrowLeft: -1, ArrowRight: 1 };

/** @typedef {{from_ns: number, to_ns: number, states: number}} Bin */

/** @param {Bin} bin */
function describe({ from_ns, to_ns, states }) {
  return `${formatDuration(from_ns)} to ${formatDuration(to_ns)}: ${plural(states, "state")}`;
}

/**
 * @param {Bin[]} bins
 * @param {Bin} bin
 */
function label(bins, bin) {
  const element = span("tick", formatDuration(bin.from_ns));
  element.style.left = `${(100 * bins.indexOf(bin)) / bins.length}%`;
  return element;
}

export class Histogram {
  /** @type {Map<Bin, HTMLElement>} Of the bins that have states. */
  #buttons = new Map();
  #bars = el("div", { class: "search-bars", role: "toolbar", "aria-label": "Durations" });
  #axis = div("search-axis soft");
  element = div("search-histogram", this.#bars, this.#axis);
  #onPick;

  /** @param {(bin: Bin) => void} onPick */
  constructor(onPick) {
    this.#onPick = onPick;
    this.#bars.addEventListener("keydown", ({ key, target }) => {
      const buttons = [...this.#buttons.values()];
      const index = buttons.indexOf(/** @type {HTMLElement} */ (target));
      buttons[index + KEY_DIRECTIONS[key]]?.focus();
    });
    // One bar at a time is a stop of the Tab key.
    this.#bars.addEventListener("focusin", ({ target }) => {
      for (const button of this.#buttons.values()) {
        button.tabIndex = button === target ? 0 : -1;
      }
    });
  }

  /** @param {Bin[]} bins */
  show(bins) {
    const most = Math.max(...bins.map(({ states }) => states));
    const filled = bins.filter(({ states }) => states > 0);
    this.#buttons = new Map(filled.map((bin, index) => [bin, this.#bar(bin, most, index === 0)]));
    fill(this.#bars, ...bins.map((bin) => this.#buttons.get(bin) ?? span("")));
    fill(this.#axis, ...sampleEvenly(bins, MOST_LABELS).map((bin) => label(bins, bin)));
  }

  /**
   * Fades the bars outside a range of durations.
   * @param {number | null} least
   * @param {number | null} most
   */
  markRange(least, most) {
    for (const [{ from_ns, to_ns }, button] of this.#buttons) {
      button.classList.toggle("outside", to_ns <= (least ?? 0) || from_ns > (most ?? Infinity));
      button.ariaPressed = String(from_ns === least && to_ns - 1 === most);
    }
  }

  /**
   * @param {Bin} bin
   * @param {number} most
   * @param {boolean} isTabStop
   */
  #bar(bin, most, isTabStop) {
    const bar = span("");
    bar.style.height = `${(100 * Math.log1p(bin.states)) / Math.log1p(most)}%`;
    const text = describe(bin);
    const button = el("button", { type: "button", title: text, "aria-label": text }, bar);
    button.tabIndex = isTabStop ? 0 : -1;
    button.addEventListener("click", () => this.#onPick(bin));
    return button;
  }
}
