// Messages, as arrows from the send to the end of the receive.

/** @import { Message, MessagesReply, StateDetails, UnmatchedMessage } from "../../shared/replies.js" */
/** @import { Bundle, BundlesReply, Label } from "../communication/bundles.js" */
/** @import { TimeScale } from "../time-window.js" */
/** @import { Trace } from "../trace.js" */
/** @import { Viewer } from "../viewer.js" */
/** @import { Scene } from "./scene.js" */
import { div, el } from "../../shared/dom.js";
import { Feed } from "../../shared/feed.js";
import { formatBytes, formatDuration, plural } from "../../shared/format.js";
import { clamp, formatRanges } from "../../shared/numbers.js";
import { themeColour } from "../../shared/theme.js";
import {
  bundleBlots,
  bundleLabelledAt,
  describeBundle,
  paintCounts,
} from "../communication/bundles.js";
import { isSearching } from "../search/criteria.js";

const MOST_ARROWS = 400;
/** The square pixels that a bundle and its count get. */
const BUNDLE_ROOM = 7000;
const FEWEST_BUNDLES = 32;
/** Up to this many arrows are drawn at full strength; more would hide the states. */
const FEW_ARROWS = 70;
const FAINTEST_UPRIGHT = 0.35;
const FAINTEST_SLANTED = 0.65;
const UPRIGHT_REACH = 8;
const LINE_WIDTH = 1;
const HALO_WIDTH = 1;
const HALO_STRENGTH = 0.65;
const HEAD_LENGTH = 6;
const HEAD_SPREAD = 0.42;
const BUNDLE_WIDTH = 1.5;
const SELECTED_WIDTH = 2;
/** A state with more messages is a long caller, whose arrows would hide the rows. */
const MOST_SELECTED = 32;
const STUB_LENGTH = 7;
const STUB_KNOB = 3;
const POINTER_REACH = 3;

/** @typedef {{x: number, y: number}} Point */
/**
 * @template {Message | Bundle} [Subject=Message | Bundle]
 * @typedef {{message: Subject, tail: Point, tip: Point}} Arrow
 */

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
 * @template {Message | Bundle} Subject
 * @param {Subject[]} messages
 * @param {Scene} scene
 * @returns {Arrow<Subject>[]}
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
 * @param {Trace} trace
 * @param {Message} message
 */
function describeMessage(trace, { sender, receiver, bytes, tag, send_ns, receive_ns }) {
  return div(
    "tooltip-part",
    el("strong", {}, `${trace.locationName(sender)} → ${trace.locationName(receiver)}`),
    div("soft", `${formatBytes(bytes)} in ${formatDuration(receive_ns - send_ns)} · tag ${tag}`),
  );
}

/** @param {Arrow[]} arrows */
function arrowShapes(arrows) {
  const shapes = new Path2D();
  for (const { tail, tip } of arrows) {
    const angle = Math.atan2(tip.y - tail.y, tip.x - tail.x);
    shapes.moveTo(tail.x, tail.y);
    shapes.lineTo(tip.x, tip.y);
    shapes.moveTo(tip.x, tip.y);
    for (const side of [angle - HEAD_SPREAD, angle + HEAD_SPREAD]) {
      shapes.lineTo(tip.x - HEAD_LENGTH * Math.cos(side), tip.y - HEAD_LENGTH * Math.sin(side));
    }
    shapes.lineTo(tip.x, tip.y); // closePath takes Chromium longer, the longer the path is
  }
  return shapes;
}

/**
 * An end with no partner is a short stroke that stops at a knob: after a send, before a receive.
 * @param {UnmatchedMessage[]} ends
 * @param {Scene} scene
 */
function stubShapes(ends, scene) {
  const shapes = new Path2D();
  for (const { location, time_ns, is_send } of ends) {
    const point = scene.pointOf(location, time_ns);
    if (point) {
      const reach = is_send ? STUB_LENGTH : -STUB_LENGTH;
      const knob = { x: point.x + reach / 2, y: point.y + reach };
      shapes.moveTo(point.x, point.y);
      shapes.lineTo(knob.x, knob.y);
      shapes.rect(knob.x - STUB_KNOB / 2, knob.y - STUB_KNOB / 2, STUB_KNOB, STUB_KNOB);
    }
  }
  return shapes;
}

/**
 * A halo in the opposite shade sets the shapes off from a bar of any colour.
 * @param {CanvasRenderingContext2D} context
 * @param {Path2D} shapes
 * @param {{width?: number, strength?: number}} [style]
 */
function paintShapes(context, shapes, { width = LINE_WIDTH, strength = 1 } = {}) {
  context.save();
  context.lineJoin = "round";
  context.globalAlpha = HALO_STRENGTH * strength ** 2;
  context.strokeStyle = themeColour("surface");
  context.lineWidth = width + 2 * HALO_WIDTH;
  context.stroke(shapes);
  context.globalAlpha = strength;
  context.strokeStyle = context.fillStyle = themeColour("arrow");
  context.lineWidth = width;
  context.stroke(shapes);
  context.fill(shapes);
  context.restore();
}

