// What the rows of a CSV trace mean.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { corpusPath, needsCorpus } from "../support/folders.js";
import { ingest, refusal } from "../support/ingest.js";
import { fileOf, statesOf } from "../support/text.js";

const COLUMNS = "location,event,name,value,peer,tag";
const csv = (...lines) => fileOf(`${lines.join("\n")}\n`);
const inSeconds = (...rows) => ingest(csv(`time (s),${COLUMNS}`, ...rows));
const inTicks = (...rows) => csv(`ticks,${COLUMNS}`, ...rows);

describe("the CSV corpus", needsCorpus, () => {
  test("seconds.csv", () => {
    const trace = ingest(corpusPath("irregular/seconds.csv"));
    assert.deepEqual(statesOf(trace), ["main 0-3", ".solve(int, int) 0.5-2", "main 0-2.5"]);
    assert.deepEqual(trace.findings(), {});
  });

  test("ticks.csv", () => {
    const trace = ingest(corpusPath("irregular/ticks.csv"));
    assert.deepEqual(trace.column("SELECT duration_ns FROM states"), [5e6, 5e6]);
    assert.deepEqual(trace.column("SELECT receive_ns - send_ns FROM messages"), [1e6, 1e6]);
    assert.deepEqual(trace.rows("SELECT counter, value FROM named_samples"), [["queue length", 3]]);
  });
});

describe("CSV events", () => {
  test("columns come in any order and case, and the others are attributes", () => {
    const trace = ingest(
      csv(
        "Name , EVENT TYPE,thread,Timestamp (µs),Rank,file",
        "solve,Enter,10,1700000000000000.001,2,a.c",
        "solve,LEAVE,10,1700000000000000.004,2,z.c",
        "mark,instant,9,1700000000000000.002,2,b.c",
      ),
    );
    assert.deepEqual(trace.rows("SELECT process, rank, name FROM locations"), [
      ["Rank 2", 2, "Thread 9"],
      ["Rank 2", 2, "Thread 10"],
    ]);
    assert.equal(trace.value("SELECT duration_ns FROM states"), 3);
    const attributes = JSON.parse(trace.value("SELECT attributes FROM state_attributes"));
    assert.deepEqual(attributes, { file: "a.c", "file at leave": "z.c" });
    assert.deepEqual(trace.rows("SELECT name, time_ns, attributes FROM instants"), [
      ["mark", 1, '{"file":"b.c"}'],
    ]);
  });

  test("counters keep integers exact, and a missing value is a gap", () => {
    const trace = inSeconds("0,a,counter,n,9007199254740993", "1,a,counter,n,", "2,a,counter,n,.5");
    const values = trace.column("SELECT CAST(value AS TEXT) FROM counter_samples");
    assert.deepEqual(values, ["9007199254740993", null, "0.5"]);
  });

  test("messages pair by peer and tag, also as pandas writes them", () => {
    const trace = inSeconds(
      ...["0,0,send,,8.0,1.0,1.0", "1,0,send,,16,1,2", "2,0,send,,4,7,1"],
      ...["3,1,receive,,16,0,2", "4,1,receive,,8,0,1"],
    );
    assert.deepEqual(trace.rows("SELECT bytes, tag, receive_ns FROM messages"), [
      [8, 1, 4e9],
      [16, 2, 3e9],
    ]);
    assert.deepEqual(trace.findings(), { undefined_reference: 1, unmatched_message: 1 });
  });

  test("other common spellings mean the same", () => {
    const trace = inSeconds(
      ...["0,000,begin,A", "1.0D-03,000,send,,NA,1,NA", "2.0d0,000,exit,A"],
      ...["0,001,begin,B", "1,001,recv,,NA,0,NA", "3,001,end,B"],
    );
    assert.deepEqual(statesOf(trace), ["A 0-2", "B 0-3"]);
    assert.deepEqual(trace.rows("SELECT send_ns, receive_ns FROM messages"), [[1e6, 1e9]]);
    assert.deepEqual(trace.findings(), {});
  });

  test("the n-th barriers of all locations are one collective", () => {
    const trace = inSeconds("1,a,barrier", "2,a,barrier", "1,b,barrier", "2,b,barrier");
    const sql = `SELECT operation, count(*), size FROM collectives
                 JOIN communicators ON communicators.id = communicator GROUP BY sequence`;
    assert.deepEqual(trace.rows(sql), Array(2).fill(["barrier", 2, 2]));
  });

  test("states that are never left, overlap or were never entered are reported", () => {
    const trace = inSeconds(
      ...["0,a,enter,A", "1,a,enter,B", "2,a,enter,C", "3,a,leave,B", "3,a,leave,X", "4,a,leave,"],
      ...["0,b,enter,A", "3,b,enter,B", "5,b,leave,A", "7,b,leave,B"],
    );
    assert.deepEqual(statesOf(trace), ["A 0-4", ".B 1-3", "..C 2-3!", "A 0-5", ".B 3-7"]);
    assert.deepEqual(trace.findings(), {
      unfinished_state: 1,
      overlapping_states: 1,
      unmatched_leave: 1,
    });
  });

  test("time that steps back keeps the order of the rows", () => {
    const trace = inSeconds("5,a,enter,A", "6,a,leave,A", "5.5,a,enter,B", "6.5,a,leave,B");
    assert.deepEqual(statesOf(trace), ["A 0-1", "B 1.000000005-2.000000005"]);
    assert.deepEqual(trace.findings(), { clock_step_back: 1 });
  });

  test("a wild time sets neither the origin nor the length", () => {
    const times = [100, 101, 102, 1e9, 104, 105];
    const trace = inSeconds(...times.map((time, i) => `${time},a,${i % 2 ? "leave" : "enter"},A`));
    assert.deepEqual(statesOf(trace), ["A 0-1", "A 2-2", "A 4-5"]);
    assert.deepEqual(trace.findings(), { time_outlier: 1 });
  });

  test("states with no name are kept, and a finding asks for one", () => {
    const trace = ingest(csv("time (s),rank,event,function", "0,3.0,enter,A", "1,3.0,leave,A"));
    assert.deepEqual(trace.rows("SELECT process, region FROM named_states"), [
      ["Rank 3", "Unnamed region"],
    ]);
    assert.match(trace.findingText("malformed_record"), /column called name at line 2/);
  });

  test("bad rows and unknown events are left out, and their lines are named", () => {
    const trace = inSeconds(
      "0,a,enter,A",
      "soon,a,leave,A",
      "1,a,yield",
      "2,a,leave,A",
      "3,,leave",
    );
    assert.deepEqual(statesOf(trace), ["A 0-2"]);
    assert.match(trace.findingText("malformed_record"), /no location .* line 6.*time .* line 3/);
    assert.match(trace.findingText("ignored_record"), /yield at line 4/);
  });
});

