// SLOG-2 files, whole and damaged.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ingest, refusal } from "../support/ingest.js";
import * as mpe from "../support/mpe.js";

const { attributesIn, counted, drawable, i16, i32, saved, slog2, statesOf, SHAPE } = mpe;

const RANK_0 = "MPI Rank 0";
const [MESSAGE, A, B, MARK] = [0, 301, 302, 400];
const MESSAGE_FORMAT = { labels: ["msg_tag=", ", msg_size="], types: "dd" };
const CATEGORIES = [
  { index: MESSAGE, name: "message", shape: SHAPE.arrow, ...MESSAGE_FORMAT },
  { index: A, name: "A", argb: 0x40102030 },
  { index: B, name: "B", labels: [" n="], types: "sh" },
  { index: MARK, name: "mark", shape: SHAPE.event, labels: ["step="], types: "d" },
];
const LINES = [
  // line, rank, thread, communicator, rank in it
  [0, 0, 0, 0, 0],
  [1, 1, 0, 0, 1],
  [8, 1, 3, 2, 0],
  [9, 0, 0, 2, 1],
];
const MAPS = [
  { columns: ["world_rank", "thread"], rows: LINES.map((row) => row.slice(0, 3)) },
  { columns: ["commID", "comm_rank"], rows: LINES.map((row) => [row[0], ...row.slice(3)]) },
];

const ends = (from, to, line = 0, lastLine = line) => [
  [from, line],
  [to, lastLine],
];
const state = (category, from, to, line) => drawable(category, ends(from, to, line));
const arrow = (vertices, bytes) => drawable(MESSAGE, vertices, [i32(5), i32(bytes)]);
const fileOf = (nodes, options) => slog2({ nodes, categories: CATEGORIES, maps: MAPS, ...options });
const open = (nodes, options) => ingest(saved(fileOf(nodes, options)), "--clocks", "recorded");

test("states nest whatever their node, order and line, and look-alikes all count", () => {
  const trace = open([
    { states: [state(B, 6, 6), state(B, 1, 3, 9), state(B, 1, 3)] },
    { states: [state(A, 1, 9)] },
  ]);
  assert.deepEqual(statesOf(trace), [
    [RANK_0, "A", 0, 0, 8],
    [RANK_0, "B", 1, 0, 2],
    [RANK_0, "B", 2, 0, 2],
    [RANK_0, "B", 1, 5, 0],
  ]);
  assert.deepEqual(trace.column("SELECT exclusive_ns / 1e6 FROM states"), [6, 0, 2, 0]);
  assert.equal(trace.value("SELECT colour FROM regions WHERE name = 'A'"), "#102030");
  assert.deepEqual(trace.findings(), {});
});

test("overlapping states keep their lengths", () => {
  const trace = open([{ states: [state(A, 0, 5), state(B, 3, 7)] }]);
  assert.deepEqual(trace.column("SELECT exclusive_ns / 1e6 FROM states"), [3, 4]);
  assert.deepEqual(trace.findings(), { overlapping_states: 1 });
});

test("arrows keep their own ends, even where they cross or run backward", () => {
  const others = [
    arrow(ends(0, 9, 0, 1), 10),
    arrow(ends(1, 2, 0, 1), 20),
    arrow(ends(5, 4, 8, 9), 0),
  ];
  const trace = open([{ others }]);
  const messages = trace.rows(`
    SELECT sender, receiver, send_ns / 1e6, receive_ns / 1e6, bytes, tag, name FROM messages
    JOIN communicators ON communicators.id = communicator ORDER BY messages.id`);
  assert.deepEqual(messages, [
    [0, 1, 0, 9, 10, 5, "MPI_COMM_WORLD"],
    [0, 1, 1, 2, 20, 5, "MPI_COMM_WORLD"],
    [2, 0, 5, 4, 0, 5, "Communicator 2"],
  ]);
  assert.deepEqual(trace.rows("SELECT rank, name FROM locations WHERE id = 2"), [[1, "Thread 3"]]);
  assert.deepEqual(trace.findings(), { backward_message: 1 });
});

