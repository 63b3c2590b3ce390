// Other programs that read the same traces.

import { freemem } from "node:os";
import { awaitOutput, measure, peakMemory, start, stop } from "../lib/programs.js";
import { bytes, duration, progress, times } from "../lib/report.js";

/** A little more than ViTE 1.2 was seen to take. */
const VITE_BYTES_PER_EVENT = 300;
const VITE_PARSED = "found during parsing";

export const title = "Ingest beside otf2-print and ViTE";
export const needs = { reads: ["small", "medium", "real"] };

async function measureVite(anchor, picture) {
  const started = performance.now();
  // It warns of every message, so grep keeps up with it better than this process would. Its path
  // is given, since the JavaScript tool of the same name may come first on PATH.
  const script = `exec /usr/bin/vite "$@" 2> >(grep --line-buffered '${VITE_PARSED}')`;
  const child = start(["bash", "-c", script, "bash", "-f", anchor, "-e", picture], {
    env: { ...process.env, QT_QPA_PLATFORM: "offscreen" },
  });
  try {
    await awaitOutput(child, new RegExp(VITE_PARSED));
    return { ms: performance.now() - started, memory: peakMemory(child) };
  } catch (error) {
    if (!child.signalCode) throw error;
    return { problem: `ended by ${child.signalCode}` };
  } finally {
    await stop(child);
  }
}

async function measurePrograms(workspace, key) {
  const { events, floor, ingest } = await workspace.ingestFigures(key);
  const anchor = await workspace.anchor(key);
  progress(`otf2-print and ViTE on ${workspace.name(key)}`);
  const viteFits = events * VITE_BYTES_PER_EVENT < freemem();
  return {
    Tracedeck: ingest,
    floor,
    "otf2-print --silent": await measure(["otf2-print", "--silent", anchor], workspace.runs),
    ViTE: viteFits
      ? await measureVite(anchor, workspace.scratchPath("vite.svg"))
      : { problem: "would not fit" },
  };
}

export async function run(workspace, report) {
  const rows = [];
  for (const key of needs.reads) {
    const programs = await measurePrograms(workspace, key);
    for (const [program, figures] of Object.entries(programs)) {
      rows.push({
        trace: workspace.name(key),
        program,
        time: figures.problem ?? duration(figures.ms),
        "÷ Tracedeck": figures.problem ? "" : times(figures.ms / programs.Tracedeck.ms),
        "peak memory": figures.problem ? "" : bytes(figures.memory),
      });
    }
  }
  report.paragraph(
    `Wall time, the best of ${workspace.runs}. ViTE runs once, until it has parsed the trace.`,
  );
  report.table(rows);
}
