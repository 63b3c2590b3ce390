// What all parts of the viewer share.

/** @import { ProfileReply } from "../shared/replies.js" */
/** @import { Trace } from "./trace.js" */
/** @import { View } from "./view.js" */
import { Feed } from "../shared/feed.js";
import { RowHeat } from "./counters/row-heat.js";
import { Selection } from "./selection.js";
import { Store } from "./store.js";

export class Viewer {
  /** @type {number | null} Where the pointer is over a chart: 0 is its left edge and 1 its right. */
  pointerShare = null;
  /** @type {Feed<ProfileReply>} */
  #profile;

  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.store = new Store(trace);
    this.selection = new Selection(trace, this.store);
    this.rowHeat = new RowHeat(trace, this.store.redraw);
    this.#profile = new Feed(this.store.redraw);
  }

  /**
   * The totals of the view's window. They are fetched only while some panel asks for them.
   * @param {View} view
   */
  profile(view) {
    this.#profile.want(this.trace.url("profile", view.window));
    return this.#profile;
  }

  /** @param {string} name Of the region that should stand out, or no longer. */
  toggleHighlight(name) {
    this.store.update({ region: this.store.view.region === name ? null : name });
  }
}
