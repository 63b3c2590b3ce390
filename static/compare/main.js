// The page that compares two traces: their timelines one above the other, and their profiles.

/** @import { TraceRecord } from "../shared/replies.js" */
import { ApiError, apiUrl, getJson, NOT_FOUND } from "../shared/api.js";
import { button, placeholder, topBar } from "../shared/controls.js";
import { el, fill, span } from "../shared/dom.js";
import { isPending, POLL_MS, progressText } from "../shared/records.js";
import { themeButton } from "../shared/theme.js";
import { startUnlessNewer } from "../viewer/link-version.js";
import { Trace } from "../viewer/trace.js";
import { listenToKeys, titleBar, toolbar } from "./bars.js";
import { Comparison } from "./comparison.js";
import { pane } from "./pane.js";
import { ComparedProfiles } from "./profile.js";

const plainBar = topBar(span("spacer"), themeButton());
const main = el("main", { class: "viewer" });

/**
 * A trace in which each region that `model` also has bears the colour that it has there.
 * @param {Trace} trace
 * @param {Trace} model
 */
function colouredLike(trace, model) {
  const colours = new Map(model.regions.map(({ name, colour }) => [name, colour]));
  const regions = trace.regions.map((one) => ({
    ...one,
    colour: colours.get(one.name) ?? one.colour,
  }));
  return new Trace(trace.record, { ...trace, regions });
}

/**
 * @param {Trace} first
 * @param {Trace} second
 */
function showComparison(first, second) {
  const comparison = new Comparison(first, second);
  const panes = [pane(comparison, comparison.a, "A"), pane(comparison, comparison.b, "B")];
  const profiles = new ComparedProfiles(comparison);
  comparison.onFrame(() => {
    main.dataset.show = comparison.choices.show;
    if (comparison.choices.show !== "timelines") {
      profiles.render();
    }
  });
  document.title = `${first.record.name} and ${second.record.name} · Tracedeck`;
  plainBar.replaceWith(titleBar(comparison));
  fill(main, toolbar(comparison), ...panes, profiles.element);
  listenToKeys(comparison);
}

async function open() {
  const ids = location.pathname.split("/").slice(-2);
  /** @type {TraceRecord[]} */
  const records = await Promise.all(ids.map((id) => getJson(apiUrl(`traces/${id}`))));
  const failed = records.find(({ status }) => status === "failed");
  const pending = records.find(isPending);
  if (failed) {
    fill(main, placeholder(`${failed.name} could not be read`, failed.error));
  } else if (pending) {
    fill(main, placeholder(`Preparing ${pending.name}`, progressText(pending)));
    setTimeout(start, POLL_MS);
  } else {
    const [first, second] = await Promise.all(records.map(Trace.load));
    showComparison(first, colouredLike(second, first));
  }
}

/** @param {ApiError} error */
function explain(error) {
  return error.status === NOT_FOUND
    ? placeholder(
        "This link no longer leads to both traces",
        "One was deleted, its owner replaced its link, or part of the link is missing.",
      )
    : placeholder("The traces could not be opened", error.message, button("Try again", start));
}

function start() {
  open().catch((thrown) => fill(main, explain(ApiError.from(thrown))));
}

document.body.prepend(plainBar, main);
startUnlessNewer(main, start);
