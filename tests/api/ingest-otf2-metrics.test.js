// OTF2's metrics: every mode, type, scale and scope.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ingest } from "../support/ingest.js";
import {
  BASE,
  GROUP,
  LOCATION,
  location,
  METRIC_TIMING,
  METRIC_VALUE,
  mpiRun,
  PARADIGM,
  SCOPE,
  TYPE,
  UNDEFINED,
  writeOtf2,
} from "../support/otf2.js";

const ingestRecords = (...records) => ingest(writeOtf2(records));
const GAUGE = METRIC_VALUE.absolute | METRIC_TIMING.point;

function member(id, name, options = {}) {
  const {
    mode = GAUGE,
    type = TYPE.uint64,
    base = BASE.decimal,
    exponent = 0,
    unit = "W",
  } = options;
  return ["MetricMember", id, name, mode, type, base, exponent, unit];
}

const unsigned = (value) => [TYPE.uint64, value];
const signed = (value) => [TYPE.int64, value];
const real = (value) => [TYPE.double, new BigUint64Array(Float64Array.of(value).buffer)[0]];
const sample = (at, time, metric, ...values) => ["Metric", at, time, metric, ...values.flat()];

test("every mode keeps its name", () => {
  const modes = Object.entries(METRIC_VALUE)
    .flatMap(([value, valueBits]) =>
      Object.entries(METRIC_TIMING).map(([timing, bits]) => [
        `${value}_${timing}`,
        valueBits | bits,
      ]),
    )
    .filter(([name]) => !["absolute_start", "relative_start"].includes(name));
  const trace = ingestRecords(
    ...mpiRun(1),
    ...modes.map(([name, mode], id) => member(id, name, { mode })),
    ["MetricClass", 0, ...modes.keys()],
    sample(0, 0, 0, ...modes.map(() => unsigned(1))),
  );
  const expected = modes.map(([name]) => [name, name]).sort();
  assert.deepEqual(trace.rows("SELECT name, mode FROM counters ORDER BY name"), expected);
});

test("one record's values each have their own type and scale", () => {
  // The recorded value, its scale, and the stored value as SQL.
  const CASES = {
    "unsigned beyond 2^53": [unsigned(2n ** 53n + 1n), {}, "9007199254740993"],
    "unsigned beyond 2^63": [unsigned(2n ** 63n + 2n ** 62n), {}, "3.0 * (1 << 62)"],
    negative: [signed(-7), {}, "-7"],
    "most negative": [signed(-(2n ** 63n)), {}, "-9223372036854775807 - 1"],
    real: [real(-0.25), {}, "-0.25"],
    "not a number": [real(Number.NaN), {}, "NULL"],
    kibi: [unsigned(3), { base: BASE.binary, exponent: 10 }, "3072"],
    halves: [signed(-3), { base: BASE.binary, exponent: -1 }, "-1.5"],
    milli: [unsigned(1250), { exponent: -3 }, "1.25"],
    "real mega": [real(1.5), { exponent: 6 }, "1500000"],
    "scaled beyond 2^63": [
      unsigned(2n ** 62n),
      { base: BASE.binary, exponent: 2 },
      "4.0 * (1 << 62)",
    ],
  };
  const cases = Object.entries(CASES);
  const trace = ingestRecords(
    ...mpiRun(1),
    ...cases.map(([name, [[type], scale]], id) => member(id, name, { type, ...scale })),
    ["MetricClass", 0, ...cases.keys()],
    sample(0, 0, 0, ...cases.map(([, [value]]) => value)),
  );
  for (const [name, [, , stored]] of cases) {
    const sql = `SELECT value IS ${stored}, value FROM named_samples WHERE counter = '${name}'`;
    const [[isRight, value]] = trace.rows(sql);
    assert.ok(isRight, `${name} is ${value}`);
  }
});

