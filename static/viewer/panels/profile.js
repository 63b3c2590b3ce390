// Calls and times of each region in the window, summed over all locations.

/** @import { ProfileReply, RegionTotals } from "../../shared/replies.js" */
/** @import { Column } from "../../shared/table.js" */
/** @import { Trace } from "../trace.js" */
/** @import { Viewer } from "../viewer.js" */
/** @import { PanelContent } from "./panels.js" */
import { downloadLink, filterBox } from "../../shared/controls.js";
import { div, el, setText } from "../../shared/dom.js";
import { formatCount, formatDuration } from "../../shared/format.js";
import { whenChanged } from "../../shared/pacing.js";
import { minor, numberColumn, Table, textColumn } from "../../shared/table.js";
import { regionName, shareBar } from "./cells.js";

/** @typedef {RegionTotals & {share: number}} Line */

/**
 * @param {Trace} trace
 * @returns {Column<Line>[]}
 */
function columns({ regions }) {
  return [
    {
      title: "Region",
      kind: "main",
      sortBy: (line) => line.name,
      cell: (line) => regionName(regions[line.id]),
    },
    minor(textColumn("Category", (line) => regions[line.id].category)),
    numberColumn("Calls", (line) => line.calls, formatCount),
    minor(numberColumn("Inclusive", (line) => line.inclusive_ns, formatDuration)),
    numberColumn("Exclusive", (line) => line.exclusive_ns, formatDuration),
    {
      title: "Share of exclusive time",
      kind: "text",
      minor: true,
      cell: (line) => shareBar(line.share, regions[line.id].colour),
    },
  ];
}

/**
 * @param {ProfileReply} profile
 * @returns {Line[]} Each region with its share of all exclusive time.
 */
export function withShares({ regions }) {
  const total = regions.reduce((sum, { exclusive_ns }) => sum + exclusive_ns, 0);
  return regions.map((totals) => ({ ...totals, share: totals.exclusive_ns / (total || 1) }));
}

/**
 * @param {Viewer} viewer
 * @returns {PanelContent}
 */
export function profilePanel(viewer) {
  const { trace, store } = viewer;
  const table = new Table({
    label: "Profile of the window",
    columns: columns(trace),
    sort: { title: "Exclusive", descending: true },
    onPick: ({ name }) => viewer.toggleHighlight(name),
    empty: "No regions to show for this window and filter.",
  });
  const filter = filterBox("Filter regions", store.redraw);
  const csv = downloadLink("CSV", trace.url("profile"));
  const problem = el("p", { class: "error-text", role: "alert" });
  const show = whenChanged((/** @type {ProfileReply} */ profile, /** @type {string} */ _filter) =>
    table.show(withShares(profile).filter(({ name }) => filter.matches(name))),
  );
  return {
    element: div("", problem, table.element),
    tools: [div("soft scope", "In this window, summed over all locations"), filter.element, csv],
    render(view) {
      const { reply, error } = viewer.profile(view);
      setText(problem, error?.message ?? "");
      csv.href = trace.url("profile", { ...view.window, format: "csv" }).href;
      if (reply) {
        show(reply, filter.element.value).markCurrent(({ name }) => name === view.region);
      }
    },
  };
}
