// The ingest, and the views that depend on collectives and I/O, on traces that are full of both.

import { reportGrowth, reportIngests } from "../lib/ingest-table.js";
import { reportQueryGrowth } from "../lib/query-growth.js";
import { WIDTH } from "../lib/views.js";

const KEYS = ["mixedMedium", "mixedLarge"];
const REQUESTS = {
  costs: {},
  waits: {},
  critical_path: { locations: "0-31" },
  io: {},
  "activities/timeline": { width: WIDTH },
};

export const title = "A collective and a write in every step";
export const needs = { reads: KEYS, serves: KEYS };

export async function run(workspace, report) {
  const figures = [];
  for (const key of KEYS) figures.push(await workspace.ingestFigures(key));
  reportIngests(report, figures);
  reportGrowth(report, ...figures);
  await reportQueryGrowth(workspace, report, KEYS, REQUESTS);
}
