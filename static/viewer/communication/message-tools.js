// The choices of the Messages panel, and their controls.

/** @import { Trace } from "../trace.js" */
/** @import { View } from "../view.js" */
/** @import { Viewer } from "../viewer.js" */
/** @import { Matrix } from "./matrix.js" */
import { button, iconButton, selectBox } from "../../shared/controls.js";
import { ZOOM_IN, ZOOM_OUT } from "./matrix.js";
import { FIGURES } from "./traffic.js";

/**
 * The view's choices, as far as the trace allows them.
 * @param {Trace} trace
 * @param {View} view
 */
export function choicesOf(trace, view) {
  const sends =
    view.matrixUnmatched || trace.record.counts.messages === 0 ? "unmatched" : "matched";
  const lacksTimes = sends === "unmatched" && FIGURES[view.matrixFigure].needsReceives;
  const isOneProcess = trace.locations.at(-1)?.process_index === 0;
  return {
    sends,
    figure: lacksTimes ? "count" : view.matrixFigure,
    by: isOneProcess ? "location" : view.matrixBy,
  };
}

/**
 * @param {Viewer} viewer
 * @param {Matrix} matrix
 */
export function toolsFor({ trace, store }, matrix) {
  const titles = Object.fromEntries(Object.entries(FIGURES).map(([id, { title }]) => [id, title]));
  const figure = selectBox("Figure", titles, (matrixFigure) => store.update({ matrixFigure }));
  const scale = selectBox("Scale", { linear: "Linear", log: "Logarithmic" }, (matrixScale) =>
    store.update({ matrixScale }),
  );
  const by = selectBox("Lines", { process: "By process", location: "By thread" }, (matrixBy) =>
    store.update({ matrixBy, matrixZoom: null }),
  );
  const sends = selectBox(
    "Messages to count",
    { matched: "Matched messages", unmatched: "Sends with no receive" },
    (choice) => store.update({ matrixUnmatched: choice === "unmatched" }),
  );
  const closer = iconButton("zoomIn", "Zoom into the matrix", () => matrix.zoom(ZOOM_IN));
  const further = iconButton("zoomOut", "Zoom out of the matrix", () => matrix.zoom(ZOOM_OUT));
  const whole = button("Whole matrix", () => store.update({ matrixZoom: null }), { tone: "quiet" });
  const processes = (trace.locations.at(-1)?.process_index ?? 0) + 1;
  by.hidden = processes === 1 || processes === trace.locations.length;
  sends.hidden = !trace.hasUnmatched || trace.record.counts.messages === 0;
  return {
    elements: [figure, scale, by, sends, closer, further, whole],
    /** @param {View} view */
    render(view) {
      const choices = choicesOf(trace, view);
      figure.value = choices.figure;
      scale.value = view.matrixScale;
      by.value = choices.by;
      sends.value = choices.sends;
      Object.values(FIGURES).forEach(({ needsReceives = false }, index) => {
        figure.options[index].disabled = needsReceives && choices.sends === "unmatched";
      });
      whole.hidden = view.matrixZoom === null;
    },
  };
}
