// Writes small OTF traces. They are text, with all numbers in hexadecimal.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { constants, deflateSync } from "node:zlib";
import { scratchFolder } from "./folders.js";

export const hex = (number) => BigInt.asUintN(64, BigInt(number)).toString(16);

export const lines = (...records) => records.map((record) => `${record}\n`).join("");

/** A clock of 1 ns, and the functions 1 to 3, named A to C. */
export const BASICS = ['DV1.c.5"salmon"', "DTR3b9aca00", 'DF1G0NM"A"', 'DF2G0NM"B"', 'DF3G0NM"C"'];

/** One process's events, each given as [time, ...records]. */
export function events(process, ...steps) {
  const stepText = ([time, ...records]) => lines(hex(time), `*${hex(process)}`, ...records);
  return steps.map(stepText).join("");
}

/** As OTF compresses: a zlib stream that is flushed, and never finished. */
export const compressed = (text) => deflateSync(text, { finishFlush: constants.Z_FULL_FLUSH });

/** A new folder with the files, by name. Those that are null are left out. */
export function folderOf(files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    if (content !== null) writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** The files of a unified trace, run.otf, with one process for each list of steps. */
export function unified(definitions, ...processes) {
  const ids = processes.map((_, rank) => hex(rank + 1));
  const names = ids.map((id, rank) => `DP${id}NM"Process ${rank}"`);
  const files = {
    "run.otf": lines(...ids.map((id) => `${id}:${id}`)),
    "run.0.def": lines(...BASICS, ...names, ...definitions),
  };
  for (const [rank, steps] of processes.entries()) {
    files[`run.${ids[rank]}.events`] = events(rank + 1, ...steps);
  }
  return files;
}

/** The states as "location name start-end", with a "!" after those that are unfinished. */
export function statesOf(trace) {
  return trace.column(`
    SELECT location || ' ' || name || ' ' || start_ns || '-' || (start_ns + duration_ns)
           || iif(unfinished, '!', '')
    FROM states JOIN regions ON regions.id = region ORDER BY states.id`);
}
