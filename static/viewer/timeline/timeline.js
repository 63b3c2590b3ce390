// The timeline: one canvas the size of what is in sight, however many rows there are.

/** @import { Arrangement } from "../rows/arrangement.js" */
/** @import { Layout } from "./layout.js" */
/** @import { View } from "../view.js" */
/** @import { Viewer } from "../viewer.js" */
import { div, pointIn } from "../../shared/dom.js";
import { whenChanged } from "../../shared/pacing.js";
import { addGestures } from "../canvas/gestures.js";
import { Surface } from "../canvas/surface.js";
import { addTooltip } from "../canvas/tooltip.js";
import { FEATURES } from "../features.js";
import { Arranger, COLLAPSED, groupIds } from "../rows/arrangement.js";
import { withMembers } from "../rows/choices.js";
import { windowFor } from "../selection.js";
import { around, CLOSER, zoomed } from "../time-window.js";
import { Arrows } from "./arrows.js";
import { paintBackdrop, paintSelection } from "./backdrop.js";
import { paintCaptions } from "./captions.js";
import { Footnotes } from "./footnotes.js";
import { describeHit, describeMarks } from "./hints.js";
import { LanePainter } from "./lane-painter.js";
import { laneOf } from "./layout.js";
import { Marks } from "./marks.js";
import { paletteFor } from "./palette.js";
import { RowNames } from "./row-names.js";
import { fittedLayout, scrollingLayout } from "./row-placing.js";
import { RowScroller } from "./row-scroller.js";
import { RowSource } from "./row-source.js";
import { Scene } from "./scene.js";
import { STEPS, stepSelection } from "./stepping.js";

/** Rows are fetched in blocks, so that scrolling finds the next ones there already. */
const FETCH_BLOCK_ROWS = 8;
const FETCH_MARGIN = 100;

export class Timeline {
  /** @type {Scene | null} What was drawn last. */
  #scene = null;
  #followsSelection = false;
  /** @type {number | null} The location to scroll to, once it has a row. */
  #sought = null;
  #viewer;
  #arranger;
  #footnotes;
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
    this.#arranger = new Arranger(trace, store.redraw);
    this.#footnotes = new Footnotes(viewer);
    this.#surface = new Surface("What each location does over time", store.redraw);
    this.#painter = new LanePainter(this.#surface);
    this.#source = new RowSource(trace, store.redraw);
    this.#arrows = new Arrows(viewer);
    this.#marks = new Marks(viewer);
    this.#overlays = FEATURES.flatMap(({ overlays = [] }) => overlays.map((make) => make(viewer)));
    this.#names = new RowNames(viewer, (location) => {
      this.#sought = location;
    });
    const viewport = div("rows-viewport", this.#names.element, div("plot", this.#surface.canvas));
    this.#scroller = new RowScroller(store, viewport);
    this.element = div("timeline", this.#scroller.element, this.#footnotes.element);
    this.#listen();
  }

  /** @param {View} view */
  render(view) {
    const { trace, store } = this.#viewer;
    if (trace.restyle(view.styles)) {
      store.redraw(); // for the charts that have been rendered already
    }
    const surface = this.#surface;
    if (!surface.isVisible) {
      return;
    }
    const arrangement = this.#arranger.of(view);
    this.element.classList.toggle("long-names", this.#hasLongNames(arrangement));
    this.#claimRoom(arrangement, view.stacks, view.activities);
    const layout = this.#layout(
      arrangement,
      view.fit,
      view.stacks,
      view.activities,
      surface.height,
    );
    this.#scroller.follow(layout);
    this.#scrollToSought(layout);
    const top = this.#scroller.follow(layout);
    const bottom = top + surface.height;
    const wanted = layout.locationsAround(
      top - FETCH_MARGIN,
      bottom + FETCH_MARGIN,
      FETCH_BLOCK_ROWS,
    );
    this.#source.want(wanted, view, surface.columns);
    this.#viewer.rowHeat.want(wanted, view, surface.width);
    this.#scene = new Scene(view, layout, top, surface, this.#source);
    this.#marks.want(wanted, this.#scene);
    this.#paint(this.#scene);
    this.#names.show(this.#scene, arrangement);
    const error = (this.#source.error ?? this.#arranger.error)?.message ?? "";
    const remarks = [this.#arrows, this.#marks, ...this.#overlays].flatMap(
      ({ note }) => note || [],
    );
    this.#footnotes.show(layout, arrangement, error, remarks.join(" · "));
    this.#scrollToNewSelection(this.#viewer.selection.subject);
  }

  /** A thread that stands under no heading is named with its process. */
  #hasLongNames = whenChanged((/** @type {Arrangement} */ { pinned, others, isSorted }) =>
    [...pinned, ...(isSorted ? others : [])].some(
      ({ locations }) => !this.#viewer.trace.isWholeProcess(locations[0]),
    ),
  );

  /** @type {(arrangement: Arrangement, stacks: View["stacks"], activities: boolean) => void} */
  #claimRoom = whenChanged((arrangement, stacks, activities) => {
    const shown = { stacks, activities };
    const { height } = scrollingLayout(this.#viewer.trace, arrangement, shown, Infinity);
    this.element.style.setProperty("--roomiest", `${height}px`);
  });

  #layout = whenChanged(
    (
      /** @type {Arrangement} */ arrangement,
      /** @type {boolean} */ fit,
      /** @type {View["stacks"]} */ stacks,
      /** @type {boolean} */ activities,
      /** @type {number} */ room,
    ) =>
      fit
        ? fittedLayout(arrangement, room)
        : scrollingLayout(this.#viewer.trace, arrangement, { stacks, activities }, room),
  );

  #scrollToNewSelection = whenChanged((/** @type {unknown} */ subject) => {
    if (subject && this.#followsSelection) {
      this.#followsSelection = false;
      this.#scrollToSelection();
    }
  });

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
    paintCaptions(context, bars, scene.scale, trace.regions, palette);
    this.#arrows.paint(context, scene);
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
    const row = subject && this.#scene?.layout.rowOf(subject.location);
    const { view } = this.#viewer.store;
    if (!row || Object.values(COLLAPSED).some((field) => view[field].has(row.location.id))) {
      this.#seek(subject?.location);
    } else if (!this.#scene?.layout.isPinned(row)) {
      const { y, height } = laneOf(row, subject);
      this.#scroller.reveal(y, height);
    }
  }

  /** @param {number | undefined} id A location, which gets a row of its own and is scrolled to. */
  #seek(id) {
    const { store, trace } = this.#viewer;
    const location = trace.locations[id ?? -1];
    if (!location) {
      return;
    }
    const { locations, fit } = store.view;
    if (locations && !locations.has(location.id)) {
      store.update({ locations: withMembers(locations, [location.id], true) });
    }
    for (const kind of /** @type {const} */ (["host", "process"])) {
      const collapsed = store.view[COLLAPSED[kind]];
      if (collapsed.has(location.id)) {
        const ids = groupIds(trace, kind, location);
        store.update({ [COLLAPSED[kind]]: withMembers(collapsed, ids, false) });
      }
    }
    this.#sought = location.id;
    store.update({ fit: fit && this.#scene?.layout.rowOf(location.id) !== undefined });
  }

  /** @param {Layout} layout */
  #scrollToSought(layout) {
    if (this.#sought === null || this.#arranger.isWaiting) {
      return;
    }
    const row = layout.rowNear(this.#sought);
    this.#sought = null;
    if (row && !layout.isPinned(row)) {
      this.#scroller.reveal(row.y, row.height);
    }
  }
}
