// What an owner can do to a trace. Each action tells the user itself if it fails.

/** @import { Params } from "../shared/api.js" */
/** @import { TraceRecord } from "../shared/replies.js" */
/** @import { OptionsForm } from "./options.js" */
import { ApiError, apiUrl, request } from "../shared/api.js";
import { el } from "../shared/dom.js";
import { downloadBlob } from "../shared/download.js";
import { showDialog, toast } from "../shared/overlays.js";
import { authorization, send } from "../shared/token.js";
import { optionFields, optionsAskedBy, readingOptions } from "./options.js";

/** @param {unknown} thrown */
function report(thrown) {
  toast(ApiError.from(thrown).message);
}

/** @param {TraceRecord} record */
export async function deleteTrace(record) {
  await send("DELETE", apiUrl(`traces/${record.id}`)).catch(report);
}

/** @param {TraceRecord} record */
export async function askToDelete(record) {
  const warning = `“${record.name}” and its upload will be removed for good, and its link will stop working.`;
  const confirm = /** @type {const} */ ({ label: "Delete", tone: "danger" });
  if (await showDialog("Delete this trace?", [el("p", {}, warning)], confirm)) {
    await deleteTrace(record);
  }
}

/** @param {TraceRecord} record */
export async function askToRename(record) {
  const field = el("input", { value: record.name, required: "", "aria-label": "Name" });
  const answer = showDialog("Rename this trace", [field], { label: "Rename", tone: "primary" });
  field.select();
  if (await answer) {
    await send("PATCH", apiUrl(`traces/${record.id}`), { name: field.value }).catch(report);
  }
}

/** @param {TraceRecord} record */
export async function askToRelink(record) {
  const warning = `Everyone who has the present link to “${record.name}” will lose access to it.`;
  const confirm = /** @type {const} */ ({ label: "Replace link", tone: "danger" });
  if (await showDialog("Replace the link?", [el("p", {}, warning)], confirm)) {
    await send("POST", apiUrl(`traces/${record.id}/relink`)).then(
      () => toast("The trace has a new link."),
      report,
    );
  }
}

/**
 * @param {TraceRecord} record
 * @param {Params} options Those not given stay as they were.
 */
export async function reingest(record, options = {}) {
  await send("POST", apiUrl(`traces/${record.id}/reingest`, options)).catch(report);
}

/**
 * @param {TraceRecord} record
 * @param {string} explanation
 * @param {OptionsForm} options
 */
async function askToReingest(record, explanation, options) {
  const content = [el("p", {}, explanation), options.element];
  if (
    await showDialog("Read this trace again", content, { label: "Read again", tone: "primary" })
  ) {
    await reingest(record, options.read());
  }
}

/** @param {TraceRecord} record */
export function askForOptions(record) {
  const explanation =
    `“${record.name}” has ${record.clocks} clocks. Its link keeps working while it is read ` +
    "again, and options that you leave empty stay as they were.";
  return askToReingest(record, explanation, readingOptions(record.clocks === "recorded"));
}

/** @param {TraceRecord} record A failed one, whose cause asks for an option. */
export function askToRetry(record) {
  return askToReingest(record, record.error ?? "", optionFields(optionsAskedBy(record.error)));
}

/**
 * A plain link cannot carry the token, so the file goes through a blob.
 * @param {TraceRecord} record
 */
export async function downloadOriginal(record) {
  toast("Fetching the upload…");
  const url = apiUrl(`traces/${record.id}/original`);
  await request(url, { headers: authorization() }, async (response) => {
    downloadBlob(await response.blob(), fileNameOf(response) ?? record.name);
  }).catch(report);
}

/** @param {Response} response */
function fileNameOf(response) {
  const disposition = response.headers.get("Content-Disposition") ?? "";
  const encoded = /filename\*=UTF-8''([^;]+)/i.exec(disposition);
  return encoded ? decodeURIComponent(encoded[1]) : /filename="([^"]+)"/.exec(disposition)?.[1];
}
