// Whether a view costs the same on a trace ten times the size.

import { reportQueryGrowth } from "../lib/query-growth.js";
import { VIEW_REQUESTS, WIDTH } from "../lib/views.js";

const SEARCH = { pattern: "MPI_Wait*" };
const REQUESTS = {
  ...VIEW_REQUESTS,
  costs: {},
  waits: {},
  critical_path: {},
  efficiency: {},
  summary: {},
  "summary/locations": {},
  "summary/timeline": { buckets: WIDTH },
  callers: { region: "MPI_Allreduce" },
  matrix: { times: 1 },
  "messages/sizes": {},
  "messages/bundles": { limit: 200 },
  durations: SEARCH,
  states: { ...SEARCH, order: "longest", limit: 100 },
  "states/marks": { ...SEARCH, width: WIDTH },
};

export const title = "Queries at every zoom, over all locations";
export const needs = { serves: ["medium", "large"] };

export function run(workspace, report) {
  return reportQueryGrowth(workspace, report, needs.serves, REQUESTS);
}