/**
 * Upright arrows come in crowds, and fade first: those that slant show who waited for whom.
 * @param {CanvasRenderingContext2D} context
 * @param {Arrow[]} arrows
 */
function paintArrows(context, arrows) {
  const upright = arrows.filter(isUpright);
  const slanted = arrows.filter((arrow) => !isUpright(arrow));
  paintShapes(context, arrowShapes(upright), {
    strength: clamp(FEW_ARROWS / upright.length, FAINTEST_UPRIGHT, 1),
  });
  paintShapes(context, arrowShapes(slanted), {
    strength: clamp(FEW_ARROWS / slanted.length, FAINTEST_SLANTED, 1),
  });
}

/** @param {Arrow} arrow */
function isUpright({ tail, tip }) {
  return Math.abs(tip.x - tail.x) < UPRIGHT_REACH;
}

/** @param {Arrow} arrow */
function reversed({ message, tail, tip }) {
  return { message, tail: tip, tip: tail };
}

/** @param {StateDetails | null} selected */
function messagesToStress(selected) {
  return selected && selected.messages.length <= MOST_SELECTED ? selected.messages : [];
}

/** @param {Trace} trace */
export function hasUnmatched({ record }) {
  return record.findings.some(({ kind }) => kind === "unmatched_message");
}

/** @param {Trace} trace */
export function hasMessages(trace) {
  return trace.record.counts.messages > 0 || hasUnmatched(trace);
}

/**
 * @param {Bundle[]} bundles
 * @param {UnmatchedMessage[]} ends A sample.
 */
function describeCrowd(bundles, ends) {
  const total = bundles.reduce((sum, { count }) => sum + count, 0);
  const remarks = [
    total > 0 && `${plural(total, "message")} in ${plural(bundles.length, "bundle")}`,
    ends.length > 0 && "Ends with no partner are thinned",
  ];
  return remarks.filter(Boolean).join(" · ");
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
  /** @type {Feed<BundlesReply>} */
  #bundles;
  /** @type {Label[]} */
  #labels = [];
  #viewer;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    this.#feed = new Feed(viewer.store.redraw);
    this.#bundles = new Feed(viewer.store.redraw);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Scene} scene
   */
  paint(context, scene) {
    const { reply, bundles } = this.#fetch(scene);
    const messages = place(reply && !reply.sampled ? reply.messages : [], scene);
    const { loose, spines } = bundleBlots(messages.filter(isUpright));
    const singles = [...loose, ...messages.filter((arrow) => !isUpright(arrow))];
    const bundled = [...spines, ...place(bundles, scene)];
    const selected = place(messagesToStress(this.#viewer.selection.details), scene);
    paintArrows(context, singles);
    paintShapes(context, arrowShapes([...bundled, ...spines.map(reversed)]), {
      width: BUNDLE_WIDTH,
    });
    paintShapes(context, stubShapes(reply?.unmatched ?? [], scene));
    paintShapes(context, arrowShapes(selected), { width: SELECTED_WIDTH });
    const room = { width: scene.scale.width, height: scene.height };
    // A count's label would hide the marks of a search, and the critical path.
    const isMarked = isSearching(scene.view) || scene.view.criticalPath;
    this.#labels = isMarked ? [] : paintCounts(context, bundled, room);
    this.#drawn = [...selected, ...singles, ...bundled];
    const crowd = reply?.sampled ? describeCrowd(bundles, reply.unmatched) : "";
    this.note = (this.#feed.error ?? this.#bundles.error)?.message ?? crowd;
  }

  /**
   * Asks for the messages of the rows in sight, and for their bundles if they are too many.
   * @param {Scene} scene
   */
  #fetch(scene) {
    const { trace } = this.#viewer;
    const inSight = scene.locationRows.map((row) => row.location.id);
    const scope = this.#viewer.scope(scene.view);
    const params = scene.layout.isFitted ? scope : { ...scope, locations: formatRanges(inSight) };
    const isWanted = scene.view.arrows && hasMessages(trace) && inSight.length > 0;
    const sample = trace.url("messages", { ...params, limit: MOST_ARROWS, sample: 1 });
    this.#feed.want(isWanted ? sample : null);
    const reply = isWanted ? this.#feed.reply : null;
    if (reply?.sampled) {
      const fitting = Math.round((scene.scale.width * scene.height) / BUNDLE_ROOM);
      const limit = clamp(fitting, FEWEST_BUNDLES, MOST_ARROWS);
      this.#bundles.want(trace.url("messages/bundles", { ...params, limit }));
    } else {
      this.#bundles.forget();
    }
    return { reply, bundles: this.#bundles.reply?.bundles ?? [] };
  }

  /** @param {Point} point */
  describe(point) {
    const { trace } = this.#viewer;
    const subject =
      bundleLabelledAt(this.#labels, point) ??
      this.#drawn.find((arrow) => distanceTo(point, arrow) <= POINTER_REACH)?.message;
    if (!subject) {
      return [];
    }
    return "count" in subject
      ? [describeBundle(trace, subject)]
      : [describeMessage(trace, subject)];
  }
}
