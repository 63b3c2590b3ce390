// Runs tracedeck-ingest-mpi, and compares its files with those of one process.
//
// TRACEDECK_MPIRUN gives another launcher, for a build with another MPI.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { buildFolder, scratchFolder } from "./folders.js";
import { ingestProgram, TraceFile } from "./ingest.js";
import { MPIRUN } from "./mpirun.js";

const PATIENCE_MS = 300_000;
const NAME = "tracedeck-ingest-mpi";
const launcher = process.env.TRACEDECK_MPIRUN?.split(" ") ?? MPIRUN;

export const mpiIngestProgram = join(buildFolder, NAME);

/**
 * Runs one rank for each of `prefixes`, which is the start of its command line.
 * `causes` are the lines in which the program says why it failed.
 */
export function runRanks(prefixes, args) {
  const commands = prefixes.map((prefix) => [
    ":",
    "-np",
    "1",
    ...prefix,
    mpiIngestProgram,
    ...args,
  ]);
  const [program, ...options] = [...launcher, ...commands.flat().slice(1)];
  const temporary = scratchFolder();
  const ended = spawnSync(program, options, {
    encoding: "utf8",
    env: { ...process.env, TMPDIR: temporary },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: PATIENCE_MS,
  });
  assert.ifError(ended.error);
  const lines = ended.stderr.split("\n").filter((line) => line.startsWith(`${NAME}: `));
  return {
    ...ended,
    causes: lines.map((line) => line.slice(`${NAME}: `.length)),
    scratch: readdirSync(temporary).filter((name) => name.startsWith("tracedeck")),
  };
}

export const plainRanks = (count) => Array(count).fill([]);

/** A hash of each table, the private ones too. */
export function tablesOf(path) {
  const trace = new TraceFile(path);
  const names = trace.column("SELECT name FROM sqlite_master WHERE type = 'table'");
  const hashes = names.map((name) => `hex(sha3_query('SELECT * FROM ${name}')) AS ${name}`);
  return trace.objects(`SELECT ${hashes.join(", ")}`)[0];
}

/** Each count of ranks must write what one process does, or refuse as it does. Returns the file. */
export function assertSameAsOneProcess(input, counts, ...options) {
  const expected = join(scratchFolder(), "trace.db");
  const alone = spawnSync(ingestProgram, [input, "-o", expected, ...options], { encoding: "utf8" });
  const tables = alone.status === 0 && tablesOf(expected);
  for (const count of counts) {
    const folder = scratchFolder();
    const path = join(folder, "trace.db");
    const ended = runRanks(plainRanks(count), [input, "-o", path, ...options]);
    assert.equal(ended.status, alone.status, ended.stderr);
    assert.deepEqual(ended.scratch, []);
    assert.deepEqual(readdirSync(folder), tables ? ["trace.db"] : []);
    if (tables) {
      assert.deepEqual(tablesOf(path), tables, `with ${count} ranks`);
      assert.equal(new TraceFile(path).value("PRAGMA integrity_check"), "ok");
      assert.equal(ended.stdout, alone.stdout.replace(expected, path));
    } else {
      assert.deepEqual(ended.causes, [alone.stderr.replace("tracedeck-ingest: ", "").trimEnd()]);
    }
  }
  return new TraceFile(expected);
}