test("values become attributes under the right labels, also inside a composite", () => {
  const members = [
    mpe.primitive(B, ends(0, 2), [counted("daxpy"), i16(100)]),
    mpe.primitive(MARK, [[1, 0]], i32(7)),
  ];
  const trace = open([{ states: [mpe.composite(members)] }]);
  assert.deepEqual(attributesIn(trace, "state_attributes"), [{ value: "daxpy", n: 100 }]);
  assert.deepEqual(attributesIn(trace, "instants"), [{ step: 7 }]);
});

test("a finding explains UnknownType", () => {
  const categories = [107, 308].map((index) => ({ index, name: `UnknownType-${index}` }));
  const trace = open([{ states: [state(107, 0, 1), state(308, 1, 2)] }], { categories });
  const text = trace.findingText("unnamed_category");
  assert.match(text, /UnknownType-107 \(probably MPI_Waitall\), UnknownType-308\./);
});

test("version 2.0.5 with no map has a process for each line", () => {
  const categories = [{ index: 1, name: "BCAST" }, ...CATEGORIES];
  const states = [state(1, 0, 1, 10), state(A, 0, 1, 2)];
  const trace = open([{ states }], { version: "2.0.5", maps: [], categories });
  assert.deepEqual(trace.rows("SELECT process, category FROM named_states ORDER BY id"), [
    ["Line 2", "Application"],
    ["Line 10", "MPI"],
  ]);
  assert.deepEqual(trace.findings(), {});
});

test("undefined ids get placeholders, and impossible times a finding", () => {
  const trace = open([{ states: [state(77, 0, 1, 5), state(A, 3, 2), state(A, Number.NaN, 2)] }]);
  assert.deepEqual(statesOf(trace), [
    [RANK_0, "A", 0, 3, 0],
    ["Line 5", "Unknown category 77", 0, 0, 1],
  ]);
  assert.deepEqual(trace.findings(), { undefined_reference: 2, malformed_record: 2 });
});

const LAST_STATE = state(A, 4, 5);
const WHOLE = fileOf([
  { others: [arrow(ends(0, 1, 0, 1), 64)], states: [state(A, 0, 1)] },
  { states: [state(A, 2, 3), LAST_STATE] },
]);

test("a file that has lost only its directory gives the same trace", () => {
  const trace = ingest(saved(WHOLE.subarray(0, -1)));
  assert.equal(trace.digest(), ingest(saved(WHOLE)).digest());
  assert.deepEqual(trace.findings(), { truncated_input: 1 });
});

test("a file cut within a node gives every whole drawable", () => {
  const trace = ingest(saved(WHOLE.subarray(0, WHOLE.indexOf(LAST_STATE) + LAST_STATE.length - 1)));
  assert.deepEqual(trace.column("SELECT start_ns / 1e6 FROM states"), [0, 2]);
  assert.deepEqual(trace.rows("SELECT bytes, tag FROM messages"), [[64, 5]]);
  assert.deepEqual(trace.findings(), { truncated_input: 1, undefined_reference: 2 });
});

test("a node that the directory lists twice is read once", () => {
  const ENTRY_BYTES = 34;
  const doubled = mpe.concat(
    WHOLE.subarray(0, -ENTRY_BYTES),
    WHOLE.subarray(-2 * ENTRY_BYTES, -ENTRY_BYTES),
  );
  const trace = ingest(saved(doubled));
  assert.equal(trace.value("SELECT count(*) FROM states"), 2);
  assert.deepEqual(trace.findings(), { truncated_input: 1 });
});

const REFUSALS = {
  "an old version": [fileOf([{}], { version: "2.0.3" }), /version SLOG 2\.0\.3/],
  "a crashed conversion": [Buffer.from(WHOLE.subarray(0, 108)).fill(0, 24), /Give the CLOG2/],
  "a file with no drawables": [fileOf([{}]), /holds no states/],
};
for (const [name, [bytes, cause]] of Object.entries(REFUSALS)) {
  test(`${name} is refused`, () => assert.match(refusal(saved(bytes)), cause));
}
