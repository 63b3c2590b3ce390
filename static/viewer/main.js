// A trace's page: waits until the trace is ready, then puts the viewer together.

/** @import { Child } from "../shared/dom.js" */
/** @import { TraceRecord } from "../shared/replies.js" */
import { ApiError, apiUrl, getJson, NOT_FOUND, UNAVAILABLE } from "../shared/api.js";
import { button, placeholder, topBar } from "../shared/controls.js";
import { div, el, span } from "../shared/dom.js";
import { isPending, POLL_MS, progressShare, progressText, setProgress } from "../shared/records.js";
import { themeButton } from "../shared/theme.js";
import { titleBar, toolbar } from "./bars.js";
import { counterTracks } from "./counters/tracks.js";
import { FEATURES } from "./features.js";
import { listenToKeys } from "./keyboard.js";
import { startUnlessNewer } from "./link-version.js";
import { dock } from "./panels/dock.js";
import { timeAxis } from "./timeline/axis.js";
import { overview } from "./timeline/overview.js";
import { timeCursor } from "./timeline/time-cursor.js";
import { Timeline } from "./timeline/timeline.js";
import { Trace } from "./trace.js";
import { Viewer } from "./viewer.js";

const plainBar = topBar(span("spacer"), themeButton());
const progressBar = el("progress", { "aria-label": "Progress" });
const main = el("main", { class: "viewer" });

/**
 * @param {string} heading
 * @param {Child[]} children
 */
function showNotice(heading, ...children) {
  main.replaceChildren(placeholder(heading, ...children));
}

/** @param {Trace} trace */
function showViewer(trace) {
  const viewer = new Viewer(trace);
  const { store } = viewer;
  const charts = div(
    "charts",
    store.mount(overview(viewer)),
    store.mount(timeAxis(viewer)),
    ...FEATURES.flatMap(({ strips = [] }) => strips.map((make) => store.mount(make(viewer)))),
    store.mount(new Timeline(viewer)),
    store.mount(counterTracks(viewer)),
  );
  charts.append(store.mount(timeCursor(viewer, charts)));
  plainBar.replaceWith(titleBar(viewer, charts));
  main.replaceChildren(
    toolbar(viewer),
    div("workspace", charts, store.mount(dock(viewer, "side"))),
    store.mount(dock(viewer, "bottom")),
  );
  listenToKeys(viewer);
}

/** @param {ApiError} error */
function showError(error) {
  if (error.status === NOT_FOUND) {
    showNotice(
      "This link leads to no trace",
      "The trace was deleted, its owner replaced the link, or part of the link is missing.",
    );
  } else if (error.status === UNAVAILABLE) {
    showNotice("The trace will open shortly", error.message);
    setTimeout(start, POLL_MS);
  } else {
    showNotice("The trace could not be opened", error.message, button("Try again", start));
  }
}

async function open() {
  /** @type {TraceRecord} */
  const record = await getJson(apiUrl(`traces/${location.pathname.split("/").at(-1)}`));
  document.title = `${record.name} · Tracedeck`;
  if (isPending(record)) {
    setProgress(progressBar, progressShare(record));
    showNotice(`Preparing ${record.name}`, progressText(record), progressBar);
    setTimeout(start, POLL_MS);
  } else if (record.status === "failed") {
    showNotice(`${record.name} could not be read`, record.error);
  } else {
    showViewer(await Trace.load(record));
  }
}

function start() {
  open().catch((thrown) => showError(ApiError.from(thrown)));
}

document.body.prepend(plainBar, main);
startUnlessNewer(main, start);
