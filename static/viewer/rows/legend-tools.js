// The buttons of a region or category in the legend: hide, solo, sort by, rename and recolour.

/** @import { IconName } from "../../shared/icons.js" */
/** @import { ShownCategory, ShownRegion } from "../trace.js" */
/** @import { Viewer } from "../viewer.js" */
/** @import { Styles } from "./styles.js" */
import { button, iconButton, softLine } from "../../shared/controls.js";
import { div, el } from "../../shared/dom.js";
import { showDialog } from "../../shared/overlays.js";
import { sortRows, toggled, withMembers } from "./choices.js";
import { LONGEST_LABEL, subjectOf } from "./styles.js";

/** @typedef {ShownRegion | ShownCategory} Shown */

/**
 * @param {ReadonlyMap<string, string>} settings
 * @param {string} subject
 * @param {string | null} value Null removes it.
 */
function withSetting(settings, subject, value) {
  const others = [...settings].filter(([other]) => other !== subject);
  return new Map(value === null ? others : [...others, [subject, value]]);
}

/**
 * Shows something again, whichever choice hid it.
 * @param {Viewer} viewer
 * @param {Shown} shown
 * @returns {Partial<Styles>}
 */
function unhidden({ store, trace }, shown) {
  const { hidden, solo } = store.view.styles;
  const parent = "category" in shown ? subjectOf("category", shown.category) : shown.subject;
  // Out of a hidden category, one region comes back by the hiding of all its others.
  const siblings =
    "category" in shown && hidden.has(parent)
      ? trace.regions
          .filter(({ category }) => category === shown.category)
          .map(({ subject }) => subject)
      : [];
  const needsSolo = solo.size > 0 && !solo.has(parent);
  if (needsSolo) {
    return {
      hidden: withMembers(hidden, [shown.subject], false),
      solo: withMembers(solo, [shown.subject], true),
    };
  }
  return {
    hidden: withMembers(withMembers(hidden, siblings, true), [shown.subject, parent], false),
  };
}

/**
 * @param {Viewer} viewer
 * @param {Shown} shown
 */
async function edit({ store, trace }, shown) {
  const { subject } = shown;
  const before = trace.visibleColour(shown);
  const label = el("input", {
    maxlength: String(LONGEST_LABEL),
    placeholder: shown.name,
    value: shown.label,
  });
  const colour = el("input", { type: "color", value: before });
  /** @type {(label: string | null, colour: string | null) => void} */
  const save = (newLabel, newColour) => {
    const { styles } = store.view;
    const labels = withSetting(styles.labels, subject, newLabel);
    const colours = withSetting(styles.colours, subject, newColour);
    store.update({ styles: { ...styles, labels, colours } });
  };
  const reset = button("Reset both", () => {
    save(null, null);
    reset.closest("dialog")?.close();
  });
  const fields = div(
    "look-fields",
    el("label", {}, "Name", label),
    el("label", {}, "Colour", colour),
    reset,
  );
  const remark = softLine("This changes the view and its link, not the trace.");
  const apply = /** @type {const} */ ({ label: "Apply", tone: "primary" });
  if (await showDialog("Rename or recolour", [fields, remark], apply)) {
    const { labels, colours } = store.view.styles;
    save(
      label.value === shown.label ? (labels.get(subject) ?? null) : label.value.trim() || null,
      colour.value === before ? (colours.get(subject) ?? null) : colour.value,
    );
  }
}

/**
 * @param {Viewer} viewer
 * @param {Shown} shown
 */
export function legendTools(viewer, shown) {
  const { store } = viewer;
  const { subject, label, isHidden } = shown;
  const { styles, sort } = store.view;
  const restyle = (/** @type {Partial<Styles>} */ change) =>
    store.update({ styles: { ...styles, ...change } });
  const hide = () =>
    restyle(
      isHidden
        ? unhidden(viewer, shown)
        : {
            hidden: withMembers(styles.hidden, [subject], true),
            solo: withMembers(styles.solo, [subject], false),
          },
    );
  const solo = () =>
    restyle({
      solo: toggled(styles.solo, subject),
      hidden: withMembers(styles.hidden, [subject], false),
    });
  const isSorting = sort?.subject === subject;
  /** @type {[IconName, string, () => void, boolean | null][]} */
  const tools = [
    ["edit", "Rename or recolour", () => edit(viewer, shown), null],
    ["sortRows", "Sort rows by", () => sortRows(store, isSorting ? null : subject), isSorting],
    ["solo", "Solo", solo, styles.solo.has(subject)],
    ["hide", "Hide", hide, isHidden],
  ];
  const buttons = tools.map(([name, action, run, isOn]) => {
    const element = iconButton(name, `${action} ${label}`, run);
    element.ariaPressed = isOn === null ? null : String(isOn);
    element.dataset.key = `${name} ${subject}`;
    return element;
  });
  return div("legend-tools", ...buttons);
}
