// Asks which trace to compare one with, and opens the comparison.

/** @import { TraceRecord } from "../shared/replies.js" */
import { ApiError, apiUrl, getJson, siteUrl } from "../shared/api.js";
import { el } from "../shared/dom.js";
import { formatDate, formatDuration } from "../shared/format.js";
import { showDialog } from "../shared/overlays.js";
import { authorization, storedToken } from "../shared/token.js";

const ID_IN_LINK = /(?:^|\/t\/)([0-9a-f]{32})(?:$|[#?])/;
const LIST_ROWS = 8;

/**
 * @param {string} id
 * @param {string} otherId
 */
export function comparisonUrl(id, otherId) {
  return siteUrl(`compare/${id}/${otherId}`);
}

/** @returns {Promise<TraceRecord[]>} None for someone who is not signed in. */
async function ownTraces() {
  if (!storedToken()) {
    return [];
  }
  /** @type {{traces: TraceRecord[]} | ApiError} */
  const reply = await getJson(apiUrl("traces"), { headers: authorization() }).catch(ApiError.from);
  return reply instanceof ApiError ? [] : reply.traces.filter(({ status }) => status === "ready");
}

/**
 * @param {TraceRecord[]} traces
 * @param {TraceRecord} first
 */
function traceList(traces, first) {
  const options = traces.map(({ id, name, duration_ns, created }) => {
    const when = id === first.id ? "this trace" : formatDate(Date.parse(created));
    return el("option", { value: id }, `${name} · ${formatDuration(duration_ns)} · ${when}`);
  });
  const list = el("select", { size: String(Math.min(traces.length + 1, LIST_ROWS)) }, ...options);
  list.value = traces.find(({ id }) => id !== first.id)?.id ?? first.id;
  return list;
}

/** @param {TraceRecord} record The trace that the other is measured against. */
export async function askToCompare(record) {
  const traces = await ownTraces();
  const list = traceList(traces, record);
  const link = el("input", { placeholder: `${siteUrl("t/")}…`, spellcheck: "false" });
  const pastedId = () => ID_IN_LINK.exec(link.value.trim())?.[1];
  link.required = traces.length === 0;
  link.addEventListener("input", () => {
    list.disabled = link.value !== "";
    const isUsable = link.value === "" || pastedId() !== undefined;
    link.setCustomValidity(isUsable ? "" : "This is not the link of a trace.");
  });
  const content = [
    el("p", {}, `Choose a trace on this server to set beside “${record.name}”.`),
    traces.length > 0 && el("label", { class: "field" }, "From your library", list),
    el("label", { class: "field" }, traces.length > 0 ? "Or paste its link" : "Its link", link),
  ];
  if (await showDialog("Compare two traces", content, { label: "Compare", tone: "primary" })) {
    location.assign(comparisonUrl(record.id, pastedId() ?? list.value));
  }
}
