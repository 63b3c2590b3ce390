// Ingest time, memory and file size for every shape of trace.

import { reportGrowth, reportIngests } from "../lib/ingest-table.js";
import { times } from "../lib/report.js";

const FLOOR_RATIO_LIMIT = 3;
const SIZE_RATIO_LIMIT = 2;

export const title = "Ingest beside the decoder's floor";
export const needs = {
  reads: ["small", "medium", "large", "real", "single", "wide", "counters", "deep"],
};

export async function run(workspace, report) {
  const figures = {};
  for (const key of needs.reads) figures[key] = await workspace.ingestFigures(key);
  const { medium, large, real } = figures;

  report.paragraph(`Wall time, the best of ${workspace.runs}; memory, the worst.`);
  reportIngests(report, Object.values(figures));
  for (const { name, ingest, floor } of [medium, large, real]) {
    report.atMost(`Ingest time ÷ floor, ${name}`, ingest.ms / floor.ms, FLOOR_RATIO_LIMIT, times);
  }
  for (const { name, databaseSize, archiveSize } of [medium, large]) {
    const ratio = databaseSize / archiveSize;
    report.atMost(`trace.db ÷ archive, ${name}`, ratio, SIZE_RATIO_LIMIT, times);
  }
  reportGrowth(report, medium, large);
}
