// Nodes may have different numbers of cores, and their ranks so many threads.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../support/folders.js";
import { generate, ingest } from "../support/ingest.js";
import { runRanks, tablesOf } from "../support/ranks.js";

/** Each of the 64 locations then is a job, so that ranks of one thread would hold some back. */
const EVENTS = 10_000_000;

const withThreads = (count) => ["sh", "-c", `exec "$@" --threads=${count}`, "sh"];

test("ranks with different numbers of threads agree on their jobs", () => {
  const folder = generate("ranks", EVENTS);
  const path = join(scratchFolder(), "trace.db");
  const ended = runRanks([withThreads(1), withThreads(4)], [folder, "-o", path]);
  assert.equal(ended.status, 0, ended.stderr);
  assert.deepEqual(tablesOf(path), tablesOf(ingest(folder).path));
});
