// Where messages are too many to draw, one arrow stands for a bundle of them, and bears its count.

/** @import { Trace } from "../trace.js" */
import { div, el } from "../../shared/dom.js";
import {
  formatBytes,
  formatCount,
  formatDuration,
  formatWindow,
  plural,
} from "../../shared/format.js";
import { themeColour } from "../../shared/theme.js";

const LABEL_HEIGHT = 13;
const LABEL_PADDING = 3;
/** Where a label may stand, in steps of its width from its arrow. */
const LABEL_SIDES = [0, -1];

/**
 * Its ends are those of its longest message.
 * @typedef {object} Bundle
 * @property {number} from_ns
 * @property {number} to_ns
 * @property {number} first_sender
 * @property {number} first_receiver
 * @property {number} count
 * @property {number} bytes
 * @property {number} time_ns
 * @property {number} sender
 * @property {number} receiver
 * @property {number} send_ns
 * @property {number} receive_ns
 *
 * @typedef {{block: number, bundles: Bundle[]}} BundlesReply
 * @typedef {{x: number, y: number}} Point
 * @typedef {{message: Bundle, box: DOMRect}} Label
 */

/**
 * @param {Trace} trace
 * @param {Bundle} bundle
 * @param {number} block
 */
export function describeBundle(trace, bundle, block) {
  const { count, bytes, time_ns, from_ns, to_ns, send_ns, receive_ns } = bundle;
  /** @param {number} first */
  const nameOf = (first) => {
    const last = Math.min(first + block, trace.locations.length) - 1;
    return [...new Set([first, last])].map((id) => trace.locationName(id)).join(" to ");
  };
  const mean = formatDuration(time_ns / count);
  return div(
    "tooltip-part",
    el("strong", {}, `${nameOf(bundle.first_sender)} → ${nameOf(bundle.first_receiver)}`),
    div("", `${plural(count, "message")} · ${formatBytes(bytes)} · mean ${mean}`),
    div("soft", `Sent in ${formatWindow({ from: from_ns, to: to_ns })}`),
    div("soft", `The arrow is the longest: ${formatDuration(receive_ns - send_ns)}`),
  );
}

/**
 * @param {DOMRect} a
 * @param {DOMRect} b
 */
function overlap(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/**
 * Writes the counts beside their arrows, the largest first, where they cover no other.
 * @param {CanvasRenderingContext2D} context
 * @param {{message: Bundle, tail: Point, tip: Point}[]} arrows
 * @param {{width: number, height: number}} room
 * @returns {Label[]}
 */
export function paintCounts(context, arrows, room) {
  /** @type {Label[]} */
  const labels = [];
  const several = arrows.filter(({ message }) => message.count > 1);
  for (const { message, tail, tip } of several.sort((a, b) => b.message.count - a.message.count)) {
    const text = formatCount(message.count);
    const width = context.measureText(text).width + 2 * LABEL_PADDING;
    const middle = { x: (tail.x + tip.x) / 2, y: (tail.y + tip.y) / 2 };
    // The middle of a long arrow may be out of sight while an end is not.
    const { x, y } = [middle, tail, tip].find(({ y }) => y >= 0 && y <= room.height) ?? middle;
    const box = LABEL_SIDES.map((side) => x + side * width + (side < 0 ? -1 : 1) * LABEL_PADDING)
      .map((left) => new DOMRect(left, y - LABEL_HEIGHT / 2, width, LABEL_HEIGHT))
      .filter(({ left, right }) => left >= 0 && right <= room.width)
      .find((free) => !labels.some((label) => overlap(label.box, free)));
    if (box) {
      labels.push({ message, box });
      context.fillStyle = themeColour("surface");
      context.beginPath();
      context.roundRect(box.x, box.y, width, LABEL_HEIGHT, LABEL_PADDING);
      context.fill();
      context.fillStyle = themeColour("text");
      context.fillText(text, box.x + LABEL_PADDING, y + 1);
    }
  }
  return labels;
}

/**
 * @param {Label[]} labels
 * @param {Point} point
 */
export function bundleLabelledAt(labels, { x, y }) {
  return labels.find(({ box }) => overlap(box, new DOMRect(x, y)))?.message;
}
