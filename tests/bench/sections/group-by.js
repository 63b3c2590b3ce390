// The whole run's timeline from the summaries, beside the same answer by SQL over the plain tables.

import { rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { measure } from "../lib/programs.js";
import { count, duration, progress, times } from "../lib/report.js";
import { WIDTH } from "../lib/views.js";

const SQL_FILE = fileURLToPath(new URL("group-by.sql", import.meta.url));
const SPEEDUP_TARGET = 100;

export const title = "The full view beside GROUP BY";
export const needs = { serves: ["medium"] };

/** Each request is the first of its server, so no cache of the server's can answer it. */
async function measureTimeline(workspace) {
  let best;
  for (let run = 0; run < workspace.runs; run++) {
    const reply = await workspace.withServer("medium", (server) =>
      server.ask("timeline", { width: WIDTH }),
    );
    if (!best || reply.ms < best.ms) best = reply;
  }
  return best;
}

async function measureSql(workspace, bucketNs) {
  const database = workspace.scratchPath("group-by.db");
  const download = await workspace.withServer("medium", (server) => server.ask("database"));
  await writeFile(database, download.body());
  progress("GROUP BY");
  const setShift = `.parameter set :shift ${Math.log2(bucketNs)}`;
  const command = ["sqlite3", "-init", "/dev/null", "-json", database, setShift];
  const figures = await measure([...command, `.read "${SQL_FILE}"`], workspace.runs);
  rmSync(database);
  return figures;
}

/** Shares are whole percentages, so they may be off by less than one. */
function countDifferences(timeline, sqlRows) {
  const expected = new Map(sqlRows.map((row) => [`${row.location}/${row.bucket}`, row]));
  let differences = 0;
  for (const { location, region, share } of timeline.rows) {
    region.forEach((found, bucket) => {
      const cell = expected.get(`${location}/${bucket}`) ?? { region: -1, ns: 0 };
      expected.delete(`${location}/${bucket}`);
      const shareError = Math.abs(share[bucket] - (100 * cell.ns) / timeline.bucket_ns);
      if (found !== cell.region || shareError >= 1) differences++;
    });
  }
  return differences + expected.size;
}

export async function run(workspace, report) {
  const reply = await measureTimeline(workspace);
  const timeline = reply.json();
  const sql = await measureSql(workspace, timeline.bucket_ns);
  const sqlRows = JSON.parse(sql.stdout);
  const differences = countDifferences(timeline, sqlRows);
  const speedup = sql.ms / reply.ms;

  report.paragraph(
    `${timeline.rows.length} rows by ${count(WIDTH)} pixels, the best of ${workspace.runs}. The ` +
      "request is a new server's first, over HTTP with gzip. The SQL, " +
      "tests/bench/sections/group-by.sql, runs in sqlite3.",
  );
  report.table([
    {
      trace: workspace.name("medium"),
      timeline: duration(reply.ms),
      "GROUP BY": duration(sql.ms),
      "÷ timeline": times(speedup),
      cells: count(sqlRows.length),
      "cells that differ": count(differences),
    },
  ]);
  report.target(
    `Full view: the same answer as GROUP BY, at least ${times(SPEEDUP_TARGET)} faster`,
    `${times(speedup)}, ${count(differences)} cells differ`,
    speedup >= SPEEDUP_TARGET && differences === 0,
  );
}
