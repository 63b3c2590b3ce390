// The timeline: one canvas the size of what is in sight, however many rows there are.

/** @import { View } from "../view.js" */
/** @import { Viewer } from "../viewer.js" */
import { div, el, fill, pointIn, span } from "../../shared/dom.js";
import { formatCount } from "../../shared/format.js";
import { whenChanged } from "../../shared/pacing.js";
import { addGestures } from "../canvas/gestures.js";
import { Surface } from "../canvas/surface.js";
import { addTooltip } from "../canvas/tooltip.js";
import { around } from "../time-window.js";
import { Arrows } from "./arrows.js";
import { paintBackdrop, paintSelection } from "./backdrop.js";
import { paintCaptions } from "./captions.js";
import { describeHit, describeMessage } from "./hints.js";
import { LanePainter } from "./lane-painter.js";
import { fittedLayout, laneTop, orderLocations, scrollingLayout } from "./layout.js";
import { paletteFor } from "./palette.js";
import { RowNames } from "./row-names.js";
import { RowScroller } from "./row-scroller.js";
import { RowSource } from "./row-source.js";
import { Scene } from "./scene.js";
import { STEPS, stepSelection } from "./stepping.js";

/** Rows are fetched in blocks, so that scrolling finds the next ones there already. */
const FETCH_BLOCK_ROWS = 8;
const FETCH_MARGIN = 100;
const ADVICE = "Wheel or W and S to zoom · drag or A and D to pan · click for details";

export class Timeline {
  #notes = div("notes");
  /** @type {Scene | null} What was drawn last. */
  #scene = null;
  #followsSelection = false;
  #viewer;
  #locations;
  #surface;
  #painter;
  #source;
  #arrows;
  #names;
  #scroller;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    const { trace, store } = viewer;
    this.#viewer = viewer;
    this.#locations = orderLocations(trace);
    this.#surface = new Surface("What each location does over time", store.redraw);
    this.#painter = new LanePainter(this.#surface);
    this.#source = new RowSource(trace, store.redraw);
    this.#arrows = new Arrows(viewer);
    this.#names = new RowNames(viewer);
    const viewport = div("rows-viewport", this.#names.element, div("plot", this.#surface.canvas));
    this.#scroller = new RowScroller(store, viewport);
    this.element = div("timeline", this.#scroller.element, this.#notes);
    this.#listen();
  }

  /** @param {View} view */
  render(view) {
    const surface = this.#surface;
    if (!surface.isVisible) {
      return;
    }
    const layout = this.#layout(view.fit, view.stacks, surface.height);
    const top = this.#scroller.follow(layout);
    const bottom = top + surface.height;
    const wanted = layout.locationsAround(
      top - FETCH_MARGIN,
      bottom + FETCH_MARGIN,
      FETCH_BLOCK_ROWS,
    );
    this.#source.want(wanted, view.window, surface.columns);
    this.#scene = new Scene(view, layout, top, surface, this.#source);
    this.#paint(this.#scene);
    this.#names.show(layout, this.#scene.rows, top);
    const error = this.#source.error?.message ?? "";
    this.#showNotes(error, this.#rowsNote(layout.locationRows.length), this.#arrows.note);
    this.#scrollToNewSelection(this.#viewer.selection.details);
  }

  #layout = whenChanged(
    (
      /** @type {boolean} */ fit,
      /** @type {View["stacks"]} */ stacks,
      /** @type {number} */ room,
    ) =>
      fit
        ? fittedLayout(this.#locations, room)
        : scrollingLayout(this.#viewer.trace, this.#locations, stacks, room),
  );

  /** @type {(error: string, rows: string, arrows: string) => void} */
  #showNotes = whenChanged((error, rows, arrows) =>
    fill(
      this.#notes,
      span("advice clipped", ADVICE),
      error !== "" && el("span", { class: "error-text", role: "alert" }, error),
      rows !== "" && span("sampling", rows),
      arrows !== "" && span("", arrows),
    ),
  );

  #scrollToNewSelection = whenChanged((/** @type {unknown} */ details) => {
    if (details && this.#followsSelection) {
      this.#followsSelection = false;
      this.#scrollToSelection();
    }
  });

  /** @param {number} shown */
  #rowsNote(shown) {
    const total = this.#locations.length;
    if (total === 0) {
      return "This trace has no states";
    }
    const stride = Number((total / shown).toPrecision(2));
    return shown < total
      ? `Sampled: ${formatCount(shown)} of ${formatCount(total)} rows, about one in every ${stride}`
      : "";
  }

  /** @param {Scene} scene */
  #paint(scene) {
    const { trace, selection } = this.#viewer;
    const context = this.#surface.begin();
    const palette = paletteFor(trace, scene.view);
    const bars = scene.bars();
    paintBackdrop(this.#surface, scene, this.#source);
    this.#painter.paint(bars, scene.view.window, palette);
    this.#arrows.paint(context, scene);
    paintCaptions(context, bars, scene.scale, trace.regions, palette);
    if (selection.details) {
      paintSelection(this.#surface, scene, selection.details);
    }
  }

  #listen() {
    const { canvas } = this.#surface;
    const scroller = this.#scroller.element;
    addGestures(this.#viewer, canvas, { scroller, onClick: (event) => this.#select(event) });
    addTooltip(canvas, (event) => this.#describe(pointIn(canvas, event)));
    canvas.addEventListener("dblclick", (event) => this.#zoomTo(event));
    this.#viewer.selection.addEventListener("reveal", () => this.#scrollToSelection());
    scroller.addEventListener("keydown", (event) => {
      if (event.key in STEPS && !event.altKey && this.#scene) {
        event.preventDefault();
        this.#followsSelection = true;
        stepSelection(this.#viewer, this.#scene, this.#source, STEPS[event.key]);
      }
    });
  }

  /** @param {{x: number, y: number}} point */
  #describe(point) {
    const { trace } = this.#viewer;
    const hit = this.#scene?.hit(point);
    const message = this.#arrows.messageAt(point);
    return [
      ...(hit ? describeHit(trace, hit, this.#source.latest(hit.location)) : []),
      ...(message ? [describeMessage(trace, message)] : []),
    ];
  }

  /**
   * @param {MouseEvent} event
   * @param {{reveal?: boolean}} [options]
   */
  #select(event, options) {
    const { selection, trace } = this.#viewer;
    const hit = this.#scene?.hit(pointIn(this.#surface.canvas, event));
    if (!hit?.run || hit.run.state) {
      selection.select(hit?.run?.state?.id ?? null);
    } else {
      selection.selectAt({ ...hit, region: trace.regions[hit.run.region].name }, options);
    }
  }

  /** @param {MouseEvent} event */
  #zoomTo(event) {
    const state = this.#scene?.hit(pointIn(this.#surface.canvas, event))?.run?.state;
    if (state) {
      this.#viewer.store.showWindow(around(state.start, state.end - state.start));
    } else {
      this.#select(event, { reveal: true });
    }
  }

  #scrollToSelection() {
    const { selection, store } = this.#viewer;
    const state = selection.details;
    const row = state && this.#scene?.layout.rowOf(state.location);
    if (row) {
      this.#scroller.reveal(laneTop(row, state.depth), row.laneHeight);
    } else if (state) {
      store.update({ fit: false, top: state.location });
    }
  }
}
