// The library page: signing in, adding traces, and the list of one's own.

/** @import { TraceRecord } from "../shared/replies.js" */
/** @import { Usage } from "./usage.js" */
import { ApiError, apiUrl, getJson, UNAUTHORIZED } from "../shared/api.js";
import { apiPageLink, button, topBar } from "../shared/controls.js";
import { div, el, fill, setText, span } from "../shared/dom.js";
import { isPending, POLL_MS } from "../shared/records.js";
import { themeButton } from "../shared/theme.js";
import { authorization, forgetToken, storedToken, takeTokenFromAddress } from "../shared/token.js";
import { dropZone, shellCard } from "./intake.js";
import { Jobs } from "./jobs.js";
import { readingOptions } from "./options.js";
import { signInForm } from "./sign-in.js";
import { createTraceList } from "./trace-list.js";
import { createUsage } from "./usage.js";

// Traces also arrive from shells, so the list is kept fresh when nothing is pending.
const IDLE_POLL_MS = 5000;

const jobs = new Jobs(refresh);
const list = createTraceList(refresh);
const usage = createUsage();
const problem = el("p", { class: "error-text", role: "alert" });
const library = div("library");
const main = el("main", { class: "library-page" });
const signOut = button("Sign out", () => showSignIn(false), { tone: "quiet" });

let nextPoll = 0;
let listing = new AbortController();

/** @param {TraceRecord} record */
function isBeingRead(record) {
  return isPending(record.reingest ?? record);
}

function stopPolling() {
  clearTimeout(nextPoll);
  listing.abort();
}

/** @param {boolean} refused */
function showSignIn(refused) {
  stopPolling();
  forgetToken();
  signOut.hidden = true;
  fill(main, signInForm(refused, refresh));
}

async function refresh() {
  stopPolling();
  listing = new AbortController();
  const { signal } = listing;
  /** @type {({traces: TraceRecord[]} & Usage) | ApiError} */
  const reply = await getJson(apiUrl("traces"), { headers: authorization(), signal }).catch(
    ApiError.from,
  );
  if (signal.aborted) {
    return;
  }
  const failed = reply instanceof ApiError;
  if (failed && reply.status === UNAUTHORIZED) {
    showSignIn(true);
    return;
  }
  if (!library.isConnected) {
    signOut.hidden = false;
    fill(main, library);
  }
  setText(problem, failed ? reply.message : "");
  if (!failed) {
    usage.show(reply);
    jobs.show(reply.traces.filter((record) => record.status !== "ready" || isBeingRead(record)));
    list.show(reply.traces.filter(({ status }) => status === "ready"));
  }
  nextPoll = setTimeout(
    refresh,
    !failed && reply.traces.some(isBeingRead) ? POLL_MS : IDLE_POLL_MS,
  );
}

function start() {
  takeTokenFromAddress();
  if (storedToken()) {
    refresh();
  } else {
    showSignIn(false);
  }
}

const options = readingOptions(false);
const zone = dropZone(library, options.element, (parcels) => {
  for (const parcel of parcels) {
    jobs.add(parcel, options.read());
  }
});
library.append(
  el("h1", { class: "unseen" }, "Library"),
  div("intake", zone, shellCard()),
  problem,
  jobs.element,
  usage.element,
  list.element,
);
document.body.prepend(topBar(span("spacer"), apiPageLink("API"), signOut, themeButton()), main);
addEventListener("hashchange", start);
start();
