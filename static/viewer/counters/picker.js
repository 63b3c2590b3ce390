// The list from which counters are added as tracks.

/** @import { Counter } from "../../shared/replies.js" */
/** @import { CounterChoice } from "../view.js" */
/** @import { Viewer } from "../viewer.js" */
import { button, clipped, filterBox } from "../../shared/controls.js";
import { div, el, span } from "../../shared/dom.js";
import { popover } from "../../shared/overlays.js";
import { readableUnit } from "./units.js";

/**
 * A counter that only ever adds up says most as a rate.
 * @param {Counter} counter
 * @returns {CounterChoice}
 */
function usualChoice({ name, mode }) {
  return { name, view: mode.startsWith("accumulated") ? "rate" : "value" };
}

/**
 * @param {Viewer} viewer
 * @param {Counter} counter
 */
function option({ store }, counter) {
  const { name, description, unit, samples } = counter;
  const box = el("input", { type: "checkbox" });
  box.disabled = samples === 0;
  box.addEventListener("change", () => {
    const others = store.view.counters.filter((choice) => choice.name !== name);
    store.update({ counters: box.checked ? [...others, usualChoice(counter)] : others });
  });
  const about = [
    samples === 0 && "No samples",
    description !== name && description,
    readableUnit(unit),
  ];
  const text = span("option-text", clipped(name), span("soft", about.filter(Boolean).join(" · ")));
  return { counter, box, element: el("label", { class: "option" }, box, text) };
}

/**
 * @param {Viewer} viewer
 * @returns {HTMLElement[]} A button, and the box that it opens.
 */
export function counterPicker(viewer) {
  const options = viewer.trace.counters.map((counter) => option(viewer, counter));
  const filter = filterBox("Filter counters", () => {
    for (const { counter, element } of options) {
      element.hidden = !filter.matches(`${counter.name} ${counter.description}`);
    }
  });
  const opener = button("Counters", null, { icon: "chart", tone: "quiet", title: "Counters" });
  const list = div("options", ...options.map(({ element }) => element));
  const box = popover(opener, filter.element, list);
  box.addEventListener("beforetoggle", () => {
    const shown = new Set(viewer.store.view.counters.map(({ name }) => name));
    for (const { counter, box } of options) {
      box.checked = shown.has(counter.name);
    }
  });
  return [opener, box];
}
