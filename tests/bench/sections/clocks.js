// What correcting clocks adds to an ingest.

import { rmSync } from "node:fs";
import { built, execute, measureInTurn } from "../lib/programs.js";
import { bytes, count, duration, MIB, progress, times } from "../lib/report.js";

const COST_LIMIT = 2;
const MEMORY_LIMIT = 512 * MIB;
const VIOLATIONS = "SELECT sum(recorded), sum(after_fit), sum(remaining) FROM causality";

export const title = "Clock correction";
export const needs = { reads: ["medium", "skewed", "stepped"] };

async function violationsOf(database) {
  const { stdout } = await execute(["sqlite3", database, VIOLATIONS]);
  return stdout.trim().split("|").map(Number);
}

export async function run(workspace, report) {
  const databases = needs.reads.map((key) => workspace.scratchPath(`${key}.db`));
  const commands = [];
  for (const [index, key] of needs.reads.entries()) {
    commands.push([built("tracedeck-ingest"), await workspace.anchor(key), "-o", databases[index]]);
  }
  progress("ingesting with faulty clocks");
  const ingests = await measureInTurn(commands, workspace.runs, () => {});
  const rows = [];
  for (const [index, { ms, memory }] of ingests.entries()) {
    const name = workspace.name(needs.reads[index]);
    const [recorded, fitted, remaining] = await violationsOf(databases[index]);
    rmSync(databases[index]);
    rows.push({
      trace: name,
      Tracedeck: duration(ms),
      "÷ sound clocks": times(ms / ingests[0].ms),
      "peak memory": bytes(memory),
      violations: count(recorded),
      "after the fit": count(fitted),
      remaining: count(remaining),
    });
    if (index > 0) {
      report.atMost(`Ingest time ÷ sound clocks, ${name}`, ms / ingests[0].ms, COST_LIMIT, times);
      report.atMost(`Ingest memory, ${name}`, memory, MEMORY_LIMIT, bytes);
    }
  }
  report.paragraph(
    `Wall time, the best of ${workspace.runs}. The traces differ only in their clocks.`,
  );
  report.table(rows);
}
