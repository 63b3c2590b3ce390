// The main costs of the window as ranked sentences, and its efficiencies.

/** @import { PanelContent } from "../panels.js" */
/** @import { Viewer } from "../viewer.js" */
/** @import { Cost, CostsReply, EfficiencyReply } from "../../shared/replies.js" */
import { softLine, textButton } from "../../shared/controls.js";
import { div, el, fill, span } from "../../shared/dom.js";
import { Feed } from "../../shared/feed.js";
import { formatDuration, formatPercent, formatWindow } from "../../shared/format.js";
import { whenChanged } from "../../shared/pacing.js";
import { shorten } from "../../shared/short-names.js";
import { shareBar } from "../panel-parts/cells.js";
import { Status } from "../panel-parts/status.js";
import { CsvLink, ToolRow } from "../panel-parts/tools.js";
import { chainOf } from "./chain.js";
import { efficiencyTree } from "./efficiency-tree.js";
import { keepingFocus, lead, showWorst } from "./parts.js";
import { costScopeOf } from "./scope.js";

const LOSSES_IN_SIGHT = 4;
const WHY_MORE =
  "That is of all threads' time. A gain is of the run's length, and can be larger: " +
  "while a few hold up the run, the rest need not all be waiting.";
const LITTLE_LOSS = 0.05;
const MOST_LETTERS_OF_NAME = 60;
/** A scope as short as `aten::` stays with its name. */
const AFTER_SCOPE = /(?<=\w{12}::)/;
const SPACE_BEFORE_UNIT = /(?<=\d) (?=(?:[nµm]?s|min|h)\b)/g;

/**
 * Keeps each figure on one line with its unit.
 * @param {string} sentence
 */
function unbroken(sentence) {
  return sentence.replace(SPACE_BEFORE_UNIT, "\u00a0");
}

/**
 * Lets a name that is longer than a line break after its scope, and not within a word.
 * @param {string} sentence
 */
function breakable(sentence) {
  return sentence.split(AFTER_SCOPE).flatMap((part, index) => (index ? [el("wbr"), part] : part));
}

/**
 * @param {Viewer} viewer
 * @param {Cost} cost
 */
function withShortNames({ trace }, { sentence, region, cause_region }) {
  const names = [region, cause_region].flatMap((id) => (id === null ? [] : trace.regions[id].name));
  return names.reduce(
    (text, name) => text.replaceAll(name, () => shorten(name, MOST_LETTERS_OF_NAME, () => 1)),
    sentence,
  );
}

/**
 * @param {Viewer} viewer
 * @param {Cost} cost
 */
function waitsLink({ store }, { kind, pattern, cause }) {
  const filter = kind === "straggler" ? { waitCause: cause } : { waitKind: pattern ?? undefined };
  return lead("Waits", "List these waits by call path", () => {
    store.update({ waitsBy: "call_path", waitKind: "", waitPath: null, waitCause: null });
    store.update(filter);
    store.showPanel("waits");
  });
}

/**
 * The figure that a line is ranked by: its gain where the server has one, and else its share.
 * @param {Cost} cost
 * @param {number} runNs
 */
function headline(cost, runNs) {
  const { joint_gain_ns, share, lost_ns, inferred } = cost;
  const gainNs = joint_gain_ns ?? cost.gain_ns;
  const colour = lost_ns > 0 ? "var(--series-2)" : "var(--series-1)";
  const meaning =
    gainNs === null
      ? el("span", { title: "Of all threads and GPUs" }, "of the time")
      : el(
          "span",
          { title: "How much sooner the run would end without this" },
          `to gain${joint_gain_ns === null ? "" : " together"}: ${formatDuration(gainNs)}`,
        );
  const doubt = { class: "badge", title: "The trace doesn't record whom these calls wait for" };
  return div(
    "cost-headline",
    shareBar(Math.min(gainNs === null ? share : gainNs / runNs, 1), colour),
    span("soft", meaning),
    inferred && el("span", doubt, "inferred"),
  );
}

/**
 * @param {Viewer} viewer
 * @param {Cost} cost
 * @param {number} runNs
 */
function costItem(viewer, cost, runNs) {
  const { worst_ns, worst_wait } = cost;
  const showIt = () => showWorst(viewer, cost);
  const title = "Show the worst instance";
  const words = unbroken(withShortNames(viewer, cost));
  const parts = breakable(words);
  const sentence = worst_ns === null ? div("", ...parts) : textButton(showIt, ...parts);
  sentence.classList.add("cost-sentence");
  if (words !== unbroken(cost.sentence)) {
    sentence.title = cost.sentence;
  }
  const links = div(
    "cost-links",
    worst_ns !== null && lead(`Worst: ${formatDuration(worst_ns)}`, title, showIt),
    worst_wait !== null &&
      lead("Cause", "Go to the work that the worst wait goes back to", () =>
        chainOf(viewer).showCause(worst_wait),
      ),
    cost.pattern !== null && waitsLink(viewer, cost),
  );
  return el("li", {}, headline(cost, runNs), sentence, links);
}

