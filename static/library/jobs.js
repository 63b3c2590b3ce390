// The traces that are on their way: being uploaded, being read, or failed.

/** @import { TraceRecord } from "../shared/replies.js" */
/** @import { Parcel } from "./parcels.js" */
import { ApiError, UNREACHABLE } from "../shared/api.js";
import { button, clipped } from "../shared/controls.js";
import { div, el, keepChildren, setText } from "../shared/dom.js";
import { formatBytes } from "../shared/format.js";
import { progressShare, progressText, setProgress } from "../shared/records.js";
import { deleteTrace } from "./actions.js";
import { upload } from "./upload.js";

// A server that refuses an upload midway closes the connection, and browsers drop its reply.
const BROKEN_UPLOAD =
  "The connection closed during the upload. The server may be down, or the trace may be " +
  "larger than it accepts (--max-upload).";

class JobCard {
  #status = div("job-status");
  #bar = el("progress", { "aria-label": "Progress" });
  #button;

  /**
   * @param {string} name
   * @param {() => void} onCancel
   */
  constructor(name, onCancel) {
    this.#button = button("Cancel", onCancel);
    const text = div("job-text", el("strong", {}, clipped(name)), this.#status, this.#bar);
    this.element = el("li", { class: "job" }, text, this.#button);
  }

  /**
   * @param {string} text
   * @param {number | null} fraction
   */
  showProgress(text, fraction) {
    setText(this.#status, text);
    setProgress(this.#bar, fraction);
  }

  /** @param {string} cause */
  showFailure(cause) {
    this.element.classList.add("failed");
    this.#status.role = "alert";
    setText(this.#status, cause);
    setText(this.#button, "Remove");
    this.#bar.remove();
  }
}

export class Jobs {
  element = el("ul", { class: "jobs", "aria-label": "Traces on their way" });
  /** @type {Set<JobCard>} */
  #uploads = new Set();
  /** @type {Map<string, JobCard>} By trace id. */
  #ingests = new Map();
  #sending = 0;
  #refresh;

  /** @param {() => Promise<void>} refresh Loads the library's records again. */
  constructor(refresh) {
    this.#refresh = refresh;
    addEventListener("beforeunload", (event) => {
      if (this.#sending > 0) {
        event.preventDefault();
      }
    });
  }

  /** @param {Parcel} parcel */
  async add(parcel) {
    const cancelling = new AbortController();
    const card = new JobCard(parcel.name, () => {
      cancelling.abort();
      this.#dropUpload(card);
    });
    this.#uploads.add(card);
    this.#render();
    if (parcel.members.length === 0) {
      card.showFailure("This folder holds no files.");
      return;
    }
    card.showProgress("Uploading", 0);
    this.#sending++;
    const failure = await upload(parcel, cancelling.signal, (sent, total) =>
      card.showProgress(`Uploading · ${formatBytes(sent)} of ${formatBytes(total)}`, sent / total),
    ).catch(ApiError.from);
    this.#sending--;
    if (failure) {
      card.showFailure(failure.status === UNREACHABLE ? BROKEN_UPLOAD : failure.message);
      return;
    }
    await this.#refresh();
    this.#dropUpload(card);
  }

  /** @param {TraceRecord[]} records Those that are not ready. */
  show(records) {
    this.#ingests = new Map(records.map((record) => [record.id, this.#ingestCard(record)]));
    this.#render();
  }

  /** @param {TraceRecord} record */
  #ingestCard(record) {
    const card =
      this.#ingests.get(record.id) ??
      new JobCard(record.name, () => deleteTrace(record).then(this.#refresh));
    if (record.status === "failed") {
      card.showFailure(record.error ?? "It could not be read.");
    } else {
      card.showProgress(progressText(record), progressShare(record));
    }
    return card;
  }

  /** @param {JobCard} card */
  #dropUpload(card) {
    this.#uploads.delete(card);
    this.#render();
  }

  #render() {
    const cards = [...this.#uploads, ...this.#ingests.values()];
    keepChildren(
      this.element,
      cards.map((card) => card.element),
    );
  }
}
