// OTF traces whose files are compressed, shared, damaged, missing or never unified.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { scratchFolder } from "../support/folders.js";
import { ingest, ingestProgram, refusal, TraceFile } from "../support/ingest.js";
import {
  BASICS,
  compressed,
  events,
  folderOf,
  hex,
  lines,
  statesOf,
  unified,
} from "../support/otf.js";

const open = (files) => ingest(folderOf(files), "--clocks", "recorded");
const CALL = [
  [0, "E1"],
  [9, "L"],
];

function changed(files, change) {
  return Object.fromEntries(Object.entries(files).map(([name, text]) => change(name, text)));
}

describe("a unified trace", () => {
  const CALLS = 20_000; // many times what is read at once
  const steps = Array.from({ length: 2 * CALLS }, (_, i) =>
    i % 2 ? [7 * i, "L"] : [7 * i, `K1Y6V${hex(i)}`, "E1"],
  );
  const long = unified(['DK1Y6NM"step"T""'], steps, CALL);
  const short = unified([], CALL, CALL);

  test("is the same compressed, or with Windows line ends, and its folder is left alone", () => {
    const plain = open(long);
    assert.equal(plain.value("SELECT count(*) FROM state_attributes"), CALLS);
    const packed = changed(long, (name, text) =>
      name === "run.otf" ? [name, text] : [`${name}.z`, compressed(text)],
    );
    const windows = changed(long, (name, text) => [name, `\ufeff${text.replaceAll("\n", "\r\n")}`]);
    for (const files of [packed, windows]) {
      const folder = folderOf(files);
      const trace = ingest(join(folder, "run.otf"));
      assert.equal(trace.digest(), plain.digest());
      assert.deepEqual(trace.findings(), {});
      assert.deepEqual(readdirSync(folder).sort(), Object.keys(files).sort());
    }
  });

  test("may be written with long keywords", () => {
    const trace = open({
      "run.otf": "1:1",
      "run.0.def": lines(
        "DEFTIMERRESOLUTION 3b9aca00",
        'DEFPROCESS 1 NAME "p"',
        'DEFFUNCTION 1 GROUP 0 NAME "A"',
      ),
      "run.1.events": lines("0", "*1", "ENTER 1", "9", "*1", "LEAVE"),
    });
    assert.deepEqual(statesOf(trace), ["0 A 0-9"]);
  });

  test("that is cut gives every whole event, and not half a number", () => {
    const text = events(1, [0, "E1"], [3, "E2"], [4, "L"], [5, "E13"]).slice(0, -2);
    const trace = open({ ...short, "run.1.events": text });
    assert.deepEqual(statesOf(trace), ["0 A 0-4!", "0 B 3-4", "1 A 0-9"]);
    assert.match(trace.findingText("truncated_input"), /run\.1\.events/);
  });

  test("that is cut within its compression gives the start", () => {
    const whole = compressed(long["run.1.events"]);
    const cut = whole.subarray(0, whole.length / 2);
    const trace = open({ ...long, "run.1.events": null, "run.1.events.z": cut });
    const share = trace.value("SELECT count(*) FROM states WHERE duration_ns = 7") / CALLS;
    assert.ok(share > 0.45 && share < 0.55, `${share} of the states are left`);
    assert.equal(trace.findings().truncated_input, 1);
  });

  test("keeps its other locations when an event file is missing", () => {
    const trace = open({ ...short, "run.1.events": null });
    assert.deepEqual(statesOf(trace), ["1 A 0-9"]);
    assert.match(trace.findingText("missing_file"), /run\.1\.events/);
  });

  test("has placeholders and an assumed unit when its definitions are missing", () => {
    const trace = open({ ...short, "run.0.def": null });
    assert.equal(statesOf(trace)[0], "0 Unknown region 1 0-9000");
    assert.deepEqual(trace.findings(), {
      missing_file: 1,
      undefined_reference: 3,
      assumed_time_unit: 1,
    });
  });

  test("is whole when its master file is missing or cut", () => {
    const masters = [
      [null, "missing_file"],
      ["1:1\n", "truncated_input"],
      ["1:1\n2", "truncated_input"],
    ];
    for (const [master, finding] of masters) {
      const trace = open({ ...short, "run.otf": master });
      assert.deepEqual(statesOf(trace), ["0 A 0-9", "1 A 0-9"]);
      assert.deepEqual(trace.findings(), { [finding]: 1 });
    }
  });

  test("may have several processes in one stream", () => {
    const mixed = events(2, [0, "E2"]) + events(1, [1, "E1"], [2, "L"]) + events(2, [3, "L"]);
    const trace = open({ ...short, "run.otf": "1:1,2\n", "run.1.events": mixed });
    assert.deepEqual(statesOf(trace), ["0 A 1-2", "1 B 0-3"]);
  });

  test("may have more streams than can be open at once", () => {
    const folder = folderOf(unified([], ...Array(300).fill(CALL)));
    const output = join(scratchFolder(), "trace.db");
    execFileSync("sh", [
      "-c",
      'ulimit -n 256 && exec "$@"',
      "sh",
      ingestProgram,
      folder,
      "-o",
      output,
    ]);
    assert.equal(new TraceFile(output).value("SELECT count(*) FROM states"), 300);
  });

  test("is told from another in its folder, and from a list of times", () => {
    const other = changed(unified([], CALL), (name, text) => [name.replace("run", "run.2"), text]);
    const folder = folderOf({ ...short, ...other, "lunch.txt": "12:30\n13:15\n" });
    const trace = ingest(folder, "--anchor", "run.otf");
    assert.equal(statesOf(trace).length, 2);
    assert.match(trace.findingText("several_traces"), /: run\.2\.otf\. /);
    assert.equal(statesOf(ingest(folder, "--anchor", "run.2.otf")).length, 1);
  });

  test("is refused with no events, and a font is named as one", () => {
    assert.match(
      refusal(folderOf({ "run.otf": short["run.otf"] })),
      /only one file.*whole folder/s,
    );
    const empty = { ...short, "run.1.events": "", "run.2.events": null };
    assert.match(refusal(folderOf(empty)), /has no events.*killed/s);
    assert.match(refusal(folderOf({ "serif.otf": "OTTO\0\x0b\0\x80\0\x03" })), /a font/);
  });
});

