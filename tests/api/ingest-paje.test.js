// Paje traces: the corpus gives pj_dump's figures, and small files show each rule.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { checkCount, describeCorpus } from "../support/corpus.js";
import { ingest, refusal } from "../support/ingest.js";
import { PAJE_HEADER, pajeText } from "../support/paje.js";
import { fileOf, statesOf, utf16 } from "../support/text.js";

/** Its last line pushes a state, which pj_dump counts and we mark as unfinished. */
function withoutLastPush(expected) {
  const Scheduling = { ...expected.regions.Scheduling, calls: 12 };
  return { ...expected, states: expected.states - 1, regions: { ...expected.regions, Scheduling } };
}

describeCorpus({
  folder: "paje",
  options: ["--time-unit", "s"],
  records: { PajeNewEvent: "instants" },
  otherShown: /^Paje/,
  adjust(recorded, name) {
    // A container that nothing happens in gets no location.
    const { containers: _containers, ...expected } = recorded;
    return name === "starpu-unsorted" ? withoutLastPush(expected) : expected;
  },
  figures: {
    locations: checkCount(`SELECT count(DISTINCT substr(name, 1, instr(name || ' (', ' (') - 1))
                           FROM locations WHERE states > 0`),
  },
  check(trace, name) {
    assert.deepEqual(trace.findings(), name === "starpu-unsorted" ? { unfinished_state: 1 } : {});
  },
});

const DEFINITIONS = [
  "containerType P 0 Process",
  "stateType S P State",
  'variableType V P load "1 1 1"',
  "eventType E P Mark",
  "linkType L 0 P P Transfer",
  "create 0 p1 P 0 first",
  "create 0 p2 P 0 second",
];
const FIRST_LINE = pajeText(DEFINITIONS).split("\n").length;

const textOf = (...lines) => pajeText([...DEFINITIONS, ...lines]);
const open = (content) => ingest(fileOf(content), "--time-unit", "s");
const traceOf = (...lines) => open(textOf(...lines));

describe("Paje states", () => {
  test("a set state ends all open ones, and the last one ends with the trace", () => {
    const trace = traceOf("set 0 S p1 A", "push 1 S p1 B", "set 2 S p1 C", "event 5 E p2 end");
    assert.deepEqual(statesOf(trace), ["A 0-2", ".B 1-2", "C 2-5"]);
    assert.deepEqual(trace.findings(), {});
  });

  test("a reset ends them, and so does the end of a container around theirs", () => {
    const trace = traceOf(
      ...["create 0 t P p1 inner", "push 0 S t A", "reset 1 S t", "reset 1 S t", "push 2 S t B"],
      ...["destroy 3 P p1", "destroy 4 P p2"],
    );
    assert.deepEqual(statesOf(trace), ["A 0-1", "B 2-3"]);
    assert.equal(trace.value("SELECT duration_ns FROM trace"), 4e9);
    assert.deepEqual(trace.findings(), {});
  });

  test("a push with no pop is marked, and a pop with no push is left out", () => {
    const trace = traceOf("pop 0 S p1", "push 1 S p1 A", "push 2 S p1 B", "pop 3 S p1");
    assert.deepEqual(statesOf(trace), ["A 1-3!", ".B 2-3"]);
    assert.deepEqual(trace.findings(), { unfinished_state: 1, unmatched_leave: 1 });
  });

  test("each type nests by itself, on a location of its own", () => {
    const trace = traceOf("stateType T P Task", "set 0 S p1 A", "set 1 T p1 B", "set 2 S p1 C");
    assert.deepEqual(trace.rows("SELECT location, category, exclusive_ns FROM named_states"), [
      ["first (State)", "State", 2e9],
      ["first (State)", "State", 0],
      ["first (Task)", "Task", 1e9],
    ]);
  });

  test("lines may come in any order, even before their definitions", () => {
    const lines = ["set 2 S p1 b", "set 0 S p1 a", "pop 1 S p1", "event 3 E p1 end"];
    const values = ['value a S A "1 0 0"', 'value b S B "1 1 1"'];
    const trace = open(pajeText([...lines, ...DEFINITIONS, ...values]));
    assert.deepEqual(statesOf(trace), ["A 0-1", "B 2-3"]);
    assert.deepEqual(trace.findings(), {});
  });

  test("added fields become attributes", () => {
    const trace = traceOf('task 0 S p1 "a <b>" 17');
    assert.deepEqual(statesOf(trace), ["a <b> 0-0"]);
    assert.equal(trace.value("SELECT attributes FROM state_attributes"), '{"JobId":"17"}');
  });
});

