// Holds the view, keeps the address bar equal to it, and renders the page once a frame at most.

/** @import { Trace } from "./trace.js" */
/** @import { TimeWindow } from "./time-window.js" */
/** @import { View } from "./view.js" */
import { throttle } from "../shared/pacing.js";
import { onThemeChange } from "../shared/theme.js";
import { withPanel } from "./panels/panels.js";
import { confined } from "./time-window.js";
import { formatView, parseView } from "./view.js";
import { ZoomHistory } from "./zoom-history.js";

// Safari allows a hundred changes of address in thirty seconds.
const ADDRESS_INTERVAL_MS = 320;

/**
 * A part of the page. `render` may run on any frame, so it skips what has not changed.
 * @typedef {{element: HTMLElement, render: (view: View) => void}} Component
 */

export class Store {
  /** @type {((view: View) => void)[]} */
  #renderers = [];
  #framePending = false;
  #saveSoon = throttle(() => history.replaceState(null, "", this.link), ADDRESS_INTERVAL_MS);
  #zooms = new ZoomHistory();
  #trace;

  /** @param {Trace} trace */
  constructor(trace) {
    this.#trace = trace;
    this.view = parseView(location.hash.slice(1), trace);
    addEventListener("hashchange", (event) =>
      this.update(parseView(new URL(event.newURL).hash.slice(1), trace)),
    );
    onThemeChange(this.redraw);
    this.#saveSoon();
  }

  /** The address that shows this view to anyone. */
  get link() {
    return new URL(`#${formatView(this.view)}`, location.href).href;
  }

  get canGoBack() {
    return this.#zooms.canGoBack;
  }

  get canGoForward() {
    return this.#zooms.canGoForward;
  }

  /** Returns to the window, and the rows, from before the last zoom, pan or jump. */
  goBack() {
    this.#apply(this.#zooms.back(this.view));
  }

  goForward() {
    this.#apply(this.#zooms.forward(this.view));
  }

  /** @param {Partial<View>} change */
  update(change) {
    const { from, to } = change.window ?? this.view.window;
    if (from !== this.view.window.from || to !== this.view.window.to) {
      this.#zooms.leave(this.view);
    }
    this.#apply(change);
  }

  /** @param {Partial<View>} change */
  #apply(change) {
    this.view = { ...this.view, ...change };
    this.#saveSoon();
    this.redraw();
  }

  /** @param {TimeWindow} wanted */
  showWindow(wanted) {
    this.update({ window: confined(wanted, this.#trace.whole) });
  }

  /** @param {string} id */
  showPanel(id) {
    this.update({ panels: withPanel(this.view.panels, id) });
  }

  /**
   * @param {Component} component
   * @returns {HTMLElement}
   */
  mount(component) {
    this.onFrame((view) => component.render(view));
    return component.element;
  }

  /** @param {(view: View) => void} render Runs after those that were added before it. */
  onFrame(render) {
    this.#renderers.push(render);
    this.redraw();
  }

  /** Asks for a frame, because the view has changed, a reply has come or a size is new. */
  redraw = () => {
    if (this.#framePending) {
      return;
    }
    this.#framePending = true;
    requestAnimationFrame(() => {
      this.#framePending = false;
      for (const render of this.#renderers) {
        render(this.view);
      }
    });
  };
}
