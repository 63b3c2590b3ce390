// The time axis.

/** @import { Component } from "../store.js" */
/** @import { Viewer } from "../viewer.js" */
import { div, setText } from "../../shared/dom.js";
import { formatInstant } from "../../shared/format.js";
import { themeColour } from "../../shared/theme.js";
import { addGestures } from "../canvas/gestures.js";
import { Surface } from "../canvas/surface.js";
import { ticksOf } from "../canvas/ticks.js";

const LABEL_INDENT = 5;
const TICK_TOP = 6;

/**
 * @param {Viewer} viewer
 * @returns {Component}
 */
export function timeAxis(viewer) {
  const surface = new Surface("Time axis", viewer.store.redraw);
  const originLabel = div("gutter origin");
  addGestures(viewer, surface.canvas, { dragZooms: true });
  return {
    element: div("strip axis", originLabel, div("plot", surface.canvas)),
    render(view) {
      if (!surface.isVisible) {
        return;
      }
      const context = surface.begin();
      const { origin, originStep, ticks } = ticksOf(surface.scale(view.window));
      setText(originLabel, origin > 0 ? formatInstant(origin, originStep) : "");
      for (const { x, label } of ticks) {
        surface.fill(themeColour("border-strong"), x, TICK_TOP, 1, surface.height);
        if (x + LABEL_INDENT + context.measureText(label).width < surface.width) {
          context.fillStyle = themeColour("text-soft");
          context.fillText(label, x + LABEL_INDENT, surface.height / 2);
        }
      }
    },
  };
}
