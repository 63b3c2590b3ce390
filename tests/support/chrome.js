// Writes small Chrome JSON traces. Times are in microseconds, as in the format.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./folders.js";

export function event(ph, name, ts, more = {}) {
  return { ph, name, ts, pid: 1, tid: 1, ...more };
}

export function slice(name, ts, dur, more = {}) {
  return event("X", name, ts, { dur, ...more });
}

export function metadata(name, args, more = {}) {
  return event("M", name, 0, { args, ...more });
}

/** A new folder. Each file is given as text, as bytes, or as a value to write as JSON. */
export function folderOf(files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content));
  }
  return folder;
}

export function fileOf(content) {
  return join(folderOf({ "trace.json": content }), "trace.json");
}

/** Each state's region, depth, start and length, the last two in microseconds. */
export function statesOf(trace) {
  return trace.rows(`SELECT region, depth, start_ns / 1e3, duration_ns / 1e3
                     FROM named_states ORDER BY id`);
}
