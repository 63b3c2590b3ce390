// The table of traces that are ready to view.

/** @import { TraceRecord } from "../shared/replies.js" */
/** @import { Column } from "../shared/table.js" */
import { askToCompare } from "../compare/choose.js";
import { siteUrl } from "../shared/api.js";
import { copyText } from "../shared/clipboard.js";
import { clipped, filterBox, iconButton, placeholder } from "../shared/controls.js";
import { div, el, span } from "../shared/dom.js";
import { formatBytes, formatCount, formatDate, formatDuration, plural } from "../shared/format.js";
import { countWarnings } from "../shared/records.js";
import { minor, numberColumn, Table } from "../shared/table.js";
import {
  askForOptions,
  askToDelete,
  askToRelink,
  askToRename,
  downloadOriginal,
} from "./actions.js";

/** @param {TraceRecord} record */
function nameCell(record) {
  const warnings = countWarnings(record);
  const failure = record.reingest?.error ?? null;
  const named = span(
    "named",
    el("a", { class: "trace-link", href: siteUrl(`t/${record.id}`).href }, clipped(record.name)),
    warnings > 0 && span("badge warning", plural(warnings, "warning")),
    record.clocks === "recorded" && span("badge", "Recorded clocks"),
    failure !== null &&
      el("span", { class: "error-text clipped", title: failure }, `Not read again: ${failure}`),
  );
  return div(
    "",
    named,
    record.expires !== null && div("expiry", `Expires ${formatDate(Date.parse(record.expires))}`),
  );
}

/**
 * @param {TraceRecord} record
 * @param {() => void} refresh
 */
function actionsCell(record, refresh) {
  return span(
    "row-actions",
    iconButton("link", "Copy link", () => copyText(record.url, "Link copied.")),
    iconButton("compare", "Compare with another trace", () => askToCompare(record)),
    iconButton("edit", "Rename", () => askToRename(record).then(refresh)),
    iconButton("clock", "Clocks and other options", () => askForOptions(record).then(refresh)),
    iconButton("download", "Download the upload", () => downloadOriginal(record)),
    iconButton("key", "Replace link", () => askToRelink(record).then(refresh)),
    iconButton("trash", "Delete", () => askToDelete(record).then(refresh)),
  );
}

/**
 * @param {() => void} refresh
 * @returns {Column<TraceRecord>[]}
 */
function columns(refresh) {
  return [
    { title: "Name", kind: "main", sortBy: (record) => record.name, cell: nameCell },
    minor(numberColumn("Length", (record) => record.duration_ns, formatDuration)),
    minor(numberColumn("Locations", (record) => record.counts.locations, formatCount)),
    minor(numberColumn("States", (record) => record.counts.states, formatCount)),
    minor(numberColumn("Size", (record) => record.size_bytes, formatBytes)),
    minor(numberColumn("Added", (record) => Date.parse(record.created), formatDate)),
    { title: "Actions", kind: "actions", cell: (record) => actionsCell(record, refresh) },
  ];
}

function emptyLibrary() {
  return placeholder(
    "No traces yet",
    "Record one, then add its folder above. Each trace gets a link that opens for anyone you give it to.",
    div(
      "recipes",
      el("strong", {}, "Score-P"),
      el("code", {}, "SCOREP_ENABLE_TRACING=true mpirun ./app"),
      el("strong", {}, "EZTrace"),
      el("code", {}, "mpirun eztrace -t openmpi ./app"),
    ),
  );
}

/** @param {() => void} refresh Loads the library's records again. */
export function createTraceList(refresh) {
  /** @type {TraceRecord[]} */
  let records = [];
  let shownText = "";
  const table = new Table({
    label: "Traces",
    columns: columns(refresh),
    sort: { title: "Added", descending: true },
    empty: "No trace has such a name.",
  });
  const showMatches = () => table.show(records.filter(({ name }) => filter.matches(name)));
  const filter = filterBox("Filter by name", () => void showMatches());
  const list = div("", div("card-bar", el("h2", {}, "Traces"), filter.element), table.element);
  const empty = emptyLibrary();
  const element = el("section", { class: "card", hidden: "" }, list, empty);

  /** @param {TraceRecord[]} ready */
  const show = (ready) => {
    // Polling must not rebuild the rows under a pointer or the focus.
    const text = JSON.stringify(ready.map((one) => ({ ...one, reingest: one.reingest?.error })));
    if (text === shownText) {
      return;
    }
    shownText = text;
    records = ready;
    element.hidden = false;
    list.hidden = ready.length === 0;
    empty.hidden = ready.length > 0;
    showMatches();
  };
  return { element, show };
}
