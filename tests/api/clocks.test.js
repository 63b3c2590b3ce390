// Clock correction on real traces and on CSV, from the command line and over REST.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { corpusPath, needsCorpus } from "../support/folders.js";
import { ingest } from "../support/ingest.js";
import { startServerFor, until } from "../support/server.js";
import { fileOf } from "../support/text.js";
import { generateTrace, pack } from "../support/traces.js";

const BACKWARD = "SELECT count(*) FROM messages WHERE receive_ns < send_ns";
const DURATIONS = "SELECT duration_ns FROM states";

function assertDurationsWithin(part, trace, reference) {
  const expected = reference.column(DURATIONS);
  for (const [id, duration] of trace.column(DURATIONS).entries()) {
    assert.ok(Math.abs(duration - expected[id]) <= part * expected[id] + 1, `state ${id}`);
  }
}

describe("real traces with faulty clocks", needsCorpus, () => {
  const open = (name, ...options) => ingest(corpusPath(`${name}.tar.gz`), ...options);

  test("otf2-skewed: the steps of all ranks start together again", () => {
    const trace = open("irregular/otf2-skewed");
    const recorded = open("irregular/otf2-skewed", "--clocks", "recorded");
    assert.deepEqual([recorded.value(BACKWARD), trace.value(BACKWARD)], [800, 0]);
    assert.deepEqual(recorded.findings(), { backward_message: 800 });
    assert.deepEqual(trace.findings(), { backward_message: 800, clock_corrected: 7 });
    const spread = trace.value(`
      SELECT max(spread) FROM (SELECT max(start_ns) - min(start_ns) AS spread FROM (
        SELECT start_ns, row_number() OVER (PARTITION BY process ORDER BY id) AS step
        FROM named_states WHERE region = 'step') GROUP BY step)`);
    assert.ok(spread < 2000, `${spread} ns`);
    assertDurationsWithin(0.001, trace, recorded);
  });

  test("eztrace-halo: each rank's own zero is found, and no length changes", () => {
    const trace = open("otf2/eztrace-halo");
    const recorded = open("otf2/eztrace-halo", "--clocks", "recorded");
    assert.ok(recorded.value(BACKWARD) > 0);
    assert.equal(trace.value(BACKWARD), 0);
    assert.equal(trace.value("SELECT sum(remaining) FROM causality"), 0);
    assertDurationsWithin(0.001, trace, recorded);
  });
});

describe("CSV clocks", () => {
  const csv = (time, ...rows) => fileOf(`${time},location,event,name,value\n${rows.join("\n")}\n`);

  test("a single clock row leaves the start to the barriers", () => {
    const first = ["500,a,enter,work", "1500,a,barrier", "2500,a,leave,work", "2500,a,clock,,2000"];
    const second = ["90,b,enter,work", "290,b,barrier", "490,b,leave,work", "490,b,clock,,800"];
    const trace = ingest(csv("ticks", ...first, ...second), "--clocks", "recorded");
    assert.deepEqual(trace.column("SELECT end_ns FROM collectives"), [1000, 1000]);
    assert.deepEqual(trace.column("SELECT start_ns FROM states"), [0, 600]);
    assert.deepEqual(trace.findings(), {});
  });

  test("barriers that are left a moment apart are no violation", () => {
    const rows = ["0,a,instant,go", "1000,a,barrier", "0,b,instant,go", "1001,b,barrier"];
    const trace = ingest(csv("time (us)", ...rows));
    assert.deepEqual(trace.column("SELECT end_ns FROM collectives"), [1000000, 1001000]);
    assert.deepEqual(trace.findings(), {});
  });
});

test("the owner switches clocks, and a state keeps its recorded time", async (t) => {
  const server = await startServerFor(t);
  const archive = pack(generateTrace("stepped", { events: 100_000 }));
  const path = `/api/v1/traces/${(await server.upload(archive, { clocks: "recorded" })).id}`;
  const before = await server.json(`${path}/clocks`);
  const recorded = await server.json(`${path}/states/20000`);
  assert.equal(before.clocks, "recorded");
  assert.ok(before.violations[0].remaining > 0);
  assert.ok(before.processes.every((process) => process.offset_ns === 0));

  await server.fetch(`${path}/reingest?clocks=corrected`, { method: "POST" });
  await until("the re-ingest ends", async () => (await server.json(path)).reingest === null);
  const after = await server.json(`${path}/clocks`);
  const corrected = await server.json(`${path}/states/20000`);
  assert.equal(after.clocks, "corrected");
  assert.equal(after.processes.length, 64);
  assert.equal(after.violations[0].recorded, before.violations[0].remaining);
  assert.equal(after.violations[0].remaining, 0);
  assert.notEqual(corrected.start_ns, recorded.start_ns);
  assert.ok(Math.abs(corrected.recorded_start_ns - recorded.start_ns) <= 2);
});
