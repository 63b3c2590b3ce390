// Whether a view costs the same on a trace ten times the size.

import { count, duration, percentile, progress, times } from "../lib/report.js";
import { seededRandom, VIEW_REQUESTS, WIDTH, windowAt } from "../lib/views.js";

const WINDOWS = 200;
const GROWTH_LIMIT = 1.5;
const GUIDE_MS = 30;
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

export const title = "Queries at every zoom";
export const needs = { serves: ["medium", "large"] };

/** The servers take turns, so that a disturbance of the machine hits both alike. */
async function measureRoute(servers, route) {
  const random = seededRandom(1);
  const latencies = servers.map(() => []);
  for (let step = 0; step < WINDOWS; step++) {
    const zoom = (step + random()) / WINDOWS;
    const place = random();
    for (const [index, server] of servers.entries()) {
      const parameters = { ...REQUESTS[route], ...windowAt(server.trace, zoom, place) };
      latencies[index].push((await server.ask(route, parameters)).ms);
    }
  }
  return latencies;
}

async function measureRoutes(servers, names, report) {
  const rows = [];
  for (const route of Object.keys(REQUESTS)) {
    progress(`asking ${route}`);
    const latencies = await measureRoute(servers, route);
    const [smaller, larger] = latencies.map((values) => percentile(values, 0.95));
    for (const [index, values] of latencies.entries()) {
      rows.push({
        route,
        trace: names[index],
        median: duration(percentile(values, 0.5)),
        p95: duration(percentile(values, 0.95)),
        slowest: duration(Math.max(...values)),
      });
    }
    report.atMost(
      `p95 of ${route}, ${names[1]} ÷ ${names[0]}`,
      larger / smaller,
      GROWTH_LIMIT,
      times,
    );
    report.atMost(`p95 of ${route}, ${names[1]} (a guide)`, larger, GUIDE_MS, duration);
  }
  return rows;
}

export async function run(workspace, report) {
  const names = needs.serves.map((key) => workspace.name(key));
  const rows = await workspace.withServer("medium", (medium) =>
    workspace.withServer("large", (large) => measureRoutes([medium, large], names, report)),
  );
  report.paragraph(
    `${count(WINDOWS)} windows a route, at random places, with lengths spread logarithmically ` +
      "from the whole run to 1 µs. Each covers all 64 locations, is asked once, and is timed to " +
      "the last byte of its gzipped reply.",
  );
  report.table(rows);
}
