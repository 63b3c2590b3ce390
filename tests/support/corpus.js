// Checks that real traces give the figures that their formats' own tools report.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { corpusPath, needsCorpus } from "./folders.js";
import { ingest, refusal } from "./ingest.js";

const EXPECTED = ".expected.json";

export function assertNear(actual, expected, tolerance, what) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what} is ${actual}, not ${expected}`);
}

export function checkCount(sql) {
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
  const options = [...(format.options ?? []), ...(anchor ? ["--anchor", anchor] : [])];
  const trace = ingest(path, "--clocks", "recorded", ...options);
  for (const [figure, value] of Object.entries(figures)) {
    const check = format.figures?.[figure] ?? FIGURES[figure];
    assert.ok(check, `there is no check for ${figure}`);
    check(trace, value, format);
  }
  format.check?.(trace, name);
  assert.equal(trace.value("PRAGMA integrity_check"), "ok");
  assert.deepEqual(trace.rows("PRAGMA foreign_key_check"), []);
}

/**
 * One test for each trace in a folder of the corpus. `format` has:
 *   folder
 *   options     for the ingest
 *   refusals    the cause that must be named, for each unreadable trace
 *   records     the format's records that each become one row of a table
 *   otherShown  those that are shown in another way; all the rest must be counted as ignored
 *   figures     checks for figures that are particular to the format
 *   adjust      (expected, name): the figures where we rightly differ from the format's tools
 *   check       (trace, name): what else must hold
 */
export function describeCorpus(format) {
  describe(`the ${format.folder} corpus`, needsCorpus, () => {
    const files = readdirSync(corpusPath(format.folder));
    const pathOf = (file) => corpusPath(`${format.folder}/${file}`);
    for (const answers of files.filter((file) => file.endsWith(EXPECTED))) {
      const name = answers.slice(0, -EXPECTED.length);
      const input = files.find((file) => file.startsWith(`${name}.`) && file !== answers);
      const recorded = JSON.parse(readFileSync(pathOf(answers), "utf8"));
      const expected = format.adjust?.(recorded, name) ?? recorded;
      test(name, () => checkTrace(format, name, pathOf(input), expected));
    }
  });
}
