// CLOG2 logs, whole and damaged.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { scratchFolder } from "../support/folders.js";
import { ingest, refusal } from "../support/ingest.js";
import * as mpe from "../support/mpe.js";

const { cargo, defineEvent, defineState, event, member, receive, send, KIND } = mpe;
const { attributesIn, counted, f32, f64, i16, i32, i64, saved, statesOf } = mpe;

const RANK_0 = "MPI Rank 0";
const [A, B, C] = [600, 602, 604];
const ABC = [defineState(A, "A"), defineState(B, "B"), defineState(C, "C")];

const logOf = (records, options) =>
  mpe.clog2([...mpe.start(0), ...mpe.start(1), ...records], options);
const open = (records, options) => ingest(saved(logOf(records, options)), "--clocks", "recorded");
/** Events with these ids, one each millisecond. */
const inTurn = (...ids) => ids.map((id, ms) => event(ms, id));
const regionsOf = (trace) => trace.column("SELECT region FROM named_states ORDER BY id");
const instantsOf = (trace) => trace.column("SELECT name FROM instants");
const messagesOf = (trace) =>
  trace.rows(`SELECT sender, receiver, bytes, name FROM messages
              JOIN communicators ON communicators.id = communicator ORDER BY messages.id`);

describe("states", () => {
  test("recursion nests, and definitions may come last", () => {
    const trace = open([...inTurn(A, A, A + 1, A + 1), ...ABC]);
    assert.deepEqual(statesOf(trace), [
      [RANK_0, "A", 0, 0, 3],
      [RANK_0, "A", 1, 1, 1],
    ]);
    assert.deepEqual(trace.findings(), {});
  });

  test("a state that is never left ends with its caller", () => {
    const trace = open([...ABC, ...inTurn(A, B, C, B + 1, A + 1)]);
    const lengths = trace.column("SELECT duration_ns / 1e6 FROM states");
    assert.deepEqual(lengths, [4, 2, 1]);
    assert.deepEqual(trace.findings(), { unfinished_state: 1 });
  });

  test("overlapping states keep their lengths, and a stray end closes nothing", () => {
    const trace = open([...ABC, ...inTurn(A, B, C + 1, A + 1, B + 1)]);
    const times = trace.rows("SELECT duration_ns / 1e6, exclusive_ns / 1e6 FROM states");
    assert.deepEqual(times, [
      [3, 1],
      [3, 3],
    ]);
    assert.deepEqual(trace.findings(), { overlapping_states: 1, unmatched_leave: 1 });
  });

  test("a clock that steps back keeps the order, and a merged log's shifts are not added", () => {
    const steps = [event(5, A), mpe.timeShift(100), event(4, B), event(6, B + 1), event(7, A + 1)];
    const trace = open([...ABC, ...steps]);
    assert.deepEqual(trace.column("SELECT round(duration_ns / 1e6, 3) FROM states"), [3, 2]);
    assert.deepEqual(trace.findings(), { clock_step_back: 1 });
  });

  test("colours are X11 names, however they are spelled", () => {
    const known = {
      "Light Blue": "#add8e6",
      "red3:vlines": "#cd0000",
      grey50: "#7f7f7f",
      gray30: "#4d4d4d",
      black: "#000000",
    };
    const names = [...Object.keys(known), "navy2", "red5"];
    const definitions = names.map((colour, i) => defineState(A + 2 * i, colour, { colour }));
    const trace = open([...definitions, ...inTurn(...names.map((_, i) => A + 2 * i))]);
    const colours = trace.rows("SELECT name, colour FROM regions");
    const { navy2, red5, ...others } = Object.fromEntries(colours);
    assert.deepEqual(others, known);
    assert.ok(![navy2, red5].includes("#000000"), "unknown ones get colours from the palette");
  });

  test("names stay text", () => {
    const trace = open([defineState(A, '<b>"\xff'), ...inTurn(A, A + 1)]);
    assert.deepEqual(regionsOf(trace), ['<b>"\ufffd']);
  });
});

