// OTF2 traces whose files are cut short, missing, or very many.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { scratchFolder } from "../support/folders.js";
import { copyOf, ingest, ingestProgram, refusal, TraceFile } from "../support/ingest.js";
import { mpiRun, region, visit, writeOtf2 } from "../support/otf2.js";

describe("an event file that is cut short", () => {
  const CHUNK_BYTES = 256 * 1024;
  const VISITS = 25_000; // more than two chunks
  const STEP_NS = 10;
  const visits = Array.from({ length: VISITS }, (_, i) =>
    visit(0, 1, i * STEP_NS, i * STEP_NS + 1),
  );
  const whole = writeOtf2([
    ...mpiRun(2),
    region(1, "work"),
    ...visits.flat(),
    ...visit(1, 1, 0, 5),
  ]);
  const bytes = readFileSync(join(whole, "traces/0.evt"));

  /** The offset just after the enter, or the leave, at `time`: a timestamp, then three bytes. */
  function endOfEvent(time) {
    const timestamp = Buffer.alloc(9, 5);
    timestamp.writeBigUInt64LE(BigInt(time), 1);
    return bytes.indexOf(timestamp) + timestamp.length + 3;
  }

  function countEndingBy(size, offsetNs) {
    let [low, high] = [0, VISITS];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (endOfEvent(middle * STEP_NS + offsetNs) <= size) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  function checkCut(size, paddedSize = size) {
    const folder = copyOf(whole);
    truncateSync(join(folder, "traces/0.evt"), size);
    truncateSync(join(folder, "traces/0.evt"), paddedSize);
    const trace = ingest(folder);
    const [[entered, left, misplaced]] = trace.rows(`
      SELECT count(*), total(NOT unfinished), total(start_ns != id * ${STEP_NS})
      FROM states WHERE location = 0`);
    assert.deepEqual([entered, left], [countEndingBy(size, 0), countEndingBy(size, 1)]);
    assert.equal(misplaced, 0);
    assert.deepEqual(trace.column("SELECT duration_ns FROM states WHERE location = 1"), [5]);
    assert.equal(trace.findings().truncated_input, 1);
    assert.match(trace.findingText("truncated_input"), /traces\/0\.evt/);
  }

  const afterLeave = endOfEvent(15_000 * STEP_NS + 1);
  for (const [name, size] of Object.entries({
    "at its start": 0,
    "in the first header": 10,
    "in the first chunk": 1000,
    "just before a chunk's end": CHUNK_BYTES - 1,
    "at a chunk's end": CHUNK_BYTES,
    "in a later header": CHUNK_BYTES + 10,
    "after a leave": afterLeave,
    "in a leave": afterLeave - 1,
    "in a timestamp": afterLeave + 4,
    "after an enter": afterLeave + 12,
    "before its end mark": bytes.length - 2,
  })) {
    test(`${name} gives every whole event, and no more`, () => checkCut(size));
  }

  test("and filled with zeros, as after a crash of the file system, does too", () => {
    checkCut(afterLeave, bytes.length);
  });

  test("in a record and filled with zeros gives no event from the zeros", () => {
    checkCut(afterLeave - 1, bytes.length);
  });
});

describe("a location's files", () => {
  // Each rank numbers its regions in its own way, and rank 1's clock is ahead.
  const AHEAD = 5e14;
  const whole = writeOtf2(
    [
      ...mpiRun(2),
      region(0, "solve"),
      region(1, "output"),
      ["RegionMapping", 0, 0, 1],
      ["RegionMapping", 1, 1, 0],
      ["ClockOffset", 1, AHEAD, -AHEAD],
      ["ClockOffset", 1, AHEAD + 100, -AHEAD],
      ...visit(0, 0, 0, 30),
      ...visit(1, 0, AHEAD + 10, AHEAD + 20),
    ],
    "Score-P 8.4",
  );
  const statesOf = (trace) => trace.rows("SELECT process, region, start_ns FROM named_states");
  const without = (...files) => {
    const folder = copyOf(whole);
    for (const file of files) rmSync(join(folder, file));
    return folder;
  };

  test("local definitions map its ids and its clock", () => {
    assert.deepEqual(statesOf(ingest(whole)), [
      ["MPI Rank 0", "solve", 0],
      ["MPI Rank 1", "output", 10],
    ]);
  });

  for (const file of ["traces/1.evt", "traces/1.def"]) {
    test(`without ${file}, its row is empty and the others are whole`, () => {
      const trace = ingest(without(file));
      assert.deepEqual(statesOf(trace), [["MPI Rank 0", "solve", 0]]);
      assert.equal(trace.value("SELECT count(*) FROM locations"), 2);
      assert.deepEqual(trace.findings(), { missing_file: 1 });
      assert.ok(trace.findingText("missing_file").includes(file));
    });
  }

  test("Score-P's events with no local definitions at all are refused, not misnamed", () => {
    assert.match(refusal(without("traces/0.def", "traces/1.def")), /traces\/\*\.def\) are missing/);
  });
});

test("cut-off global definitions leave placeholders, and every event", () => {
  const folder = writeOtf2([
    ...mpiRun(2),
    region(9, "a"),
    ...visit(0, 9, 0, 1),
    ...visit(1, 9, 0, 2),
  ]);
  const afterTheClock = 50;
  assert.ok(statSync(join(folder, "traces.def")).size > 2 * afterTheClock);
  truncateSync(join(folder, "traces.def"), afterTheClock);
  const trace = ingest(folder);
  assert.deepEqual(trace.rows("SELECT region, duration_ns FROM named_states"), [
    ["Unknown region 9", 1],
    ["Unknown region 9", 2],
  ]);
  assert.match(trace.findingText("truncated_input"), /traces\.def/);
});

test("there may be more locations than open files", () => {
  const [ranks, openFiles] = [200, 40];
  const visits = Array.from({ length: ranks }, (_, rank) => visit(rank, 1, 0, rank));
  const folder = writeOtf2([...mpiRun(ranks), region(1, "work"), ...visits.flat()]);
  const output = join(scratchFolder(), "trace.db");
  const command = [ingestProgram, folder, "-o", output, "--threads", "4"];
  execFileSync("sh", ["-c", `ulimit -n ${openFiles} && exec "$@"`, "sh", ...command], {
    stdio: "pipe",
  });
  const durations = new TraceFile(output).column("SELECT duration_ns FROM states");
  assert.deepEqual(durations, [...Array(ranks).keys()]);
});
