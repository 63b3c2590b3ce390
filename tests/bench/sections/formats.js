// The other formats, each beside the program that people read it with today.
//
// A module in ../formats exports `cases`. Each has a `name`; `make(folder, scale)`, which writes a
// trace of `scale` times the full size and returns `{path, records}`; and optionally a `peer`
// (`{name, command(path, folder), atLeast}`: how many times faster we must be) or a `leastRate` in
// records a second.

import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { built, measureInTurn } from "../lib/programs.js";
import { bytes, count, duration, MIB, progress, times } from "../lib/report.js";
import { folderSize } from "../lib/workspace.js";

const MEMORY_LIMIT = 512 * MIB;
const MODULES = new URL("../formats/", import.meta.url);

export const title = "The other formats, beside their own tools";
export const needs = {};

async function measureCase(workspace, { name, make, peer }) {
  progress(name);
  const folder = workspace.scratchPath("format");
  const input = join(folder, "input");
  const database = join(folder, "trace.db");
  mkdirSync(input, { recursive: true });
  const { path, records } = await make(input, workspace.scale);
  const size = folderSize(input);
  const commands = [[built("tracedeck-ingest"), path, "-o", database]];
  if (peer) commands.push(peer.command(path, folder));
  const reset = () => rmSync(database, { force: true });
  const [ours, theirs] = await measureInTurn(commands, workspace.runs, reset);
  rmSync(folder, { recursive: true });
  return { size, rate: (1000 * records) / ours.ms, ours, theirs };
}

function judge(report, { name, peer, leastRate }, { rate, ours, theirs }) {
  report.atMost(`${name}, memory`, ours.memory, MEMORY_LIMIT, bytes);
  if (peer?.atLeast) {
    const ratio = theirs.ms / ours.ms;
    const target = `${name}: at least ${times(peer.atLeast)} as fast as ${peer.name}`;
    report.target(target, times(ratio), ratio >= peer.atLeast);
  }
  if (leastRate) {
    report.target(`${name}: ${count(leastRate)} records a second`, count(rate), rate >= leastRate);
  }
}

export async function run(workspace, report) {
  const rows = [];
  for (const file of readdirSync(MODULES)) {
    const { cases } = await import(new URL(file, MODULES));
    for (const one of cases.filter(({ name }) => name.includes(workspace.only))) {
      const figures = await measureCase(workspace, one);
      const { size, rate, ours, theirs } = figures;
      judge(report, one, figures);
      rows.push({
        trace: one.name,
        size: bytes(size),
        ingest: duration(ours.ms),
        "records a second": count(rate),
        "peak memory": bytes(ours.memory),
        beside: theirs ? `${one.peer.name}: ${duration(theirs.ms)}, ${bytes(theirs.memory)}` : "",
      });
    }
  }
  report.paragraph(`Wall time, the best of ${workspace.runs}.`);
  report.table(rows);
}
