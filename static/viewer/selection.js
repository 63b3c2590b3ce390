// The details of the selected state, and the ways to select one.

/** @import { StateDetails } from "../shared/replies.js" */
/** @import { Store } from "./store.js" */
/** @import { Trace } from "./trace.js" */
import { NOT_FOUND } from "../shared/api.js";
import { Feed } from "../shared/feed.js";
import { toast } from "../shared/overlays.js";
import { around } from "./time-window.js";

/**
 * @typedef {object} Place Where to look for a state.
 * @property {number} location
 * @property {number} time
 * @property {number} [tolerance] In nanoseconds.
 * @property {number | null} [depth]
 * @property {string | null} [region] Preferred to a nearer state of another region.
 */

export class Selection extends EventTarget {
  /** @type {Feed<StateDetails>} */
  #details;
  /** @type {Feed<StateDetails>} */
  #search = new Feed((found) => this.#finishSearch(found));
  #revealFound = false;
  #trace;
  #store;

  /**
   * @param {Trace} trace
   * @param {Store} store
   */
  constructor(trace, store) {
    super();
    this.#trace = trace;
    this.#store = store;
    this.#details = new Feed(store.redraw);
    store.onFrame(({ state }) =>
      this.#details.want(state === null ? null : trace.url(`states/${state}`)),
    );
  }

  /** Null while there is no selection, or its details are on their way. */
  get details() {
    const { reply } = this.#details;
    return reply?.id === this.#store.view.state ? reply : null;
  }

  get error() {
    return this.#details.error;
  }

  /** @param {number | null} state */
  select(state) {
    this.#search.want(null);
    this.#store.update({ state });
    if (state !== null) {
      this.#store.showPanel("selection");
    }
  }

  /**
   * Selects the state at a place, or nothing if there is none.
   * @param {Place} place
   * @param {{reveal?: boolean}} [options] `reveal` also brings the state into sight.
   */
  selectAt({ location, time, tolerance = 0, depth = null, region = null }, { reveal } = {}) {
    const params = { location, time: Math.floor(time), tolerance: Math.ceil(tolerance) };
    this.#revealFound = reveal ?? false;
    this.#search.want(this.#trace.url("states/at", { ...params, depth, region }));
  }

  /** Zooms to the selected state, and tells the timeline to scroll to its row. */
  reveal() {
    const { details } = this;
    if (details) {
      this.#store.showWindow(around(details.start_ns, details.duration_ns));
      this.dispatchEvent(new Event("reveal"));
    }
  }

  /** @param {StateDetails | null} found */
  #finishSearch(found) {
    const { error, loading } = this.#search;
    if (loading) {
      return; // A later click is on its way.
    }
    if (error && (error.status !== NOT_FOUND || this.#revealFound)) {
      toast(error.status === NOT_FOUND ? "There is no state at that place." : error.message);
    }
    if (!found && this.#revealFound) {
      this.#search.want(null);
      return;
    }
    this.#details.reply = found ?? this.#details.reply;
    this.select(found?.id ?? null);
    if (this.#revealFound) {
      this.reveal();
    }
  }
}
