// One ingest of a billion events, beside that of a fifth as many.

import { reportGrowth, reportIngests } from "../lib/ingest-table.js";

export const title = "A billion events";
export const needs = { reads: ["large", "billion"] };

export async function run(workspace, report) {
  const large = await workspace.ingestFigures("large");
  const billion = await workspace.ingestFigures("billion", 1);
  report.paragraph(`${billion.name} is timed once, and ${large.name} ${workspace.runs} times.`);
  reportIngests(report, [large, billion]);
  reportGrowth(report, large, billion);
}
