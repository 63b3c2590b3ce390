// What both pages say about a trace's record.

/** @import { TraceRecord } from "./replies.js" */
import { sentenceCase } from "./format.js";

/** How often a page asks about a trace that is not ready. */
export const POLL_MS = 500;

/** @param {TraceRecord} record */
export function isPending(record) {
  return record.status === "queued" || record.status === "ingesting";
}

/** @param {TraceRecord} record */
export function progressText(record) {
  if (record.status === "queued") {
    return "Waiting for its turn";
  }
  const stage = sentenceCase(record.stage || "reading");
  return record.progress > 0 ? `${stage} · ${Math.floor(record.progress * 100)}%` : `${stage}…`;
}

/** @param {TraceRecord} record */
export function countWarnings(record) {
  return record.findings.filter((finding) => finding.severity === "warning").length;
}
