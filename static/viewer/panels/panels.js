// The table of panels. A new panel is a file in this folder and a row here.

/** @import { Component } from "../store.js" */
/** @import { Trace } from "../trace.js" */
/** @import { Viewer } from "../viewer.js" */
import { hasActivities } from "../activities.js";
import { aboutPanel } from "./about.js";
import { activitiesPanel } from "./activities.js";
import { clocksPanel } from "./clocks.js";
import { findingsPanel } from "./findings.js";
import { legendPanel } from "./legend.js";
import { profilePanel } from "./profile.js";
import { selectionPanel } from "./selection.js";

/**
 * @typedef {"bottom" | "side"} DockName
 * @typedef {Component & {tools?: HTMLElement[]}} PanelContent Its tools stand beside the tabs.
 *
 * @typedef {object} Panel
 * @property {string} id Its name in links, which must never change.
 * @property {string} title
 * @property {DockName} dock
 * @property {(viewer: Viewer) => PanelContent} create It is created and rendered only when open.
 * @property {(trace: Trace) => number} [count] A figure for its tab.
 * @property {(trace: Trace) => boolean} [isFor] Without this, every trace has its tab.
 */

/** @type {Panel[]} */
export const PANELS = [
  { id: "profile", title: "Profile", dock: "bottom", create: profilePanel },
  { id: "selection", title: "Selection", dock: "bottom", create: selectionPanel },
  {
    id: "activities",
    title: "Activities",
    dock: "bottom",
    create: activitiesPanel,
    isFor: hasActivities,
  },
  {
    id: "findings",
    title: "Findings",
    dock: "bottom",
    create: findingsPanel,
    count: (trace) => trace.record.findings.length,
  },
  { id: "clocks", title: "Clocks", dock: "bottom", create: clocksPanel },
  { id: "legend", title: "Legend", dock: "side", create: legendPanel },
  { id: "about", title: "About", dock: "side", create: aboutPanel },
];

/** @param {string} id */
function dockOf(id) {
  return PANELS.find((panel) => panel.id === id)?.dock;
}

/**
 * @param {readonly string[]} open
 * @param {DockName} dock
 */
export function panelIn(open, dock) {
  return PANELS.find((panel) => panel.dock === dock && open.includes(panel.id));
}

/**
 * @param {readonly string[]} open
 * @param {DockName} dock
 */
export function withoutDock(open, dock) {
  return open.filter((id) => dockOf(id) !== dock);
}

/**
 * Keeps the first panel of each dock, and drops unknown ones.
 * @param {readonly string[]} ids
 */
export function onePerDock(ids) {
  const docks = ids.map(dockOf);
  return ids.filter((_, index) => docks[index] && docks.indexOf(docks[index]) === index);
}

/**
 * Opens a panel in place of the one in its dock.
 * @param {readonly string[]} open
 * @param {string} id
 */
export function withPanel(open, id) {
  return onePerDock([id, ...open]);
}
