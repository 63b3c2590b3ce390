// Messages, as arrows from the send to the end of the receive.

/** @import { Message, MessagesReply, UnmatchedMessage } from "../../shared/replies.js" */
/** @import { TimeScale } from "../time-window.js" */
/** @import { Trace } from "../trace.js" */
/** @import { Viewer } from "../viewer.js" */
/** @import { Scene } from "./scene.js" */
import { Feed } from "../../shared/feed.js";
import { formatCount } from "../../shared/format.js";
import { clamp, formatRanges } from "../../shared/numbers.js";
import { themeColour } from "../../shared/theme.js";

const MOST_ARROWS = 400;
/** Up to this many arrows are drawn at full strength; more would hide the states. */
const FEW_ARROWS = 70;
const FAINTEST = 0.2;
const STRONGEST = 0.85;
const HEAD_LENGTH = 6;
const HEAD_SPREAD = 0.42;
const SELECTED_WIDTH = 2;
const STUB_LENGTH = 7;
const STUB_KNOB = 3;
const POINTER_REACH = 3;

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{message: Message, tail: Point, tip: Point}} Arrow */

/**
 * Moves a point along its line to near the chart: at a deep zoom it can be too far for a canvas.
 * @param {Point} point
 * @param {Point} other
 * @param {TimeScale} scale
 * @returns {Point}
 */
function drawnNear(point, other, scale) {
  const x = clamp(point.x, -scale.width, 2 * scale.width);
  if (x === point.x || other.x === point.x) {
    return { x, y: point.y };
  }
  return { x, y: point.y + ((other.y - point.y) * (x - point.x)) / (other.x - point.x) };
}

/**
 * @param {Message[]} messages
 * @param {Scene} scene
 * @returns {Arrow[]}
 */
function place(messages, scene) {
  const { scale } = scene;
  return messages.flatMap((message) => {
    const tail = scene.pointOf(message.sender, message.send_ns);
    const tip = scene.pointOf(message.receiver, message.receive_ns);
    return tail && tip
      ? [{ message, tail: drawnNear(tail, tip, scale), tip: drawnNear(tip, tail, scale) }]
      : [];
  });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Arrow[]} arrows
 * @param {number} width
 */
function paintArrows(context, arrows, width) {
  const head = HEAD_LENGTH + width;
  context.strokeStyle = context.fillStyle = themeColour("arrow");
  context.lineWidth = width;
  for (const { tail, tip } of arrows) {
    const angle = Math.atan2(tip.y - tail.y, tip.x - tail.x);
    context.beginPath();
    context.moveTo(tail.x, tail.y);
    context.lineTo(tip.x, tip.y);
    context.stroke();
    context.beginPath();
    context.moveTo(tip.x, tip.y);
    for (const side of [angle - HEAD_SPREAD, angle + HEAD_SPREAD]) {
      context.lineTo(tip.x - head * Math.cos(side), tip.y - head * Math.sin(side));
    }
    context.fill();
  }
}

/**
 * An end with no partner is a short stroke that stops at a knob: after a send, before a receive.
 * @param {CanvasRenderingContext2D} context
 * @param {UnmatchedMessage[]} ends
 * @param {Scene} scene
 */
function paintStubs(context, ends, scene) {
  for (const { location, time_ns, is_send } of ends) {
    const point = scene.pointOf(location, time_ns);
    if (point) {
      const reach = is_send ? STUB_LENGTH : -STUB_LENGTH;
      const knob = { x: point.x + reach / 2, y: point.y + reach };
      context.beginPath();
      context.moveTo(point.x, point.y);
      context.lineTo(knob.x, knob.y);
      context.stroke();
      context.fillRect(knob.x - STUB_KNOB / 2, knob.y - STUB_KNOB / 2, STUB_KNOB, STUB_KNOB);
    }
  }
}

/** @param {Trace} trace */
export function hasMessages({ record }) {
  return (
    record.counts.messages > 0 || record.findings.some(({ kind }) => kind === "unmatched_message")
  );
}

/**
 * @param {Point} point
 * @param {Arrow} arrow
 */
function distanceTo({ x, y }, { tail, tip }) {
  const [right, down] = [tip.x - tail.x, tip.y - tail.y];
  const along = ((x - tail.x) * right + (y - tail.y) * down) / (right ** 2 + down ** 2 || 1);
  const share = clamp(along, 0, 1);
  return Math.hypot(tail.x + share * right - x, tail.y + share * down - y);
}

export class Arrows {
  /** What the reader should know about the arrows that are left out. */
  note = "";
  /** @type {Arrow[]} */
  #drawn = [];
  /** @type {Feed<MessagesReply>} */
  #feed;
  #viewer;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    this.#feed = new Feed(viewer.store.redraw);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Scene} scene
   */
  paint(context, scene) {
    const { trace, selection } = this.#viewer;
    const inSight = scene.locationRows.map((row) => row.location.id);
    const locations = scene.layout.isFitted ? null : formatRanges(inSight);
    const isWanted = scene.view.arrows && hasMessages(trace) && inSight.length > 0;
    const params = { ...scene.view.window, locations, limit: MOST_ARROWS, sample: 1 };
    this.#feed.want(isWanted ? trace.url("messages", params) : null);

    const reply = isWanted ? this.#feed.reply : null;
    const arrows = place(reply?.messages ?? [], scene);
    const selected = place(selection.details?.messages ?? [], scene);
    context.globalAlpha = clamp(FEW_ARROWS / arrows.length, FAINTEST, STRONGEST);
    paintArrows(context, arrows, 1);
    paintStubs(context, reply?.unmatched ?? [], scene);
    context.globalAlpha = 1;
    paintArrows(context, selected, SELECTED_WIDTH);
    this.#drawn = [...selected, ...arrows];
    this.note = this.#feed.error?.message ?? "";
    if (reply?.sampled) {
      const total = formatCount(reply.estimated_total);
      this.note ||= `Arrows show ${formatCount(arrows.length + reply.unmatched.length)} of about ${total} messages`;
    }
  }

  /** @param {Point} point */
  messageAt(point) {
    return this.#drawn.find((arrow) => distanceTo(point, arrow) <= POINTER_REACH)?.message;
  }
}