test("members of one name are one counter only if their units agree", () => {
  const trace = ingestRecords(
    ...mpiRun(3),
    ...["W", "W", "J"].flatMap((unit, id) => [
      member(id, "rapl", { unit }),
      ["MetricClass", id, id],
      sample(id, 0, id, unsigned(1)),
    ]),
  );
  const counters = trace.rows(`SELECT unit, count(*) FROM counters JOIN counter_samples
                               ON counter = counters.id GROUP BY counter ORDER BY unit`);
  assert.deepEqual(counters, [
    ["J", 1],
    ["W", 2],
  ]);
});

describe("an instance's scope", () => {
  const power = [...mpiRun(2), member(0, "power"), ["MetricClass", 0, 0]];
  const samplesOf = (trace) =>
    trace.rows("SELECT counter, process, time_ns, value FROM named_samples ORDER BY 1, 2, 3");

  test("a location gets the samples that others record for it, in time order", () => {
    const trace = ingestRecords(
      ...power,
      ["MetricInstance", 1, 0, 0, SCOPE.location, 1],
      sample(0, 0, 1, unsigned(10)),
      sample(0, 20, 1, unsigned(30)),
      sample(1, 10, 0, unsigned(20)),
    );
    assert.deepEqual(trace.rows("SELECT location, time_ns, value FROM counter_samples"), [
      [1, 0, 10],
      [1, 10, 20],
      [1, 20, 30],
    ]);
  });

  test("another process gets them on its first location", () => {
    const trace = ingestRecords(
      ...power,
      location(5, 1, "OMP thread 1"),
      ["MetricInstance", 1, 0, 0, SCOPE.locationGroup, 1],
      sample(0, 0, 1, unsigned(10)),
    );
    const samples = trace.rows("SELECT counter, process, location FROM named_samples");
    assert.deepEqual(samples, [["power", "MPI Rank 1", "Master thread"]]);
  });

  test("a host's samples stay on their recorder, which is named after them", () => {
    const trace = ingestRecords(
      ...power,
      location(5, 1, "", LOCATION.metric),
      ["MetricInstance", 1, 0, 5, SCOPE.node, 0],
      sample(5, 0, 1, unsigned(10)),
    );
    assert.deepEqual(samplesOf(trace), [["power", "MPI Rank 1", 0, 10]]);
    assert.equal(trace.value("SELECT name FROM locations WHERE kind = 'metric'"), "power");
  });

  test("one recorder's several scopes are told apart by name", () => {
    const scopes = [
      [SCOPE.node, 0],
      [SCOPE.node, 1],
      [SCOPE.locationGroup, 0],
      [SCOPE.group, 2],
    ];
    const trace = ingestRecords(
      ...power,
      ["SystemTreeNode", 1, "host1", "node", UNDEFINED],
      ["Group", 2, "rack", GROUP.locations, PARADIGM.user, 0, 0, 1],
      ...scopes.flatMap((scope, i) => [
        ["MetricInstance", i + 1, 0, 0, ...scope],
        sample(0, 0, i + 1, unsigned(i)),
      ]),
    );
    assert.deepEqual(samplesOf(trace), [
      ["power (MPI Rank 0)", "MPI Rank 0", 0, 2],
      ["power (host0)", "MPI Rank 0", 0, 0],
      ["power (host1)", "MPI Rank 0", 0, 1],
      ["power (rack)", "MPI Rank 0", 0, 3],
    ]);
    assert.equal(trace.value("SELECT count(*) FROM counters"), scopes.length);
  });
});

test("values with no definition are kept under placeholders", () => {
  const trace = ingestRecords(
    ...mpiRun(1),
    member(0, "power"),
    ["MetricClass", 0, 0, 77],
    ["MetricInstance", 1, 78, 0, SCOPE.node, 0],
    sample(0, 0, 0, unsigned(1), unsigned(2)),
    sample(0, 0, 1, unsigned(3)),
    sample(0, 0, 79, unsigned(4)),
  );
  assert.deepEqual(trace.column("SELECT counter FROM named_samples ORDER BY value"), [
    "power",
    "Unknown metric 0.1",
    "Unknown metric 1",
    "Unknown metric 79",
  ]);
  assert.equal(trace.findings().undefined_reference, 3);
});
