// Counters in the profile: the choice of them, and their columns.

/** @import { Counter, ProfileMetric, RegionTotals } from "../../shared/replies.js" */
/** @import { Column } from "../../shared/table.js" */
/** @import { Trace } from "../trace.js" */
/** @import { Viewer } from "../viewer.js" */
import { button } from "../../shared/controls.js";
import { span } from "../../shared/dom.js";
import { formatQuantity } from "../../shared/format.js";
import { icon } from "../../shared/icons.js";
import { popover } from "../../shared/overlays.js";
import { Metric, quoted } from "../counters/metric.js";
import { counterOffers, derivedOffers, offerList } from "../counters/offers.js";
import { readableUnit } from "../counters/units.js";

const SCOPES = /** @type {const} */ (["inclusive", "exclusive"]);

/**
 * A gauge has no increments that regions could share.
 * @param {Counter} counter
 */
function addsUp({ mode }) {
  return !mode.startsWith("absolute");
}

/**
 * What the profile can have columns of.
 * @param {Trace} trace
 */
export function columnOffers(trace) {
  /** @param {Metric} metric */
  const isOfTotals = ({ counters }) => counters.length > 0 && counters.every(addsUp);
  return [
    { heading: "Derived", offers: derivedOffers(trace, isOfTotals) },
    { heading: "Counters", offers: counterOffers(trace, addsUp) },
  ];
}

/** @param {readonly string[]} names */
export function countersParam(names) {
  return names.map(quoted).join(",") || null;
}

/**
 * @param {Viewer} viewer
 * @returns {HTMLElement[]} A button and the box that it opens, if the trace has such counters.
 */
export function columnPicker({ trace, store }) {
  const groups = columnOffers(trace);
  if (groups.every(({ offers }) => offers.length === 0)) {
    return [];
  }
  const list = offerList(trace, groups, {
    has: ({ name }) => store.view.columns.includes(name),
    set({ name }, isTicked) {
      const others = store.view.columns.filter((other) => other !== name);
      store.update({ columns: isTicked ? [...others, name] : others });
    },
  });
  const opener = button("Counter columns", null, { icon: "chart", tone: "quiet" });
  const box = popover(opener, ...list.elements);
  box.addEventListener("beforetoggle", list.refresh);
  return [opener, box];
}

/**
 * @param {Trace} trace
 * @param {ProfileMetric} metric
 * @returns {Column<{counts?: RegionTotals}>[]}
 */
export function metricColumns(trace, { name, expr, unit, interpolated, suspect }) {
  const advice = new Metric(trace, expr).suspects.map((one) => `${one.name}: ${one.advice}`);
  const hint = [
    readableUnit(unit),
    interpolated && "≈: samples miss some enters or leaves, so counts were shared out by time.",
    ...advice,
  ];
  return SCOPES.map((scope) => ({
    title: `${name} ${scope}`,
    key: `${scope}:${name}`,
    heading: [
      span(suspect ? "overline suspect" : "overline", suspect && icon("warning"), name),
      `${interpolated ? " ≈" : ""} ${scope}`,
    ],
    hint: hint.filter(Boolean).join("\n"),
    kind: "number",
    sortBy: ({ counts }) => counts?.[`${scope}:${name}`] ?? null,
    cell({ counts }) {
      const value = counts?.[`${scope}:${name}`] ?? null;
      return value === null ? span("soft", "–") : formatQuantity(value);
    },
  }));
}