describe("Paje's other records", () => {
  test("the updates of a variable add up in time order, one sample an instant", () => {
    const trace = traceOf("subtract 2 V p1 4", "assign 0 V p1 1", "add 1 V p1 2", "add 1 V p1 2.5");
    assert.deepEqual(trace.column("SELECT value FROM counter_samples"), [1, 5.5, 1.5]);
    assert.deepEqual(trace.rows("SELECT name, mode FROM counters"), [["load", "absolute_next"]]);
  });

  test("links pair by key, which may be used again", () => {
    const trace = traceOf(
      ...["start 0 L 0 v p1 slow 10", "start 1 L 0 v p1 fast 20", "end 2 L 0 v p2 fast"],
      ...["end 3 L 0 v p2 slow", "start 4 L 0 v p2 fast 30", "end 5 L 0 v p1 fast"],
      "start 6 L 0 v p1 lost 40",
    );
    assert.deepEqual(trace.rows("SELECT sender, bytes, send_ns, receive_ns FROM messages"), [
      [0, 10, 0, 3e9],
      [0, 20, 1e9, 2e9],
      [1, 30, 4e9, 5e9],
    ]);
    assert.deepEqual(trace.findings(), { unmatched_message: 1 });
  });

  test("an event is an instant with its value's name", () => {
    const trace = traceOf('value c E checkpoint "0 0 1"', "event 1 E first c");
    assert.deepEqual(trace.rows("SELECT name, time_ns FROM instants"), [["checkpoint", 1e9]]);
  });

  test("the types of containers tell hosts, processes and threads", () => {
    const trace = traceOf(
      ...["containerType H 0 HOST", "containerType T P Thread", "create 0 h H 0 node7"],
      ...["create 0 r P h rank-3", "create 0 t T r 4711", "set 0 S t A"],
    );
    assert.deepEqual(trace.rows("SELECT host, process, rank, name FROM locations"), [
      ["node7", "rank-3", 3, "Thread 4711"],
    ]);
  });
});

describe("Paje's unit of time", () => {
  const duration = (trace) => trace.value("SELECT duration_ns FROM trace");
  const event = "set 1.5 S p1 A";
  const starpu = ['containerType Mn P "Memory Node"', "containerType W Mn Worker"];

  test("is seconds, or StarPU's milliseconds, and a finding says so", () => {
    const plain = ingest(fileOf(textOf(event)));
    assert.equal(duration(plain), 1.5e9);
    assert.deepEqual(plain.findings(), { assumed_time_unit: 1 });
    const known = ingest(fileOf(pajeText([...starpu, ...DEFINITIONS, event])));
    assert.equal(duration(known), 1.5e6);
    assert.match(known.findingText("assumed_time_unit"), /milliseconds, as StarPU/);
  });

  test("is the user's, if given", () => {
    const path = fileOf(pajeText([...starpu, ...DEFINITIONS, event]));
    assert.equal(duration(ingest(path, "--time-unit", "us")), 1500);
  });

  test("is asked for where the times are too large for seconds", () => {
    const path = fileOf(textOf(...Array(3).fill("set 1700000000000000 S p1 A")));
    assert.match(refusal(path), /too large.*--time-unit/);
  });
});

describe("an irregular Paje file", () => {
  const lines = ['value 10 S Größe "1 0 0"', "push 0.5 S p1 10", "pop 1 S p1", "set 2 S p1 10"];
  const text = textOf(...lines);

  test("gives the same result however it was saved", () => {
    const clean = open(text).digest();
    const forms = [
      `\ufeff${text.replaceAll("\n", "\r\n")}`,
      text.replaceAll("\n", "\r"),
      text.trimEnd(),
      text.replace("0.5", "0,5").replaceAll("\n", " \t\n\n"),
      `#This file was generated using SimGrid\n${"# comment\n".repeat(1000)}${text}`,
      utf16(text),
    ];
    for (const form of forms) assert.equal(open(form).digest(), clean);
  });

  test("keeps every whole line before a cut, and invents nothing", () => {
    const whole = text.slice(0, text.lastIndexOf("\n", text.length - 2) + 1);
    for (const cut of [text.slice(0, -2), text.slice(0, -5), whole + "\0".repeat(2e6)]) {
      const trace = open(cut);
      assert.deepEqual(statesOf(trace), ["Größe 0.5-1"]);
      assert.deepEqual(trace.findings(), { truncated_input: 1 });
    }
  });

  test("has its bad lines named, and its unknown records counted", () => {
    const unknown = ["%EventDef SetLimits 99", "% Time date", "%EndEventDef", "99 1", "99 2"];
    const trace = traceOf("set soon S p1 A", "pop 1", "77 x", "set 1 S p9 B", ...unknown);
    assert.deepEqual(trace.findings(), {
      malformed_record: 3,
      undefined_reference: 1,
      ignored_record: 2,
    });
    assert.match(trace.findingText("malformed_record"), RegExp(`time at line ${FIRST_LINE}\\b`));
    assert.match(trace.findingText("ignored_record"), /SetLimits/);
    assert.deepEqual(trace.column("SELECT name FROM locations"), ["Unknown container p9"]);
  });

  test("gets neither its origin nor its length from a wild time", () => {
    const states = Array.from({ length: 8 }, (_, time) => `set ${time} S p1 A`);
    for (const wild of [-1e9, 1e9]) {
      const trace = traceOf(...states.slice(0, 4), `set ${wild} S p1 B`, ...states.slice(4));
      assert.equal(trace.value("SELECT duration_ns FROM trace"), 7e9);
      assert.deepEqual(trace.findings(), { time_outlier: 1 });
    }
  });

  test("is refused if it has no events", () => {
    assert.match(refusal(fileOf(PAJE_HEADER)), /definitions but no events/);
    assert.match(refusal(fileOf(textOf("pop 1"))), /too few fields at line/);
  });
});
