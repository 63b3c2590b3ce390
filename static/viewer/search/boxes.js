// The boxes in which a search is typed. Each shows a field of the view, and sets it.

/** @import { Viewer } from "../viewer.js" */
import { el } from "../../shared/dom.js";
import { timeUnit } from "../../shared/format.js";

const MOST_SUGGESTIONS = 2000;
/** @type {Record<string, number>} */
const UNITS = { ns: 1, us: 1e3, µs: 1e3, μs: 1e3, ms: 1e6, s: 1e9, min: 60e9 };

/**
 * @param {string} text
 * @returns {number | null | undefined} Null for none, and undefined if it is no duration.
 */
function parseDuration(text) {
  if (text.trim() === "") {
    return null;
  }
  const [, figure, unit] = /^\s*([\d.]+(?:e-?\d+)?)\s*(\p{L}+)\s*$/u.exec(text.toLowerCase()) ?? [];
  const ns = Math.round(Number(figure) * UNITS[unit]);
  return Number.isSafeInteger(ns) ? ns : undefined;
}

/** @param {number} ns */
function exactDuration(ns) {
  const unit = timeUnit(ns);
  return `${ns / unit.ns} ${unit.name}`;
}

/**
 * @param {Viewer} viewer
 * @param {"findMin" | "findMax"} field
 * @param {string} label
 */
export function durationBox({ store }, field, label) {
  const input = el("input", { placeholder: "any", title: "With a unit, such as 50 us or 1.5 ms" });
  let shown = /** @type {number | null} */ (null);
  input.addEventListener("input", () => {
    const ns = parseDuration(input.value);
    input.ariaInvalid = String(ns === undefined);
    shown = ns ?? null;
    store.update({ [field]: shown });
  });
  return {
    element: el("label", { class: "search-duration" }, label, input),
    get isWrong() {
      return input.ariaInvalid === "true";
    },
    /** @param {number | null} ns */
    show(ns) {
      if (ns !== shown) {
        shown = ns;
        input.value = ns === null ? "" : exactDuration(ns);
        input.ariaInvalid = null;
      }
    },
  };
}

/** @param {Viewer} viewer */
export function patternBox({ store, trace }) {
  const names = trace.regions.slice(0, MOST_SUGGESTIONS).map(({ name, label }) => {
    return el("option", { value: `"${name}"` }, label !== name && label);
  });
  const input = el("input", {
    type: "search",
    list: "search-names",
    "aria-label": "Name or pattern",
    placeholder: "Name, or MPI_*",
    title: 'Part of a name, a pattern with * and ?, or a "whole name"',
  });
  input.addEventListener("input", () => store.update({ find: input.value || null }));
  return { input, suggestions: el("datalist", { id: "search-names" }, ...names) };
}