describe("a trace that was never unified", () => {
  // Rank 1 has other tokens, a thread, and a clock that is 1000 ahead and gains a quarter.
  function streams(thread) {
    const twins = (first, second) =>
      [first, second].map((id) => `DPG${id}M1,2,NM"__MPI_COMM_OTHER__"`);
    return {
      "run.1.def": lines(...BASICS, 'DP1NM"Process 0"', ...twins(8, 9), 'DPGbM1,NM"__NODE__n1"'),
      "run.1.events": events(1, [0, "E1"], [10, "S2L8T0C8"], [20, "S2L8T0C9"], [300, "L"]),
      "run.2.def": lines(BASICS[0], 'DP2NM"Process 1"', ...twins(9, "a"), 'DPGbM2,NM"__NODE__n2"'),
      "run.2.events": events(2, [1000, "E1"], [1100, "R1L8T0Ca"], [1200, "R1L8T0C9"], [1400, "L"]),
      [`run.${hex(thread)}.def`]: lines(`DP${hex(thread)}NM"Thread 1:1"PT2`, 'DF1G0NM"C"'),
      [`run.${hex(thread)}.events`]: events(thread, [1040, "E1"], [1080, "L"]),
    };
  }
  const HEADER = ["<VTUCTL 5.14.4 3e8>", "1:0:0:"];
  const CLOCK = `${[1000, -1000, 1400, -1100].map(hex).join(":")}:`;
  const RANKS = ["*:1:", "0:0:1:0:", "*:2:100002:200002!:", CLOCK];
  const withControl = (text) => ({ ...streams(0x100002), "run.uctl": text });
  const CORRECTED = ["0 A 0-300", "1 C 0-300", "2 C 30-60"];
  const UNCORRECTED = ["0 A 0-300", "1 C 1000-1400", "2 C 1040-1080"];

  const LAYOUTS = {
    5.14: withControl(lines(...HEADER, ...RANKS)),
    "5.10": withControl(lines(...RANKS)),
    5.8: {
      ...streams(0x10002),
      "run.1.uctl": lines("1:", "0:0:1:0:"),
      "run.2.uctl": lines("2:65538", "1000:-1000:1400:-1100"),
    },
  };
  for (const [version, files] of Object.entries(LAYOUTS)) {
    test(`of VampirTrace ${version} gets its tokens mapped and its clocks corrected`, () => {
      const trace = open(files);
      assert.deepEqual(statesOf(trace), CORRECTED);
      assert.deepEqual(trace.rows("SELECT send_ns, receive_ns FROM messages"), [
        [10, 150],
        [20, 75],
      ]);
      assert.deepEqual(trace.column("SELECT rank || host FROM locations"), ["0n1", "1n2", "1n2"]);
      assert.deepEqual(trace.findings(), { unmerged_trace: 1 });
    });
  }

  test("gets no drift from a measurement that never took place", () => {
    const trace = open(withControl(lines(...RANKS.slice(0, -1), `3e8:${hex(-1000)}:1:0:`)));
    assert.equal(statesOf(trace)[1], "1 C 0-400");
  });

  test("is shown with its own clocks when the control file is missing or cut", () => {
    const whole = lines(...HEADER, ...RANKS);
    const cuts = [whole.slice(0, -5), whole.slice(0, whole.indexOf("0002")), lines(HEADER[0])];
    for (const text of [null, ...cuts]) {
      const trace = open(withControl(text));
      assert.deepEqual(statesOf(trace), UNCORRECTED);
      assert.match(trace.findingText(text ? "truncated_input" : "missing_file"), /run\.uctl/);
    }
  });

  test("leaves out the streams of an earlier, larger run", () => {
    const trace = open({ ...LAYOUTS["5.14"], "run.3.events": events(3, ...CALL) });
    assert.deepEqual(statesOf(trace), CORRECTED);
  });

  test("says what it can't do: enhanced synchronisation and I/O forwarding", () => {
    const enhanced = open(withControl(lines(...HEADER, ...RANKS, "1:3e8:10:")));
    assert.match(enhanced.findingText("ignored_record"), /VT_ETIMESYNC/);
    assert.match(refusal(folderOf(withControl(lines(HEADER[0], "1:2:1:", ...RANKS)))), /IOFSL/);
  });
});
