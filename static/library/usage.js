// How much of the server's disk, and of their quota, the owner's traces take.

import { el } from "../shared/dom.js";
import { formatBytes } from "../shared/format.js";

const NEARLY_FULL = 0.9;

/** @typedef {{used_bytes: number, quota_bytes: number | null}} Usage */

export function createUsage() {
  const meter = el("meter", {
    high: String(NEARLY_FULL),
    optimum: "0",
    "aria-label": "Quota used",
  });
  const words = el("span");
  const element = el("p", { class: "usage", hidden: "" }, meter, words);

  /** @param {Usage} usage */
  const show = ({ used_bytes: used, quota_bytes: quota }) => {
    element.hidden = quota === null && used === 0;
    meter.hidden = quota === null;
    if (quota === null) {
      words.textContent = `${formatBytes(used)} used`;
      return;
    }
    meter.value = used / quota;
    const advice = used >= quota ? ". Delete a trace to upload another." : "";
    words.textContent = `${formatBytes(used)} of ${formatBytes(quota)} used${advice}`;
  };
  return { element, show };
}
