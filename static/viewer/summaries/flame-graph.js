// The call tree as nested bars, each as wide as its inclusive time. It grows downwards, as the
// timeline's call stacks do.

/** @import { View } from "../view.js" */
/** @import { CallActions, CallForest, CallNode } from "./call-nodes.js" */
import { div, el } from "../../shared/dom.js";
import { formatDuration, formatPercent, plural } from "../../shared/format.js";
import { whenChanged } from "../../shared/pacing.js";
import { addTooltip, tooltipLine } from "../canvas/tooltip.js";
import { inclusiveSum, NodeElements } from "./call-nodes.js";

/** Of the whole width: about a pixel, and about three letters. */
const THINNEST = 0.0008;
const THINNEST_NAMED = 0.025;

/** @typedef {{left: number, width: number}} Extent In shares of the whole width. */

/**
 * Children that overlap in time can add up to more than their parent, and are then squeezed.
 * @param {CallNode[]} tops
 * @returns {Map<CallNode, Extent>} Depth first, without the nodes that are too thin to see.
 */
function layOut(tops) {
  const extents = new Map();
  /** @type {(nodes: CallNode[], room: Extent, roomNs: number) => void} */
  const place = (nodes, room, roomNs) => {
    const scale = room.width / Math.max(roomNs, inclusiveSum(nodes), 1);
    let { left } = room;
    for (const node of nodes) {
      const extent = { left, width: node.path.inclusive_ns * scale };
      if (extent.width >= THINNEST) {
        extents.set(node, extent);
        place(node.children, extent, node.path.inclusive_ns);
      }
      left += extent.width;
    }
  };
  place(tops, { left: 0, width: 1 }, 0);
  return extents;
}

export class FlameGraph {
  element = el("div", {
    class: "flame-graph",
    role: "tree",
    "aria-label": "Flame graph",
    "aria-multiselectable": "true",
  });
  #totalNs = 1;
  /** @type {NodeElements} */
  #bars;

  /** @param {CallActions} actions */
  constructor(actions) {
    this.#bars = new NodeElements(this.element, actions, (node, key) => this.#step(node, key));
    addTooltip(this.element, ({ target }) => this.#describe(this.#bars.nodeAt(target)));
  }

  /**
   * @param {CallForest} forest
   * @param {View} view
   */
  render(forest, view) {
    this.#build(forest);
    this.#bars.mark(view.region);
  }

  #build = whenChanged((/** @type {CallForest} */ forest) => {
    this.#totalNs = forest.totalNs || 1;
    const extents = layOut(forest.tops);
    const nodes = [...extents.keys()];
    this.#bars.show(nodes, (node) => this.#bar(node, /** @type {Extent} */ (extents.get(node))));
    const levels = Math.max(0, ...nodes.map(({ depth }) => depth + 1));
    this.element.style.setProperty("--levels", String(levels));
  });

  /**
   * @param {CallNode} node
   * @param {Extent} extent
   */
  #bar({ path, region, depth }, { left, width }) {
    const attributes = {
      role: "treeitem",
      "aria-level": String(depth + 1),
      "aria-label": `${region.label}, ${formatDuration(path.inclusive_ns)}`,
    };
    const bar = el("div", attributes, width >= THINNEST_NAMED && region.label);
    bar.style.setProperty("--depth", String(depth));
    bar.style.setProperty("--colour", region.colour);
    bar.style.left = `${100 * left}%`;
    bar.style.width = `${100 * width}%`;
    return bar;
  }

  /** @param {CallNode | undefined} node */
  #describe(node) {
    if (!node) {
      return [];
    }
    const { region, path } = node;
    const share = formatPercent(path.inclusive_ns / this.#totalNs);
    return [
      tooltipLine(region.colour, region.label, `${formatDuration(path.inclusive_ns)} · ${share}`),
      div("soft", `${plural(path.calls, "call")} · ${formatDuration(path.exclusive_ns)} exclusive`),
      div("soft", "Click to select a long call · double click to zoom"),
    ];
  }

  /**
   * @param {CallNode} node
   * @param {string} key
   */
  #step(node, key) {
    if (key === "ArrowUp" || key === "ArrowDown") {
      return key === "ArrowUp" ? node.parent : node.children[0];
    }
    const level = this.#bars.nodes.filter(({ depth }) => depth === node.depth);
    return level[level.indexOf(node) + (key === "ArrowLeft" ? -1 : 1)];
  }
}