describe("CSV ticks", () => {
  const state = ["1000,a,enter,A", "4000,a,leave,A"];

  test("several clock rows make a piecewise-linear map that goes on past its ends", () => {
    const tick = (offset) => 18_000_000_000_000_000_000n + BigInt(offset);
    const path = inTicks(
      ...[`${tick(30)},a,clock,,6e9`, `${tick(0)},a,enter,A`, `${tick(15)},a,enter,B`],
      ...[`${tick(25)},a,leave,B`, `0x${tick(40).toString(16)},a,leave,A`],
      ...[`${tick(10)},a,clock,,1e9`, `${tick(20)},a,clock,,2e9`, `${tick(20)},a,clock,,2e9`],
    );
    assert.deepEqual(statesOf(ingest(path)), ["A 0-10", ".B 1.5-4"]);
  });

  test("a single clock row counts from the first event", () => {
    assert.deepEqual(statesOf(ingest(inTicks("2000,a,clock,,2e9", ...state))), ["A 0-6"]);
  });

  test("with no clock row, the tick rate serves, or the location is named", () => {
    assert.deepEqual(statesOf(ingest(inTicks(...state), "--tick-rate", "1500")), ["A 0-2"]);
    assert.match(refusal(inTicks(...state)), /ticks of "a".*--tick-rate/);
  });

  test("clock rows that give no rate are refused", () => {
    assert.match(refusal(inTicks(...state, "1000,a,clock,,0")), /only clock row of "a", in line 4/);
    const falling = inTicks(...state, "1000,a,clock,,9", "2000,a,clock,,8");
    assert.match(refusal(falling), /line 4 and line 5 contradict/);
  });
});

describe("a CSV header", () => {
  test("must state a unit, unless the user does", () => {
    const path = csv("time,rank,event,name", "0,0,enter,A", "2000,0,leave,A");
    assert.match(
      refusal(path),
      /no unit.*time \(s\), time \(ms\), time \(us\), time \(ns\) or ticks/,
    );
    assert.deepEqual(statesOf(ingest(path, "--time-unit", "ms")), ["A 0-2"]);
    assert.match(refusal(csv("time (min),rank,event", "0,0,enter"), "--time-unit", "s"), /no unit/);
  });

  test("must have each needed column once, and rows below it", () => {
    assert.match(refusal(csv("time (s),event,name", "0,enter,A")), /needs a column.*location/);
    assert.match(refusal(csv("time (s),ticks,rank,event", "0,0,0,enter")), /"ticks" after another/);
    assert.match(refusal(csv("time (s),rank,event")), /header but no events/);
  });

  test("is not seen in other tables", () => {
    assert.match(refusal(csv("rank,time (s)", "0,1.5")), /no trace that we can read/);
  });
});
