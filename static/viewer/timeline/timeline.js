// The timeline: one canvas the size of what is in sight, however many rows there are.

/** @import { TraceLocation } from "../../shared/replies.js" */
/** @import { Layout } from "./layout.js" */
/** @import { View } from "../view.js" */
/** @import { Viewer } from "../viewer.js" */
import { textButton } from "../../shared/controls.js";
import { div, el, fill, pointIn, span } from "../../shared/dom.js";
import { formatCount } from "../../shared/format.js";
import { whenChanged } from "../../shared/pacing.js";
import { addGestures } from "../canvas/gestures.js";
import { Surface } from "../canvas/surface.js";
import { addTooltip } from "../canvas/tooltip.js";
import { FEATURES } from "../features.js";
import { windowFor } from "../selection.js";
import { around, CLOSER, zoomed } from "../time-window.js";
import { Arrows } from "./arrows.js";
import { paintBackdrop, paintSelection } from "./backdrop.js";
import { paintCaptions } from "./captions.js";
import { describeHit, describeMarks } from "./hints.js";
import { LanePainter } from "./lane-painter.js";
import { fittedLayout, orderLocations, scrollingLayout } from "./layout.js";
import { Marks } from "./marks.js";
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
  /** @type {number | null} The location to scroll to, once it has a row. */
  #sought = null;
  #viewer;
  #locations;
  #surface;
  #painter;
  #source;
  #arrows;
  #marks;
  #overlays;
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
    this.#marks = new Marks(viewer);
    this.#overlays = FEATURES.flatMap(({ overlays = [] }) => overlays.map((make) => make(viewer)));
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
    const chosen = this.#chosen(view.locations);
    this.#claimRoom(chosen, view.stacks, view.activities);
    const layout = this.#layout(chosen, view.fit, view.stacks, view.activities, surface.height);
    const top = this.#scroller.follow(layout);
    const bottom = top + surface.height;
    const wanted = layout.locationsAround(
      top - FETCH_MARGIN,
      bottom + FETCH_MARGIN,
      FETCH_BLOCK_ROWS,
    );
    this.#source.want(wanted, view.window, surface.columns);
    this.#viewer.rowHeat.want(wanted, view, surface.width);
    this.#scene = new Scene(view, layout, top, surface, this.#source);
    this.#marks.want(wanted, this.#scene);
    this.#paint(this.#scene);
    this.#names.show(layout, this.#scene.rows, top);
    const error = this.#source.error?.message ?? "";
    this.#showNotes(
      error,
      view.locations,
      this.#rowsNote(layout.locationRows.length, chosen.length),
      this.#arrows.note,
      [this.#marks, ...this.#overlays].flatMap(({ note }) => note || []).join(" · "),
    );
    this.#scrollToNewSelection(this.#viewer.selection.subject);
    this.#scrollToSought(layout);
  }

  /**
   * Draws the names beside the rows in sight, in CSS pixels from their top left corner.
   * @param {CanvasRenderingContext2D} context
   */
  paintNames(context) {
    this.#names.paint(context);
  }

  #chosen = whenChanged((/** @type {View["locations"]} */ ids) =>
    this.#locations.filter(({ id }) => ids?.has(id) ?? true),
  );

  /** @type {(chosen: TraceLocation[], stacks: View["stacks"], activities: boolean) => void} */
  #claimRoom = whenChanged((chosen, stacks, activities) => {
    const shown = { stacks, activities };
    const { height } = scrollingLayout(this.#viewer.trace, chosen, shown, Infinity);
    this.element.style.setProperty("--roomiest", `${height}px`);
  });

  #layout = whenChanged(
    (
      /** @type {TraceLocation[]} */ chosen,
      /** @type {boolean} */ fit,
      /** @type {View["stacks"]} */ stacks,
      /** @type {boolean} */ activities,
      /** @type {number} */ room,
    ) =>
      fit
        ? fittedLayout(chosen, room)
        : scrollingLayout(this.#viewer.trace, chosen, { stacks, activities }, room),
  );

  /** @type {(error: string, chosen: View["locations"], rows: string, arrows: string, marks: string) => void} */
  #showNotes = whenChanged((error, chosen, rows, arrows, marks) =>
    fill(
      this.#notes,
      span("advice clipped", ADVICE),
      error !== "" && el("span", { class: "error-text", role: "alert" }, error),
      chosen && this.#choiceNote(chosen.size),
      rows !== "" && span("sampling", rows),
      arrows !== "" && span("", arrows),
      marks !== "" && span("", marks),
    ),
  );

  #scrollToNewSelection = whenChanged((/** @type {unknown} */ subject) => {
    if (subject && this.#followsSelection) {
      this.#followsSelection = false;
      this.#scrollToSelection();
    }
  });

  /** @param {number} count */
  #choiceNote(count) {
    const { store, trace } = this.#viewer;
    return span(
      "choice",
      `${formatCount(count)} of ${formatCount(trace.locations.length)} locations · `,
      textButton(() => store.update({ locations: null }), "show all"),
    );
  }

  /**
   * @param {number} shown
   * @param {number} total
   */
  #rowsNote(shown, total) {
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
    this.#viewer.rowHeat.paint(this.#surface, scene);
    this.#marks.paint(this.#surface, scene);
    this.#arrows.paint(context, scene);
    paintCaptions(context, bars, scene.scale, trace.regions, palette);
    for (const overlay of this.#overlays) {
      overlay.paint(this.#surface, scene);
    }
    if (selection.subject) {
      paintSelection(this.#surface, scene, selection.subject);
    }
  }

  #listen() {
    const { canvas } = this.#surface;
    const scroller = this.#scroller.element;
    addGestures(this.#viewer, canvas, { scroller, onClick: (event) => this.#click(event) });
    addTooltip(canvas, (event) => this.#describe(pointIn(canvas, event)));
    canvas.addEventListener("dblclick", (event) => this.#zoomTo(event));
    this.#viewer.selection.addEventListener("reveal", () => this.#scrollToSelection());
    this.#viewer.selection.addEventListener("reveal-row", (event) =>
      this.#seek(/** @type {CustomEvent<number>} */ (event).detail),
    );
    this.#viewer.selection.addEventListener("follow", () => {
      this.#followsSelection = true;
    });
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
    return [
      ...(hit ? describeHit(trace, hit, this.#source.latest(hit.location)) : []),
      ...(hit ? this.#viewer.rowHeat.describe(hit) : []),
      ...describeMarks(trace, this.#marks.at(point)),
      ...this.#arrows.describe(point),
      ...this.#overlays.flatMap((overlay) => overlay.describe?.(point) ?? []),
    ];
  }

  /**
   * Of several activities under the pointer, each click selects the next. One on a group zooms in.
   * @param {MouseEvent} event
   */
  #click(event) {
    const { selection, store } = this.#viewer;
    const point = pointIn(this.#surface.canvas, event);
    const ids = this.#marks.at(point).map(({ id }) => id);
    if (ids.length === 0) {
      this.#select(event);
    } else if (ids[0] === null) {
      store.showWindow(zoomed(store.view.window, CLOSER, point.x / this.#surface.width));
    } else {
      const singles = ids.filter((id) => id !== null);
      const current = singles.indexOf(store.view.activity ?? -1);
      selection.selectActivity(singles[(current + 1) % singles.length]);
    }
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
    const { selection, store } = this.#viewer;
    const point = pointIn(this.#surface.canvas, event);
    const hit = this.#scene?.hit(point);
    const state = hit?.run?.state;
    const [mark] = this.#marks.at(point);
    if (state) {
      store.showWindow(around(state.start, state.end - state.start));
    } else if (hit) {
      this.#select(event, { reveal: true });
    } else if (mark && mark.id !== null) {
      selection.selectActivity(mark.id);
      store.showWindow(windowFor(mark, store.view.window));
    }
  }

  #scrollToSelection() {
    const { subject } = this.#viewer.selection;
    const box = subject && this.#scene?.boxOf(subject);
    if (box && this.#scene) {
      this.#scroller.reveal(box.y + this.#scene.scrollTop - 1, box.height + 1);
    } else if (subject) {
      this.#seek(subject.location);
    }
  }

  /** @param {number} location It gets a row if it has none, and is scrolled to. */
  #seek(location) {
    const { store } = this.#viewer;
    const { locations, fit } = store.view;
    const isLeftOut = locations !== null && !locations.has(location);
    this.#sought = location;
    store.update({
      locations: isLeftOut ? new Set([...locations, location]) : locations,
      fit: fit && this.#scene?.layout.rowOf(location) !== undefined,
    });
  }

  /** @param {Layout} layout */
  #scrollToSought(layout) {
    const row = this.#sought === null ? undefined : layout.rowOf(this.#sought);
    this.#sought = null;
    if (row) {
      this.#scroller.reveal(row.y, Math.min(row.height, this.#surface.height));
    }
  }
}
