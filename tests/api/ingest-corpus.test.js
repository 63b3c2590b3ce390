// Real traces give the figures that their formats' own tools report.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { corpusPath, needsCorpus } from "../support/folders.js";
import { ingest, refusal } from "../support/ingest.js";

const EXPECTED = ".expected.json";

// One row a folder of the corpus.
//   refusals     the cause that must be named, for each unreadable trace
//   records      the format's records that each become one row of a table
//   otherShown   those that are shown in another way; all the rest must be counted as ignored
const FORMATS = [
  {
    folder: "otf2",
    refusals: {
      "eztrace-killed": /no anchor file.*killed/s,
      "lo2s-aborted": /defines no location/,
      "scorep-definitions-only": /event files \(traces\/\*\.evt\) are missing/,
    },
    records: { ENTER: "states", MPI_COLLECTIVE_END: "collectives" },
    otherShown: /^(LEAVE|METRIC|MPI_(I?SEND|I?RECV|COLLECTIVE).*)$/,
  },
];

function assertNear(actual, expected, tolerance, what) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what} is ${actual}, not ${expected}`);
}

function checkCount(sql) {
  return (trace, expected) => assert.equal(trace.value(sql), expected);
}

function checkMessageEnds(isSend) {
  return checkCount(`SELECT (SELECT count(*) FROM messages) + count(*)
                     FROM unmatched_messages WHERE is_send = ${isSend}`);
}

/** Each time is rounded to 1 ns, so a sum may be off by that for each call, and each nested one. */
function checkRegions(trace, expected) {
  const totals = trace.objects(`
    WITH nested AS (
      SELECT parents.region, count(*) AS calls FROM states
      JOIN call_paths AS own ON own.id = call_path
      JOIN call_paths AS parents ON parents.id = own.parent GROUP BY 1)
    SELECT name, count(*) AS calls, ifnull(nested.calls, 0) AS nested,
           sum(duration_ns) AS inclusive_ns, sum(exclusive_ns) AS exclusive_ns
    FROM states JOIN regions ON regions.id = states.region LEFT JOIN nested USING (region)
    WHERE NOT unfinished GROUP BY name`);
  for (const [name, figures] of Object.entries(expected)) {
    const actual = totals.find((total) => total.name === name);
    assert.ok(actual, `${name} has no states`);
    const tolerances = { inclusive_ns: actual.calls, exclusive_ns: actual.calls + actual.nested };
    for (const [figure, value] of Object.entries(figures)) {
      assertNear(actual[figure], value, tolerances[figure] ?? 0, `${figure} of ${name}`);
    }
  }
}

function checkCounters(trace, expected) {
  const counts = trace.rows("SELECT counter, count(*) FROM named_samples GROUP BY counter");
  const actual = counts.map(([name, samples]) => [name, { samples }]);
  assert.deepEqual(Object.fromEntries(actual), expected);
}

function checkRecords(trace, expected, format) {
  let ignored = 0;
  for (const [record, count] of Object.entries(expected)) {
    const table = format.records[record];
    if (table) assert.equal(trace.value(`SELECT count(*) FROM ${table}`), count, record);
    else if (!format.otherShown.test(record)) ignored += count;
  }
  assert.equal(trace.findings().ignored_record ?? 0, ignored, "ignored records");
}

const FIGURES = {
  format: checkCount("SELECT format FROM trace"),
  locations: checkCount("SELECT count(*) FROM locations"),
  states: checkCount("SELECT count(*) FROM states WHERE NOT unfinished"),
  messages: checkCount("SELECT count(*) FROM messages"),
  sends: checkMessageEnds(1),
  receives: checkMessageEnds(0),
  counter_samples: checkCount("SELECT count(*) FROM counter_samples"),
  duration_ns: (trace, expected) =>
    assertNear(trace.value("SELECT duration_ns FROM trace"), expected, 1, "the duration"),
  regions: checkRegions,
  counters: checkCounters,
  record_counts: checkRecords,
};

function checkTrace(format, name, path, expected) {
  const { anchor, readable = true, notes: _notes, ...figures } = expected;
  if (!readable) {
    assert.match(refusal(path), format.refusals[name]);
    return;
  }
  const trace = ingest(path, "--clocks", "recorded", ...(anchor ? ["--anchor", anchor] : []));
  for (const [figure, value] of Object.entries(figures)) {
    assert.ok(FIGURES[figure], `there is no check for ${figure}`);
    FIGURES[figure](trace, value, format);
  }
  const lonely = trace.value("SELECT count(*) FROM unmatched_messages WHERE NOT is_send");
  assert.equal(lonely, 0, "receives with no send");
  assert.equal(trace.value("PRAGMA integrity_check"), "ok");
  assert.deepEqual(trace.rows("PRAGMA foreign_key_check"), []);
}

for (const format of FORMATS) {
  describe(`the ${format.folder} corpus`, needsCorpus, () => {
    const files = readdirSync(corpusPath(format.folder));
    const pathOf = (file) => corpusPath(`${format.folder}/${file}`);
    for (const answers of files.filter((file) => file.endsWith(EXPECTED))) {
      const name = answers.slice(0, -EXPECTED.length);
      const input = files.find((file) => file.startsWith(`${name}.`) && file !== answers);
      const expected = JSON.parse(readFileSync(pathOf(answers), "utf8"));
      test(name, () => checkTrace(format, name, pathOf(input), expected));
    }
  });
}

describe("the irregular corpus", needsCorpus, () => {
  const open = (name) => ingest(corpusPath(`${name}.tar.gz`), "--clocks", "recorded");

  test("a cut-off file gives the start of what the whole file would", () => {
    const trace = open("irregular/otf2-cut-off");
    const regionsOn = (at) => trace.column(`SELECT region FROM states WHERE location = ${at}`);
    const [whole, cut] = [regionsOn(0), regionsOn(1)];
    const keptShare = 20_000 / 47_974; // of the file's bytes
    assertNear(cut.length / whole.length, keptShare, 0.01, "the share of states kept");
    assert.equal(trace.value("SELECT sum(unfinished) FROM states WHERE location = 0"), 0);
    assert.equal(trace.findings().truncated_input, 1);
    assert.match(trace.findingText("truncated_input"), /traces\/1\.evt/);
  });

  test("with recorded clocks, backward messages stay and are counted", () => {
    const trace = open("irregular/otf2-skewed");
    const counts = trace.rows("SELECT count(*), sum(receive_ns < send_ns) FROM messages");
    assert.deepEqual(counts, [[1600, 800]]);
    assert.equal(trace.findings().backward_message, 800);
  });

  test("broken counters keep their raw samples", () => {
    const trace = open("irregular/otf2-broken-counters");
    const of = (figure, counter) =>
      trace.value(`SELECT ${figure} FROM named_samples WHERE counter = '${counter}'`);
    assert.equal(of("max(value) * 1e9 / max(time_ns)", "PAPI_TOT_CYC"), 2e9);
    assert.equal(of("max(value)", "PAPI_FP_INS"), 140486078337560);
    assert.equal(of("sum(value IS NULL)", "power"), 1);
    assert.ok(trace.column("SELECT name FROM counters").includes("PAPI_L3_TCM"));
  });

  test("of two anchors, traces.otf2 is taken and the other is named", () => {
    const trace = open("otf2/casita-two-anchors");
    assert.equal(trace.value("SELECT count(*) FROM counter_samples"), 0);
    assert.match(trace.findingText("several_traces"), /casita\.otf2/);
  });

  test("EZTrace's unaligned clocks give 13 backward messages", () => {
    assert.equal(open("otf2/eztrace-halo").findings().backward_message, 13);
  });
});
