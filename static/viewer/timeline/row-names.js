// The names beside the rows. Only those in sight have an element.

/** @import { Viewer } from "../viewer.js" */
/** @import { Layout, LocationRow, Row } from "./layout.js" */
import { clipped } from "../../shared/controls.js";
import { div, el, keepChildren, span } from "../../shared/dom.js";
import { icon } from "../../shared/icons.js";
import { clamp } from "../../shared/numbers.js";

const NAME_HEIGHT = 13;
/** Where rows are too low for a name each, names stand this far apart. */
const SPARSE_NAME_GAP = 24;

/** @param {Row} row */
function keyOf(row) {
  return row.kind === "location" ? row.location.id : row;
}

export class RowNames {
  element = div("gutter row-names");
  /** @type {Map<number | Row, HTMLElement>} A location keeps its element, and so the focus. */
  #names = new Map();
  #wasFitted = false;
  #viewer;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
  }

  /**
   * @param {Layout} layout
   * @param {Row[]} rows Those in sight.
   * @param {number} scrollTop
   */
  show(layout, rows, scrollTop) {
    if (layout.isFitted !== this.#wasFitted) {
      this.#wasFitted = layout.isFitted;
      this.#names.clear();
    }
    const rowHeight = rows.at(0)?.height ?? NAME_HEIGHT;
    const stride = rowHeight < NAME_HEIGHT ? Math.ceil(SPARSE_NAME_GAP / rowHeight) : 1;
    const selected = this.#viewer.selection.subject?.location;
    const { stacks } = this.#viewer.store.view;
    const named = rows.filter((_, index) => index % stride === 0 && index + stride <= rows.length);
    this.#names = new Map(
      named.map((row) => {
        const name = this.#names.get(keyOf(row)) ?? this.#create(row, layout.isFitted);
        // The name of a deep call stack stays in sight while its lanes scroll by.
        const slack =
          row.kind === "location" ? row.height - Math.max(row.laneHeight, NAME_HEIGHT) : 0;
        const cut = clamp(scrollTop - row.y, 0, slack);
        name.style.translate = `0 ${row.y + cut - scrollTop}px`;
        name.style.height = `${Math.max(row.height - cut, NAME_HEIGHT)}px`;
        if (row.kind === "location") {
          name.style.setProperty("--lane-height", `${Math.max(row.laneHeight, NAME_HEIGHT)}px`);
          name.classList.toggle("selected", row.location.id === selected);
          name.ariaExpanded = layout.isFitted ? null : String(stacks.has(row.location.id));
        }
        return [keyOf(row), name];
      }),
    );
    keepChildren(this.element, [...this.#names.values()]);
  }

  /** @param {CanvasRenderingContext2D} context Its origin stands for the element's corner. */
  paint(context) {
    const frame = this.element.getBoundingClientRect();
    context.save();
    context.beginPath();
    context.rect(0, 0, frame.width, frame.height);
    context.clip();
    context.textBaseline = "middle";
    for (const text of this.element.querySelectorAll(".clipped")) {
      const { left, top, height } = text.getBoundingClientRect();
      const { color, fontWeight, fontSize, fontFamily } = getComputedStyle(text);
      context.font = `${fontWeight} ${fontSize} ${fontFamily}`;
      context.fillStyle = color;
      context.fillText(text.textContent ?? "", left - frame.left, top - frame.top + height / 2);
    }
    context.restore();
  }

  /**
   * @param {Row} row
   * @param {boolean} isFitted
   */
  #create(row, isFitted) {
    if (row.kind !== "location") {
      return div(`row-name ${row.kind}`, span("line", clipped(row.title)));
    }
    const { trace, store } = this.#viewer;
    const { id, name, host, states, activity_lanes } = row.location;
    const isNested = !isFitted && !trace.isWholeProcess(row.location);
    const title = [row.location.process, name, host].filter(Boolean).join(" · ");
    const text = span("clipped", isNested ? name : trace.locationName(id));
    const element = el(
      "button",
      { class: isNested ? "row-name nested" : "row-name", type: "button", title },
      span("line", !isFitted && icon("chevron"), text),
    );
    element.disabled = states === 0 && activity_lanes === 0;
    element.addEventListener("click", () =>
      isFitted ? store.update({ fit: false, top: id }) : this.#toggleStack(row),
    );
    return element;
  }

  /** @param {LocationRow} row */
  #toggleStack({ location }) {
    const { store } = this.#viewer;
    const stacks = new Set(store.view.stacks);
    if (!stacks.delete(location.id)) {
      stacks.add(location.id);
    }
    store.update({ stacks });
  }
}
