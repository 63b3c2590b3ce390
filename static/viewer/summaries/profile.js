// Calls, times and counts of each region in the window, summed over all locations.

/** @import { ProfileMetric, ProfileReply, RegionTotals } from "../../shared/replies.js" */
/** @import { Column } from "../../shared/table.js" */
/** @import { Trace } from "../trace.js" */
/** @import { Viewer } from "../viewer.js" */
/** @import { PanelContent } from "../panels/panels.js" */
import { downloadLink, filterBox } from "../../shared/controls.js";
import { div, el, fill, setText } from "../../shared/dom.js";
import { Feed } from "../../shared/feed.js";
import { formatCount, formatDuration } from "../../shared/format.js";
import { whenChanged } from "../../shared/pacing.js";
import { minor, numberColumn, Table, textColumn } from "../../shared/table.js";
import { regionName, shareBar } from "../panels/cells.js";
import { withShares } from "../panels/shares.js";
import { columnPicker, countersParam, metricColumns } from "./profile-counters.js";

const BY_TIME = { title: "Exclusive", descending: true };

/** @typedef {RegionTotals & {share: number}} Line */

/**
 * @param {Trace} trace
 * @param {ProfileMetric[]} metrics They take the room of the category and the bar.
 * @returns {Column<Line>[]}
 */
function columns(trace, metrics) {
  const { regions } = trace;
  /** @type {Column<Line>} */
  const share = {
    title: "Share of exclusive time",
    kind: "text",
    cell: (line) => shareBar(line.share, regions[line.id].colour),
  };
  const category = textColumn("Category", (/** @type {Line} */ line) => regions[line.id].category);
  return [
    {
      title: "Region",
      kind: "main",
      sortBy: (line) => line.name,
      cell: (line) => regionName(regions[line.id]),
    },
    ...(metrics.length === 0 ? [minor(category)] : []),
    numberColumn("Calls", (line) => line.calls, formatCount),
    minor(numberColumn("Inclusive", (line) => line.inclusive_ns, formatDuration)),
    numberColumn("Exclusive", (line) => line.exclusive_ns, formatDuration),
    ...(metrics.length === 0
      ? [minor(share)]
      : metrics.flatMap((one) => metricColumns(trace, one))),
  ];
}

/**
 * @param {Viewer} viewer
 * @param {ProfileMetric[]} metrics
 * @param {Table<Line> | null} former Its order is kept, if that column stays.
 */
function profileTable(viewer, metrics, former) {
  const all = columns(viewer.trace, metrics);
  const sort = former?.sort ?? BY_TIME;
  return new Table({
    label: "Profile of the window",
    columns: all,
    sort: all.some(({ title }) => title === sort.title) ? sort : BY_TIME,
    onPick: ({ name }) => viewer.toggleHighlight(name),
    empty: "No regions to show for this window and filter.",
  });
}

/**
 * @param {Viewer} viewer
 * @returns {PanelContent}
 */
export function profilePanel(viewer) {
  const { trace, store } = viewer;
  /** @type {Feed<ProfileReply>} The legend shares the plain profile, and need not wait for this. */
  const withCounters = new Feed(store.redraw);
  const filter = filterBox("Filter regions", store.redraw);
  const csv = downloadLink("CSV", trace.url("profile"));
  const problem = el("p", { class: "error-text", role: "alert" });
  let table = profileTable(viewer, [], null);
  const element = div("profile", problem, table.element);
  const arrange = whenChanged((/** @type {string} */ metricsJson) => {
    table = profileTable(viewer, JSON.parse(metricsJson), table);
    fill(element, problem, table.element);
  });
  const show = whenChanged((/** @type {ProfileReply} */ profile, /** @type {string} */ _filter) => {
    arrange(JSON.stringify(profile.metrics ?? []));
    return table.show(withShares(profile).filter(({ name }) => filter.matches(name)));
  });
  const scope = div("soft scope", "In this window, summed over all locations");
  return {
    element,
    tools: [scope, ...columnPicker(viewer), filter.element, csv],
    render(view) {
      const params = { ...view.window, counters: countersParam(view.columns) };
      withCounters.want(params.counters ? trace.url("profile", params) : null);
      const { reply, error } = params.counters ? withCounters : viewer.profile(view);
      setText(problem, error?.message ?? "");
      csv.href = trace.url("profile", { ...params, format: "csv" }).href;
      if (reply) {
        show(reply, filter.element.value).markCurrent(({ name }) => name === view.region);
      }
    },
  };
}
