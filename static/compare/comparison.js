// The state of the page: a viewer for each trace, and the choices that concern both.

/** @import { Trace } from "../viewer/trace.js" */
/** @import { Choices } from "./choices.js" */
import { siteUrl } from "../shared/api.js";
import { Address } from "../viewer/address.js";
import { Store } from "../viewer/store.js";
import { formatView } from "../viewer/view.js";
import { Viewer } from "../viewer/viewer.js";
import { formatChoices, parseChoices } from "./choices.js";

export class Comparison {
  address = new Address();
  #openedWith = new URLSearchParams(location.hash.slice(1));
  #traces;

  /**
   * @param {Trace} first
   * @param {Trace} second
   */
  constructor(first, second) {
    this.#traces = [first, second];
    const opening = this.address.keep(
      "",
      () => formatChoices(this.choices),
      (fragment) => this.choose(parseChoices(fragment)),
    );
    /** @type {Choices} */
    this.choices = parseChoices(opening);
    this.#setExtents();
    // B reads the address first, so that A's window holds where a shared scale is given two.
    this.b = this.#viewerOf(second, "b.");
    this.a = this.#viewerOf(first, "a.");
    this.viewers = [this.a, this.b];
    /** The one that was pointed at or focused last, which keys and buttons move. */
    this.active = this.a;
    this.a.store.onChange(() => this.#follow(this.a, this.b));
    this.b.store.onChange(() => this.#follow(this.b, this.a));
    this.#follow(this.a, this.b);
  }

  get isShared() {
    return this.choices.scale === "shared";
  }

  /** The viewer that holds the way back through zooms. */
  get leader() {
    return this.isShared ? this.a : this.active;
  }

  /** @param {Partial<Choices>} change */
  choose(change) {
    const { scale } = this.choices;
    this.choices = { ...this.choices, ...change };
    if (this.choices.scale !== scale) {
      const showedAll = this.viewers.every(
        ({ store, trace }) =>
          store.view.window.from === 0 && store.view.window.to === trace.whole.to,
      );
      this.#setExtents();
      for (const { store, trace } of this.viewers) {
        store.showWindow(showedAll ? trace.whole : store.view.window);
      }
    }
    this.address.saveSoon();
    this.redraw();
  }

  /** @param {Viewer} viewer */
  activate(viewer) {
    this.active = viewer;
    this.redraw();
  }

  redraw() {
    for (const { store } of this.viewers) {
      store.redraw();
    }
  }

  /** @param {() => void} render Runs in each frame of either viewer. */
  onFrame(render) {
    for (const { store } of this.viewers) {
      store.onFrame(render);
    }
  }

  /**
   * @param {Trace} trace
   * @param {string} prefix
   */
  #viewerOf(trace, prefix) {
    const store = new Store(trace, this.address, prefix);
    if (!this.#openedWith.has(`${prefix}v`)) {
      store.update({ stacks: new Set() }); // half a page has no room for them
    }
    // This page has no docks, so its address names no panels.
    const closePanels = () => store.view.panels.length > 0 && store.update({ panels: [] });
    store.onChange(closePanels);
    closePanels();
    return new Viewer(trace, store);
  }

  /** On a shared scale, the shorter trace can be panned as far as the longer one. */
  #setExtents() {
    const longest = Math.max(...this.#traces.map(({ record }) => record.duration_ns));
    for (const trace of this.#traces) {
      trace.whole = { from: 0, to: (this.isShared ? longest : trace.record.duration_ns) + 1 };
    }
  }

  /**
   * @param {Viewer} moved
   * @param {Viewer} other
   */
  #follow(moved, other) {
    const { window } = moved.store.view;
    if (this.isShared && other.store.view.window !== window) {
      other.store.update({ window });
    }
  }
}

/**
 * The address of a trace's own page, with the view that it has here.
 * @param {Viewer} viewer
 */
export function ownPageUrl({ trace, store, selection }) {
  const panels = [selection.isEmpty ? "profile" : "selection"];
  return siteUrl(`t/${trace.record.id}#${formatView({ ...store.view, panels })}`);
}