describe("payloads", () => {
  const cases = [
    ["n=%h, i = %d l:%l", [i16(-2), i32(-3), i64(2 ** 40)], { n: -2, i: -3, l: 2 ** 40 }],
    ["x=%x X=%X", [i32(-1), i64(255)], { x: "0xffffffff", X: "0xff" }],
    ["e=%e E=%E", [f32(0.1), f64(Number.NaN)], { e: 0.1, E: "nan" }],
    ["%s n=%h", [counted("daxpy"), i16(7)], { value: "daxpy", n: 7 }],
    ["%d rows, %d columns", [i32(1), i32(2)], { rows: 1, columns: 2 }],
    ["100% n=%d n=%d", [i32(1), i32(2)], { "100% n": 1, n: 2 }],
    ["%d%d", [i32(1), i32(2)], { value: 1, "value 2": 2 }],
    ["s=%s lost=%d", [i16(999), Buffer.alloc(30, "a")], { s: "a".repeat(30) }],
    ["", [Buffer.from("plain\0")], { text: "plain" }],
  ];

  test("become the attributes of instants", () => {
    const definitions = cases.map(([format], i) => defineEvent(5000 + i, "mark", { format }));
    const trace = open([
      ...definitions,
      ...cases.map(([, values], i) => cargo(i, 5000 + i, values)),
    ]);
    assert.deepEqual(
      attributesIn(trace, "instants"),
      cases.map(([, , expected]) => expected),
    );
    assert.deepEqual(trace.findings(), {});
  });

  test("go to a state from either end, and a repeated key is numbered", () => {
    const trace = open([
      defineState(A, "A", { format: "n=%d" }),
      ...[cargo(0, A, i32(1)), event(1, A + 1)],
      ...[event(2, A), cargo(3, A + 1, i32(2))],
      ...[cargo(4, A, i32(0)), cargo(5, A + 1, i32(3))],
    ]);
    const expected = [{ n: 1 }, { n: 2 }, { n: 0, "n 2": 3 }];
    assert.deepEqual(attributesIn(trace, "state_attributes"), expected);
  });

  test("are counted as ignored where no format tells what they hold", () => {
    const trace = open([defineEvent(5000, "mark"), cargo(0, 5000, i32(1))]);
    assert.deepEqual(trace.findings(), { ignored_record: 1 });
  });
});

describe("ids with no definition", () => {
  test("MPE's own are named, and the others get placeholders", () => {
    const trace = open(inTurn(-10, 212, 502, 503, 213, A, A + 1, 9999));
    assert.deepEqual(trace.rows("SELECT region, category FROM named_states ORDER BY id"), [
      ["MPI_Waitall", "MPI"],
      ["MPE_Irecv_waited", "MPI"],
      ["UnknownType-301", "Application"],
    ]);
    assert.deepEqual(instantsOf(trace), ["MPE_Comm_init", "Unknown event 9999"]);
    assert.deepEqual(trace.findings(), { inferred_name: 3, undefined_reference: 2 });
  });

  for (const soloEvents of [0, 42]) {
    test(`ROMIO's become states in a program that asked for ${soloEvents} solo ids`, () => {
      const trace = open(inTurn(5028, 5029, 5032, 5033, 5036, 5037), { soloEvents });
      const phases = ["ADIOI_Calc_my_off_len", "ADIOI_W_Exchange_data", "ADIOI_GEN_WriteContig"];
      assert.deepEqual(regionsOf(trace), phases);
      assert.equal(trace.value("SELECT colour FROM regions WHERE name LIKE '%off_len'"), "#3f8fe0");
    });
  }

  test("a program's own solo events are not taken for ROMIO's", () => {
    const few = open(inTurn(5000, 5001), { soloEvents: 2 });
    assert.deepEqual(instantsOf(few), ["UnknownType-313", "UnknownType-314"]);
    const records = [defineEvent(5004, "mine"), ...inTurn(5000, 5004, 5028, 5029)];
    const beside = open(records, { soloEvents: 5 });
    assert.deepEqual(instantsOf(beside), ["UnknownType-313", "mine"]);
    assert.deepEqual(regionsOf(beside), ["ADIOI_Calc_my_off_len"]);
  });
});

describe("messages", () => {
  test("run between threads, and each communicator has its own ranks and channels", () => {
    const trace = open([
      member(0, { id: 5, rank: 1 }),
      send(0, 0, { comm: 5, rank: 1, bytes: 55 }),
      send(1, 1, { bytes: 11 }),
      member(1, { id: 5, rank: 0 }),
      receive(2, 0, { rank: 1, bytes: 11 }),
      receive(3, 1, { comm: 5, rank: 0, thread: 2, bytes: 55 }),
      send(4, 1, { tag: 9 }),
    ]);
    assert.deepEqual(trace.rows("SELECT rank, name, host FROM locations"), [
      [0, "Thread 0", "node0"],
      [1, "Thread 0", "node1"],
      [1, "Thread 2", "node1"],
    ]);
    assert.deepEqual(messagesOf(trace), [
      [0, 2, 55, "Communicator 5"],
      [0, 1, 11, "MPI_COMM_WORLD"],
    ]);
    assert.deepEqual(trace.findings(), { unmatched_message: 1 });
  });
});

