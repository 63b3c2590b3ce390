// What a track shows, and its text in a link: an expression, then settings, as in
// "rate(PAPI_TOT_INS);across=max;chart=heat".

/** @import { Store } from "../store.js" */

const ACROSS = /** @type {const} */ (["none", "sum", "mean", "min", "max"]);
const CHARTS = /** @type {const} */ (["lines", "heat", "rows"]);
/** An expression has semicolons only between quotes, and a setting has no quotes. */
const SETTING = /^[a-z_]+=[^"']*$/;

/**
 * @typedef {object} TrackFields
 * @property {string} expr
 * @property {(typeof ACROSS)[number]} across How locations are joined.
 * @property {(typeof CHARTS)[number]} chart With "rows", it colours the timeline's rows.
 *
 * @typedef {Readonly<TrackFields>} TrackChoice
 */

/**
 * @param {string} expr
 * @param {Partial<TrackChoice>} [settings]
 * @returns {TrackChoice}
 */
export function trackOf(expr, settings = {}) {
  return { expr, across: ACROSS[0], chart: CHARTS[0], ...settings };
}

/** @param {string} text */
export function parseTrack(text) {
  const parts = text.split(";");
  const length = Math.max(1, parts.findLastIndex((part) => !SETTING.test(part)) + 1);
  const settings = parts.slice(length);
  return trackOf(parts.slice(0, length).join(";"), {
    across: ACROSS.find((across) => settings.includes(`across=${across}`)) ?? ACROSS[0],
    chart: CHARTS.find((chart) => settings.includes(`chart=${chart}`)) ?? CHARTS[0],
  });
}

/** @param {TrackChoice} track */
export function formatTrack({ expr, across, chart }) {
  const settings = [
    across !== ACROSS[0] && `across=${across}`,
    chart !== CHARTS[0] && `chart=${chart}`,
  ];
  return [expr, ...settings.filter(Boolean)].join(";");
}

/** @param {TrackChoice} track */
export function isJoined({ chart, across }) {
  return chart === "lines" && across !== "none";
}

/** @param {readonly TrackChoice[]} tracks */
export function colouringTrack(tracks) {
  return tracks.find(({ chart }) => chart === "rows");
}

/**
 * Only one track can colour the rows; others that would become heat maps.
 * @param {readonly TrackChoice[]} tracks
 * @param {TrackChoice} [winner]
 */
export function withOneColouring(tracks, winner = colouringTrack(tracks)) {
  return tracks.map((track) =>
    track.chart === "rows" && track !== winner
      ? trackOf(track.expr, { ...track, chart: "heat" })
      : track,
  );
}

/**
 * @param {Store} store
 * @param {number} index
 * @param {Partial<TrackChoice>} change
 */
export function changeTrack(store, index, change) {
  const changed = { ...store.view.tracks[index], ...change };
  const tracks = store.view.tracks.with(index, changed);
  store.update({ tracks: changed.chart === "rows" ? withOneColouring(tracks, changed) : tracks });
}
