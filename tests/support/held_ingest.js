// A server whose ingests pause until the test releases them, so that no test races an ingest.
// The server runs the tracedeck-ingest beside it, which here is a script in front of the real one.
import { copyFileSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buildFolder, scratchFolder } from "./folders.js";

export const HELD_PROGRESS = { stage: "held", progress: 0.25 };

const SCRIPT = `#!/bin/sh
here=$(dirname "$0")
echo $$ >>"$here/started"
echo "${HELD_PROGRESS.stage} ${HELD_PROGRESS.progress}" >&3
until [ -e "$here/released" ]; do sleep 0.02 3>&-; done
exec "$here/real" "$@"
`;

/** The path of a `tracedeck` that runs this script as its ingest. */
export function programWithIngest(script) {
  const folder = scratchFolder();
  const program = join(folder, "tracedeck");
  copyFileSync(join(buildFolder, "tracedeck"), program);
  writeFileSync(join(folder, "tracedeck-ingest"), script, { mode: 0o755 });
  return program;
}

export function holdIngests() {
  const program = programWithIngest(SCRIPT);
  const folder = dirname(program);
  symlinkSync(join(buildFolder, "tracedeck-ingest"), join(folder, "real"));
  writeFileSync(join(folder, "started"), "");
  return {
    /** For `startServer`. */
    program,
    /** The process ids of the ingests that have started. */
    started: () => readFileSync(join(folder, "started"), "utf8").match(/\d+/g)?.map(Number) ?? [],
    holdAgain: () => rmSync(join(folder, "released")),
    release: () => writeFileSync(join(folder, "released"), ""),
  };
}

/** A process that nobody has waited for yet counts as ended. */
export function hasEnded(pid) {
  try {
    return /^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return true;
  }
}
