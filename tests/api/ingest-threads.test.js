// How many threads an ingest starts, and that their number changes nothing.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { scratchFolder } from "../support/folders.js";
import { programWithIngest } from "../support/held_ingest.js";
import { generate, ingest, ingestProgram } from "../support/ingest.js";
import { startServerFor } from "../support/server.js";
import { generateTrace, pack } from "../support/traces.js";

/** Enough for several jobs of rows in each large table. */
const EVENTS = 200_000;

function tableDigests(trace) {
  const tables = trace.column("SELECT name FROM sqlite_master WHERE type = 'table'");
  const digests = tables.map((name) => `hex(sha3_query('SELECT * FROM ${name}')) AS ${name}`);
  return trace.objects(`SELECT ${digests.join()}`)[0];
}

for (const shape of ["mixed", "adrift", "stepped"]) {
  test(`every table of the shape ${shape} is the same for 1, 2 and 64 threads`, () => {
    const folder = generate(shape, EVENTS);
    const alone = ingest(folder, "--threads=1");
    assert.equal("clock_corrected" in alone.findings(), shape !== "mixed");
    const expected = tableDigests(alone);
    for (const threads of [2, 64]) {
      assert.deepEqual(tableDigests(ingest(folder, `--threads=${threads}`)), expected);
    }
  });
}

test("the states that one thread writes last are as those that 64 write at once", () => {
  const eventsOfManyJobs = 4_000_000;
  const folder = generate("ranks", eventsOfManyJobs);
  const [few, many] = [1, 64].map((threads) => ingest(folder, `--threads=${threads}`));
  // Pages are taken in turn, so this shows which of the two tables was finished later.
  const lastPage = (table) =>
    few.value(`SELECT max(pageno) FROM dbstat
                                         WHERE name = '${table}' AND pagetype = 'leaf'`);
  assert.ok(lastPage("states") > lastPage("waits"));
  assert.deepEqual(tableDigests(few), tableDigests(many));
});

const [, firstCore] = /^Cpus_allowed_list:\s*(\d+)/m.exec(
  readFileSync("/proc/self/status", "utf8"),
);
const ON_ONE_CORE = ["taskset", "-c", firstCore];
const STRACE = ["strace", "-f", "-e", "trace=prctl"];
const skip = spawnSync("strace", ["true"]).status !== 0 && "strace does not run here";
// LeakSanitizer does not work under strace.
const env = { ...process.env, ASAN_OPTIONS: "detect_leaks=0" };

/** Each worker beside the main thread names itself. */
const hasWorkers = (log) => readFileSync(log, "utf8").includes('PR_SET_NAME, "ingest"');

/** Runs the command with the script's own arguments added. */
function scriptOf(command) {
  return `#!/bin/sh\nexec ${command.map((word) => `'${word}'`).join(" ")} "$@"\n`;
}

describe("bound to one core", { skip }, () => {
  function startsWorkers(...options) {
    const folder = scratchFolder();
    const log = join(folder, "calls");
    const command = [ingestProgram, generateTrace("ranks"), "-o", join(folder, "trace.db")];
    const [program, ...args] = [...ON_ONE_CORE, ...STRACE, "-o", log, ...command, ...options];
    execFileSync(program, args, { env });
    return hasWorkers(log);
  }

  test("an ingest works on one thread, unless it is given more", () => {
    assert.equal(startsWorkers(), false);
    assert.equal(startsWorkers("--threads=2"), true);
  });

  test("a server's ingests work on one thread", async (t) => {
    const folder = scratchFolder();
    const [log, program] = [join(folder, "calls"), join(folder, "bound")];
    const traced = programWithIngest(scriptOf([...STRACE, "-o", log, ingestProgram]));
    writeFileSync(program, scriptOf([...ON_ONE_CORE, traced]), { mode: 0o755 });
    const server = await startServerFor(t, { program, env });
    assert.equal((await server.upload(pack(generateTrace("ranks")))).status, "ready");
    assert.equal(hasWorkers(log), false);
  });
});
