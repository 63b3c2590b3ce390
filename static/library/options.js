// The options with which a trace is read: at its upload, again later, or after a failure.

/** @import { Params } from "../shared/api.js" */
import { div, el, span } from "../shared/dom.js";

/** @typedef {{element: HTMLElement, read: () => Params}} OptionsForm */

const TIME_UNITS = { s: "Seconds", ms: "Milliseconds", us: "Microseconds", ns: "Nanoseconds" };

function timeUnitSelect() {
  const units = Object.entries(TIME_UNITS).map(([value, name]) => el("option", { value }, name));
  return el("select", {}, el("option", { value: "" }, "Not given"), ...units);
}

/** `asked` tells from a failure's cause that the option would help. */
const OPTIONS = [
  {
    name: "anchor",
    label: "Anchor",
    hint: "Which trace to read, if the upload holds several",
    asked: /anchor=|anchor option|no trace named/,
    control: () => el("input", { placeholder: "run-2/traces.otf2" }),
  },
  {
    name: "time_unit",
    label: "Time unit",
    hint: "For a format that states none",
    asked: /time_unit=/,
    control: timeUnitSelect,
  },
  {
    name: "tick_rate",
    label: "Tick rate",
    hint: "Ticks in a second, for times that are in ticks",
    asked: /tick_rate=/,
    control: () => el("input", { placeholder: "2.4e9" }),
  },
];

/** @param {string | null} cause */
export function optionsAskedBy(cause) {
  return OPTIONS.filter(({ asked }) => asked.test(cause ?? ""));
}

/**
 * @param {typeof OPTIONS} options
 * @returns {OptionsForm}
 */
export function optionFields(options) {
  const fields = options.map((option) => ({ ...option, input: option.control() }));
  const labels = fields.map(({ label, input, hint }) =>
    el("label", {}, span("", label), input, span("soft", hint)),
  );
  return {
    element: div("option-fields", ...labels),
    read: () =>
      Object.fromEntries(fields.map(({ name, input }) => [name, input.value.trim() || null])),
  };
}

/**
 * The choice of clocks, with the rarer options tucked away.
 * @param {boolean} isRecorded
 * @returns {OptionsForm}
 */
export function readingOptions(isRecorded) {
  const recorded = el("input", { type: "checkbox" });
  recorded.checked = isRecorded;
  const rare = optionFields(OPTIONS);
  const summary = el("summary", {}, "More options");
  // Options that are folded away still apply, which must not go unseen.
  rare.element.addEventListener("input", () => {
    const given = Object.values(rare.read()).filter(Boolean).length;
    summary.textContent = given > 0 ? `More options (${given} given)` : "More options";
  });
  return {
    element: div(
      "reading-options",
      el("label", {}, recorded, "Keep the clocks as recorded"),
      el("details", {}, summary, rare.element),
    ),
    read: () => ({ clocks: recorded.checked ? "recorded" : "corrected", ...rare.read() }),
  };
}
