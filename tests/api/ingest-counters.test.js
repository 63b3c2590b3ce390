// Broken counters are found, and sound ones are left alone.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import * as chrome from "../support/chrome.js";
import { GAUGE, writeCounters } from "../support/counters.js";
import { corpusPath, needsCorpus } from "../support/folders.js";
import { ingest } from "../support/ingest.js";
import { fileOf } from "../support/text.js";

const GARBAGE = 140486078337560;
const verdictsOf = (trace) =>
  Object.fromEntries(trace.rows("SELECT name, finding FROM counters WHERE finding NOT NULL"));
const faultsOf = (trace) => trace.column("SELECT fault FROM counter_samples ORDER BY id");

test("a jump, the standstill after it and the fall back are one fault", () => {
  const trace = ingest(writeCounters({ cycles: [[0, 5, GARBAGE, GARBAGE, 9, 9, 12]] }));
  const faults = [null, null, "implausible", "implausible", "reset", null, null];
  assert.deepEqual(faultsOf(trace), faults);
  assert.deepEqual(trace.findings(), { counter_implausible: 1 });
  assert.deepEqual(trace.rows("SELECT location, time_ns FROM findings"), [[0, 2e9]]);
});

test("garbage from the first sample on is implausible, but a large origin is not", () => {
  const trace = ingest(
    writeCounters({
      PAPI_FP_INS: [
        [GARBAGE, GARBAGE, GARBAGE],
        [0, 1, 2],
      ],
      PAPI_TOT_CYC: [[GARBAGE, GARBAGE, GARBAGE + 2e9]],
    }),
  );
  assert.deepEqual(verdictsOf(trace), { PAPI_FP_INS: "counter_implausible" });
});

test("only CPU events can be implausible or unavailable", () => {
  const cpuEvents = ["PAPI_L1_DCM", "instructions:u", "LLC-loads", "INST_RETIRED:ANY_P"];
  const others = ["rapl:::PACKAGE_ENERGY", "cuda:::INST_RETIRED", "page-faults", "cycles done"];
  const names = [...cpuEvents, ...others];
  for (const [values, kind] of [
    [[0, GARBAGE], "counter_implausible"],
    [[0, 0], "counter_unavailable"],
    [[7, 7], "counter_unavailable"],
  ]) {
    const trace = ingest(writeCounters(Object.fromEntries(names.map((name) => [name, [values]]))));
    assert.deepEqual(verdictsOf(trace), Object.fromEntries(cpuEvents.map((name) => [name, kind])));
  }
});

test("a counter that rests on some locations is available", () => {
  const resting = [0, 0];
  assert.deepEqual(ingest(writeCounters({ PAPI_FP_OPS: [resting, [0, 1]] })).findings(), {});
});

test("a clock too coarse to tell samples apart makes no jump", () => {
  const trace = ingest(writeCounters({ cycles: [[0, 3e6, 6e6]] }, { step: 0 }));
  assert.deepEqual(trace.findings(), {});
});

test("totals that wrap, or that each rank resets once, are no gauges", () => {
  const wraps = [Array.from({ length: 100 }, (_, i) => i % 20)];
  const resets = Array(8).fill([5, 0, 5]);
  const trace = ingest(writeCounters({ wraps, resets, gauge: [[5, 3, 6, 2, 7, 4]] }));
  assert.deepEqual(trace.findings(), { counter_reset: 4 + 8, counter_mode: 1 });
  assert.equal(trace.value("SELECT mode FROM counters WHERE name = 'gauge'"), "absolute_point");
});

test("CPU events given as a gauge are judged as totals if they keep rising", () => {
  const counters = { PAPI_TOT_CYC: [[0, 9, 12, 1, 4]], PAPI_TOT_INS: [[5, 3, 6, 2, 7, 4]] };
  const trace = ingest(writeCounters(counters, { mode: GAUGE }));
  assert.deepEqual(verdictsOf(trace), { PAPI_TOT_CYC: "counter_reset" });
});

describe("where the format states no mode, the samples decide it", () => {
  const courses = {
    PAPI_TOT_CYC: [0, 9, 12, 20, 31, 40],
    PAPI_TOT_INS: [5, 3, 6, 2, 7, 4],
    queue: [0, 1, 2, 3, 4, 5],
  };
  const samples = Object.entries(courses).flatMap(([name, values]) =>
    values.map((value, time) => ({ name, time, value })),
  );
  const rows = samples
    .map(({ name, time, value }) => `${time},0,counter,${name},${value}\n`)
    .sort();
  const files = {
    CSV: () => fileOf(`time (s),rank,event,name,value\n${rows.join("")}`),
    "Chrome JSON": () =>
      chrome.fileOf(
        samples.map(({ name, time, value }) => chrome.event("C", name, time, { args: { value } })),
      ),
  };
  for (const [format, write] of Object.entries(files)) {
    test(format, () => {
      const trace = ingest(write());
      assert.deepEqual(trace.column("SELECT mode FROM counters ORDER BY name"), [
        "accumulated_start",
        "accumulated_last",
        "absolute_next",
      ]);
      assert.deepEqual(trace.findings(), { counter_mode: 1 });
      assert.equal(trace.value("SELECT count(fault) FROM counter_samples"), 0);
    });
  }
});

describe("the corpus", needsCorpus, () => {
  const open = (name) => ingest(corpusPath(`${name}.tar.gz`));

  test("each broken counter gets its finding", () => {
    const trace = open("irregular/otf2-broken-counters");
    assert.deepEqual(verdictsOf(trace), {
      PAPI_BR_INS: "counter_reset",
      PAPI_FP_INS: "counter_implausible",
      PAPI_L2_DCM: "counter_unavailable",
      PAPI_L3_TCM: "counter_unavailable",
    });
    const advice = /PAPI_FP_INS.*papi_command_line.*perf_event_paranoid.*software events only/;
    assert.match(trace.findingText("counter_implausible"), advice);
  });

  test("power that claims to accumulate is a gauge, and energy near 1.5e14 is valid", () => {
    const trace = open("otf2/scorep-mi300-async-metrics");
    const modesOf = (word) =>
      trace.column(`SELECT DISTINCT mode FROM counters WHERE name LIKE '%${word}%'`);
    assert.deepEqual(modesOf("power"), ["absolute_point"]);
    assert.deepEqual(modesOf("energy"), ["accumulated_start"]);
    assert.deepEqual([...new Set(Object.values(verdictsOf(trace)))], ["counter_mode"]);
  });

  test("sound counters, and those that Score-P defines for profiles, get no finding", () => {
    for (const name of ["scorep-pingpong-papi", "lo2s-sampling", "scorep-nonblocking"]) {
      assert.deepEqual(verdictsOf(open(`otf2/${name}`)), {}, name);
    }
  });
});