describe("spill files", () => {
  const NO_ID = -999999999;
  const spill = (rank, records, { run, ranks } = {}) =>
    mpe.clog2([...mpe.start(rank, { run, self: 1 }), ...records], { isSpill: true, ranks });

  function openAll(...files) {
    const folder = scratchFolder();
    for (const [i, bytes] of files.entries()) saved(bytes, `clog2_${i}`, folder);
    return ingest(folder, "--clocks", "recorded");
  }

  test("join as one run, with shared definitions, shifted clocks and private communicator ids", () => {
    const trace = openAll(
      spill(1, [
        mpe.timeShift(10),
        member(1, { id: 3, rank: 0, guid: 77 }),
        event(0, A, { rank: 1 }),
        receive(1, 1, { comm: 3, peerComm: NO_ID }),
        event(2, A + 1, { rank: 1 }),
      ]),
      spill(0, [
        ...ABC,
        member(0, { id: 2, rank: 1, guid: 77 }),
        send(0, 0, { comm: 2, rank: 1, peerComm: NO_ID }),
      ]),
    );
    assert.deepEqual(statesOf(trace), [["MPI Rank 1", "A", 0, 10, 2]]);
    assert.deepEqual(messagesOf(trace), [[0, 1, 8, "Communicator 2"]]);
    assert.deepEqual(trace.findings(), { truncated_input: 2, unmerged_trace: 2 });
  });

  test("a message on an intercommunicator goes to the other side", () => {
    const side = (rank, end) =>
      spill(rank, [
        member(rank, { kind: KIND.inter, id: 2, rank: 0, guid: 50 + rank }),
        member(rank, { kind: KIND.local, id: 1, rank: 0, guid: 1000 + rank }),
        member(rank, {
          kind: KIND.remote,
          id: 3,
          rank: -1,
          guid: 1001 - rank,
          host: `node${1 - rank}`,
        }),
        end(rank, 0, { comm: 2, peerComm: NO_ID }),
      ]);
    const trace = openAll(side(0, send), side(1, receive));
    assert.deepEqual(trace.rows("SELECT sender, receiver FROM messages"), [[0, 1]]);
  });

  test("missing ranks, copies and the files of another run are named", () => {
    const of = (rank, run) => spill(rank, [event(0, -10, { rank })], { run, ranks: 5 });
    const trace = openAll(of(1, 7), of(1, 7), of(0, 8));
    assert.deepEqual(trace.column("SELECT rank FROM locations"), [1]);
    assert.match(trace.findingText("missing_file"), /rank 0, ranks 2 to 4/);
    assert.match(trace.findingText("several_traces"), /clog2_1, clog2_2/);
  });
});

describe("damage", () => {
  const EVENT_BYTES = 32;
  const BLOCK_BYTES = 1024;
  const whole = logOf(inTurn(...Array(100).fill(-10)));
  const blockAt = (number) => mpe.PREAMBLE_BYTES + number * BLOCK_BYTES;
  const count = (trace) => trace.value("SELECT count(*) FROM instants");

  test("a packed log gives the same trace", () => {
    assert.equal(ingest(saved(gzipSync(whole))).digest(), ingest(saved(whole)).digest());
  });

  test("a cut-off log gives every whole event", () => {
    const cutAt = (size) => ingest(saved(whole.subarray(0, size)));
    const [atBlock, inRecord] = [cutAt(blockAt(1)), cutAt(blockAt(1) + 4 * EVENT_BYTES - 1)];
    assert.deepEqual([count(atBlock), count(inRecord)], [22, 25]);
    assert.deepEqual(atBlock.findings(), { truncated_input: 1, inferred_name: 1 });
    assert.deepEqual(inRecord.findings(), atBlock.findings());
  });

  for (const filler of [0, 0xff]) {
    test(`a block of bytes ${filler} loses only its own events`, () => {
      const trace = ingest(saved(Buffer.from(whole).fill(filler, blockAt(1), blockAt(2))));
      assert.equal(count(trace), 69);
      assert.deepEqual(trace.findings(), { malformed_record: 1, inferred_name: 1 });
    });
  }

  test("impossible events are left out, and other records counted", () => {
    const bad = [event(Number.NaN, A), event(1, A, { rank: 2 }), event(1, A, { comm: 8 })];
    const collective = mpe.record(8, 1, [0, 0, 0, 0]);
    const trace = open([...ABC, ...bad, collective, ...inTurn(B, B + 1)]);
    assert.deepEqual(regionsOf(trace), ["B"]);
    assert.deepEqual(trace.findings(), { malformed_record: 3, ignored_record: 1 });
  });

  const oldRecord = mpe.concat(f64(0), i32(1), i32(7), Buffer.alloc(40));
  const refusals = {
    "another version": [logOf([], { version: "02.40" }), /version CLOG-02\.40.*clog2TOslog2/s],
    "CLOG version 1": [mpe.concat(Array(4).fill(oldRecord)), /CLOG version 1.*clogTOslog2/s],
    "half a preamble": [whole.subarray(0, 500), /before its first record/],
    "a block size of 0": [mpe.preamble({ blockSize: 0 }), /damaged/],
    "a log with no events": [logOf(ABC), /holds no events/],
    "an empty spill file": [mpe.clog2([], { isSpill: true }), /died before it wrote any events/],
    "a printed log": ["CLOG-02.44\nis_big_endian=TRUE\n", /Tracedeck reads .*CLOG2/s],
  };
  for (const [name, [bytes, cause]] of Object.entries(refusals)) {
    test(`${name} is refused`, () => assert.match(refusal(saved(bytes)), cause));
  }
});
