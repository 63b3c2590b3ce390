// Generates and packs traces.
import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { buildFolder, scratchFolder } from "./folders.js";

const SMALL_EVENTS = 2000;

/** A new OTF2 trace, in a folder named `run`. `tracedeck-generate --help` lists the shapes. */
export function generateTrace(shape = "single", { events = SMALL_EVENTS, seed = 1 } = {}) {
  const folder = join(scratchFolder(), "run");
  const options = [`--events=${events}`, `--seed=${seed}`];
  execFileSync(join(buildFolder, "tracedeck-generate"), [shape, folder, ...options]);
  return folder;
}

/** Packs a folder as FOLDER.tgz, and returns that path. */
export function pack(folder) {
  const archive = `${folder}.tgz`;
  execFileSync("tar", ["czf", archive, "-C", dirname(folder), basename(folder)]);
  return archive;
}

/** The paths of all the files below a folder, relative to it. */
export function filesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((path) => statSync(join(folder, path)).isFile())
    .sort();
}