/** @param {CostsReply} reply */
function largestGainShare({ costs, window_ns }) {
  return Math.max(0, ...costs.map((cost) => cost.joint_gain_ns ?? cost.gain_ns ?? 0)) / window_ns;
}

/** @param {CostsReply} reply */
function verdict(reply) {
  const { lost_share } = reply;
  if (lost_share === null) {
    return "Nothing runs in this window";
  }
  if (lost_share === 0) {
    return "No loss is found in this window";
  }
  const figure = formatPercent(Math.min(lost_share, 1));
  // A few locations that lose little of all time can still hold up the whole run.
  const isLittle = Math.max(lost_share, largestGainShare(reply)) < LITTLE_LOSS;
  return `${isLittle ? "Only " : ""}${figure} of the time is lost`;
}

/**
 * In the order of the reply, which has the losses first.
 * @param {Viewer} viewer
 * @param {CostsReply} reply
 * @param {HTMLDetailsElement} more It outlasts the reply, so that it stays open.
 */
function costSections(viewer, reply, more) {
  const list = (/** @type {Cost[]} */ costs) =>
    el("ol", {}, ...costs.map((cost) => costItem(viewer, cost, reply.window_ns)));
  const losses = reply.costs.filter(({ lost_ns }) => lost_ns > 0);
  const work = reply.costs.filter(({ lost_ns }) => lost_ns === 0);
  const smaller = losses.slice(LOSSES_IN_SIGHT);
  fill(more, el("summary", {}, `${smaller.length} more`), list(smaller));
  const lossPart = [
    el("h2", { title: "Shares are of the time of all threads and GPUs" }, verdict(reply)),
    losses.length > 0 && largestGainShare(reply) > (reply.lost_share ?? 0) && softLine(WHY_MORE),
    losses.length > 0 && list(losses.slice(0, LOSSES_IN_SIGHT)),
    smaller.length > 0 && more,
  ];
  const workPart = work.length > 0 ? [el("h2", {}, "Most work"), list(work)] : [];
  return [...lossPart, ...workPart];
}

/**
 * What the efficiencies and the ranking cover.
 * @param {Viewer} viewer
 * @param {CostsReply} reply
 */
function spanLine(viewer, { from_ns, to_ns, startup }) {
  const window = { from: from_ns, to: to_ns };
  const covered = lead(unbroken(formatWindow(window)), "Zoom to this span", () =>
    costScopeOf(viewer).goTo({ window }),
  );
  return el("p", { class: "soft" }, "Covers ", covered, `. ${unbroken(startup?.sentence ?? "")}`);
}

/**
 * @param {Viewer} viewer
 * @returns {PanelContent}
 */
export function costsPanel(viewer) {
  const { trace, store } = viewer;
  /** @type {Feed<CostsReply>} */
  const costs = new Feed(store.redraw);
  /** @type {Feed<EfficiencyReply>} */
  const efficiency = new Feed(store.redraw);
  const scope = costScopeOf(viewer);
  const csv = new CsvLink(trace, "costs");
  const tools = new ToolRow([], [csv]);
  const status = new Status();
  const more = el("details");
  const overall = div("");
  const ranking = div("");
  const caveats = div("");
  const element = div("costs", status.element, overall, ranking, caveats);

  const show = whenChanged(
    (/** @type {CostsReply} */ reply, /** @type {EfficiencyReply | null} */ figures) => {
      const gaps = reply.caveats.map(({ sentence }) => sentence);
      if (figures?.unavailable) {
        gaps.push(`No efficiencies: ${figures.unavailable}`);
      }
      fill(
        overall,
        figures && !figures.unavailable && efficiencyTree(figures),
        spanLine(viewer, reply),
      );
      fill(
        caveats,
        gaps.length > 0 && el("h2", {}, "What the trace can't show"),
        ...gaps.map((gap) => softLine(gap)),
      );
    },
  );
  const rank = whenChanged((/** @type {CostsReply} */ reply) =>
    keepingFocus(element, () => fill(ranking, ...costSections(viewer, reply, more))),
  );
  return {
    element,
    tools: tools.elements,
    render(view) {
      const params = scope.params(view);
      costs.want(trace.url("costs", params));
      efficiency.want(trace.url("efficiency", params));
      csv.point(params);
      tools.say(scope.text(view));
      status.show({ reply: costs.reply, error: costs.error ?? efficiency.error });
      element.ariaBusy = String(costs.loading);
      if (costs.reply) {
        rank(costs.reply);
        show(costs.reply, efficiency.reply);
      }
    },
  };
}
