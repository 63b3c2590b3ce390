// Keeps the browser's scroll position and the view's first row in step.

/** @import { Store } from "../store.js" */
/** @import { Layout } from "./layout.js" */
import { div, el } from "../../shared/dom.js";
import { firstIndex } from "../../shared/numbers.js";

export class RowScroller {
  #content;
  /** @type {Layout | null} */
  #layout = null;
  /** @type {number | null} The view's `top`, as far as the scroll position follows it. */
  #top = null;
  /** The last position that is accounted for in the view. */
  #position = 0;
  /** Where it should be. That can lie past the end, until a late strip takes some of the room. */
  #goal = 0;
  #store;

  /**
   * @param {Store} store
   * @param {HTMLElement} viewport Stays in place while the rows scroll through it.
   */
  constructor(store, viewport) {
    this.#store = store;
    this.#content = div("rows-content", viewport);
    const attributes = { class: "rows", tabindex: "0", role: "group", "aria-label": "Timeline" };
    this.element = el("div", attributes, this.#content);
    this.element.addEventListener("scroll", () => this.#noteScroll());
  }

  /**
   * @param {Layout} layout
   * @returns {number} The scroll position.
   */
  follow(layout) {
    this.#noteScroll();
    const { top } = this.#store.view;
    const before = this.#layout;
    if (layout !== before || top !== this.#top) {
      const stays = before && !before.isFitted && top === this.#top;
      const offset = stays ? this.#goal - topOf(before, top) : 0;
      this.#content.style.height = `${Math.floor(layout.height)}px`;
      this.#goal = topOf(layout, top) + offset;
      this.element.scrollTop = this.#goal;
      this.#position = this.element.scrollTop;
      this.#layout = layout;
      this.#top = top;
    }
    return this.#position;
  }

  /**
   * Scrolls a stretch of the layout to the middle, unless it is in sight.
   * @param {number} y
   * @param {number} height
   */
  reveal(y, height) {
    const { scrollTop, clientHeight } = this.element;
    const covered = this.#layout?.pinnedHeight ?? 0;
    if (y < scrollTop + covered || y + height > scrollTop + clientHeight) {
      this.element.scrollTop = y - covered - Math.max(0, clientHeight - covered - height) / 2;
    }
  }

  #noteScroll() {
    const position = this.element.scrollTop;
    if (position === this.#position || !this.#layout) {
      return;
    }
    const { locationRows: rows, pinnedHeight } = this.#layout;
    const first =
      rows[firstIndex(rows, ({ y, height }) => y + height / 2 > position + pinnedHeight)];
    this.#position = this.#goal = position;
    this.#top = position > 0 ? ((first ?? rows.at(-1))?.location.id ?? null) : null;
    this.#store.update({ top: this.#top });
  }
}

/**
 * @param {Layout} layout
 * @param {number | null} location
 */
function topOf(layout, location) {
  const row = location === null ? undefined : layout.rowNear(location);
  return row && !layout.isPinned(row) ? row.y - layout.pinnedHeight : 0;
}
