// What the timeline's tooltip says.

/** @import { Message } from "../../shared/replies.js" */
/** @import { Trace } from "../trace.js" */
/** @import { RowData } from "./row-data.js" */
/** @import { Hit } from "./scene.js" */
import { div, el } from "../../shared/dom.js";
import { formatBytes, formatDuration, formatInstant } from "../../shared/format.js";
import { tooltipLine } from "../canvas/tooltip.js";

/**
 * @param {Trace} trace
 * @param {Hit} hit
 * @param {RowData | undefined} data
 */
export function describeHit(trace, { location, depth, time, run }, data) {
  if (!run || !data) {
    return [];
  }
  /** @type {(region: number, figure: string) => HTMLElement} */
  const line = (region, figure) =>
    tooltipLine(trace.regions[region].colour, trace.regions[region].name, figure);
  const where = trace.locationName(location);
  if (run.state) {
    const { region, start, end, unfinished } = run.state;
    return [
      line(region, formatDuration(end - start)),
      div("soft", `${where} · from ${formatInstant(start)}${unfinished ? " · unfinished" : ""}`),
    ];
  }
  const { start, length, parts } = data.mixAt(
    depth,
    Math.max(run.start, Math.min(time, run.end - 1)),
  );
  return [
    ...parts.map(({ region, percent }) => line(region, percent > 0 ? `${percent}%` : "<1%")),
    div(
      "soft",
      `${where} · share of the ${formatDuration(length)} from ${formatInstant(start, length)}`,
    ),
  ];
}

/**
 * @param {Trace} trace
 * @param {Message} message
 */
export function describeMessage(trace, { sender, receiver, bytes, tag, send_ns, receive_ns }) {
  return div(
    "tooltip-part",
    el("strong", {}, `${trace.locationName(sender)} → ${trace.locationName(receiver)}`),
    div("soft", `${formatBytes(bytes)} in ${formatDuration(receive_ns - send_ns)} · tag ${tag}`),
  );
}
