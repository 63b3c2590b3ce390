// Writes small text traces, and reads back their states.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./folders.js";

/** The path of a new file whose name says nothing of its format. */
export function fileOf(content) {
  const path = join(scratchFolder(), "input");
  writeFileSync(path, content);
  return path;
}

export function utf16(text) {
  return Buffer.from(`\ufeff${text}`, "utf16le");
}

/** Each as "region start-end" in seconds, behind a dot for each depth; "!" marks the unfinished. */
export function statesOf(trace) {
  const rows = trace.rows(`SELECT name, depth, start_ns, duration_ns, unfinished FROM states
                           JOIN regions ON regions.id = region ORDER BY states.id`);
  return rows.map(([name, depth, start, duration, unfinished]) => {
    const span = `${start / 1e9}-${(start + duration) / 1e9}`;
    return `${".".repeat(depth)}${name} ${span}${unfinished ? "!" : ""}`;
  });
}

/** A CSV trace. Each call is [rank, name, from, to], in nanoseconds. */
export function fileOfCalls(calls) {
  const rows = calls.flatMap(([rank, name, from, to]) => [
    `${from},${rank},enter,${name}`,
    `${to},${rank},leave,${name}`,
  ]);
  return fileOf(["time (ns),rank,event,name", ...rows].join("\n"));
}
