// One counter over the timeline's window.

/** @import { SeriesReply } from "../../shared/replies.js" */
/** @import { CounterChoice, View } from "../view.js" */
/** @import { Viewer } from "../viewer.js" */
import { button, clipped, iconButton, swatch } from "../../shared/controls.js";
import { div, el, fill, pointIn, setText, span } from "../../shared/dom.js";
import { Feed } from "../../shared/feed.js";
import { formatCount, formatInstant, formatQuantity, plural } from "../../shared/format.js";
import { formatRanges, parseRanges, sampleEvenly } from "../../shared/numbers.js";
import { whenChanged } from "../../shared/pacing.js";
import { themeColour } from "../../shared/theme.js";
import { addGestures } from "../canvas/gestures.js";
import { Surface } from "../canvas/surface.js";
import { addTooltip, tooltipLine } from "../canvas/tooltip.js";
import { requestGrid } from "../time-window.js";
import { LineChart } from "./line-chart.js";
import { readableUnit, withUnit } from "./units.js";

const MOST_LINES = 32;
const RATE_DIGITS = 5;
const PIXELS_A_BUCKET = 2;

export class Track {
  #about = div("soft clipped");
  #status = div("track-status");
  #key = div("track-key");
  /** @type {LineChart | null} */
  #chart = null;
  /** @type {Feed<SeriesReply>} */
  #feed;
  #viewer;
  #name;
  #locations;
  #surface;
  #switches;

  /**
   * @param {Viewer} viewer
   * @param {string} name
   */
  constructor(viewer, name) {
    const { trace, store } = viewer;
    const counter = trace.counters.find((other) => other.name === name);
    this.#viewer = viewer;
    this.#name = name;
    this.#locations = parseRanges(counter?.locations ?? "", trace.locations.length);
    this.#feed = new Feed(store.redraw);
    this.#surface = new Surface(`${name} over time`, store.redraw);
    this.#switches = {
      value: button("Value", () => this.#choose([{ name, view: "value" }])),
      rate: button("Rate", () => this.#choose([{ name, view: "rate" }])),
    };
    const remove = iconButton("close", `Remove ${name}`, () => this.#choose([]));
    const gutter = div(
      "gutter",
      div("track-title", el("strong", {}, clipped(name)), remove),
      this.#about,
      div("segments", this.#switches.value, this.#switches.rate),
    );
    const { canvas } = this.#surface;
    this.element = div("strip track", gutter, div("plot", canvas, this.#key, this.#status));
    addGestures(viewer, canvas, { onClick: (event) => this.#select(pointIn(canvas, event)) });
    addTooltip(canvas, (event) => this.#describe(pointIn(canvas, event)));
  }

  /**
   * @param {View} view
   * @param {CounterChoice} choice
   */
  render(view, choice) {
    for (const [kind, element] of Object.entries(this.#switches)) {
      element.ariaPressed = String(kind === choice.view);
    }
    if (!this.#surface.isVisible) {
      return;
    }
    const focus = this.#viewer.selection.details?.location ?? null;
    this.#fetch(view, choice, focus);
    const { reply, error } = this.#feed;
    this.#surface.begin();
    this.#chart = reply && new LineChart(this.#surface, reply, view.window, focus);
    this.#chart?.paint();
    this.#showKey(reply, focus, themeColour("text"));
    const isEmpty = this.#locations.length === 0 || (this.#chart?.isEmpty && !this.#feed.loading);
    setText(this.#status, error?.message ?? (isEmpty ? "No samples in this window" : ""));
    const unit = readableUnit(reply?.unit ?? "");
    setText(this.#about, [unit, this.#coverage(reply?.series.length)].filter(Boolean).join(" · "));
  }

  /** @type {(...whatItDependsOn: unknown[]) => void} */
  #showKey = whenChanged(() => {
    const entries = (this.#chart?.namedLines() ?? []).map(({ location, colour }) =>
      span("named", swatch(colour), this.#viewer.trace.locationName(location)),
    );
    fill(this.#key, ...entries);
  });

  close() {
    this.#feed.want(null);
  }

  /**
   * @param {View} view
   * @param {CounterChoice} choice
   * @param {number | null} focus
   */
  #fetch(view, choice, focus) {
    const focused = this.#locations.filter((id) => id === focus);
    const locations = formatRanges([...sampleEvenly(this.#locations, MOST_LINES), ...focused]);
    const grid = requestGrid(view.window, this.#surface.width / PIXELS_A_BUCKET);
    // A value may vary only in its last digits, so those are kept.
    const digits = choice.view === "rate" ? RATE_DIGITS : null;
    const params = { counter: choice.name, view: choice.view, ...grid, locations, digits };
    this.#feed.want(locations ? this.#viewer.trace.url("series", params) : null);
  }

  #coverage(shown = this.#locations.length) {
    const all = plural(this.#locations.length, "location");
    return shown < this.#locations.length ? `${formatCount(shown)} of ${all}` : all;
  }

  /** @param {CounterChoice[]} replacement */
  #choose(replacement) {
    const { store } = this.#viewer;
    const counters = store.view.counters.flatMap((choice) =>
      choice.name === this.#name ? replacement : [choice],
    );
    store.update({ counters });
  }

  /** @param {{x: number, y: number}} point */
  #select(point) {
    const reading = this.#chart?.nearest(point);
    if (reading) {
      this.#viewer.selection.selectAt({ location: reading.series.location, time: reading.time });
    }
  }

  /** @param {{x: number, y: number}} point */
  #describe(point) {
    const reading = this.#chart?.nearest(point);
    if (!this.#chart || !reading || !this.#feed.reply) {
      return [];
    }
    const { series, time, min, mean, max } = reading;
    const { unit, bucket_ns } = this.#feed.reply;
    const name = this.#viewer.trace.locationName(series.location);
    const range = min !== null && max !== null && min < max;
    return [
      tooltipLine(this.#chart.colourOf(series), name, withUnit(mean, unit)),
      range && div("soft", `Between ${formatQuantity(min)} and ${formatQuantity(max)}`),
      div("soft", `${this.#name} at ${formatInstant(time, bucket_ns)}`),
    ];
  }
}
