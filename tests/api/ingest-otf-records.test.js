// What each kind of OTF record becomes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ingest } from "../support/ingest.js";
import { folderOf, hex, lines, statesOf, unified } from "../support/otf.js";

const open = (files) => ingest(folderOf(files), "--clocks", "recorded");
const WORLD = 'DPG9M1,2,NM"MPI_COMM_WORLD"';

/** Steps one nanosecond apart. */
const inTurn = (records) => records.split(" ").map((record, time) => [time, record]);

const STRUCTURES = [
  ["a leave of function 0 closes the innermost", "E1 E2 L L", ["A 0-3", "B 1-2"], {}],
  [
    "an enter with no leave ends with its parent",
    "E1 E2 E3 L2 L1",
    ["A 0-4", "B 1-3", "C 2-3!"],
    { unfinished_state: 1 },
  ],
  ["overlaps keep their lengths", "E1 E2 L1 L2", ["A 0-2", "B 1-3"], { overlapping_states: 1 }],
  ["a leave with nothing open is left out", "L E1 L", ["A 1-2"], { unmatched_leave: 1 }],
  ["a leave of another function closes the innermost", "E1 L2", ["A 0-1"], { mismatched_leave: 1 }],
  [
    "an undefined function is named",
    "E13a4 L",
    ["Unknown region 5028 0-1"],
    { undefined_reference: 1 },
  ],
  ["an unknown record is counted", "E1 ZZ1 L", ["A 0-2"], { ignored_record: 1 }],
  ["snapshots repeat nothing", "E1 TE1O0 TS1O0G9T1L8 L", ["A 0-3"], {}],
  [
    "bad lines cost only themselves",
    'E1 S2Q #"open E2 L L',
    ["A 0-5", "B 3-4"],
    { malformed_record: 2 },
  ],
];

for (const [name, records, states, findings] of STRUCTURES) {
  test(name, () => {
    const trace = open(unified([], inTurn(records)));
    assert.deepEqual(
      statesOf(trace),
      states.map((state) => `0 ${state}`),
    );
    assert.deepEqual(trace.findings(), findings);
  });
}

test("states of one time and no length keep their nesting", () => {
  const trace = open(
    unified(
      [],
      [
        [0, "E1", "E2", "L", "E3", "L"],
        [5, "L"],
      ],
    ),
  );
  assert.deepEqual(statesOf(trace), ["0 A 0-5", "0 B 0-0", "0 C 0-0"]);
  assert.deepEqual(trace.column("SELECT depth FROM states"), [0, 1, 1]);
});

test("functions get their category and source from later definitions, and keep odd names", () => {
  const definitions = ['DF4G1NM"operator""<b>"X1', 'DF5G2NM"solve"', 'DFG1NM"OMP-SYNC"'];
  definitions.push('DFG2NM"PHYS"', "DS1F1LN2a", 'DSF1NM"units.cpp"');
  const trace = open(unified(definitions, inTurn("E4 E5 L L")));
  assert.deepEqual(trace.rows("SELECT name, category, file, line FROM regions"), [
    ["operator''<b>", "OpenMP", "units.cpp", 42],
    ["solve", "PHYS", null, null],
  ]);
});

test("messages pair within their communicator, and one with no partner is kept", () => {
  const sends = [
    [0, "S2L8T1C9"],
    [1, "S2L10T1Ca"],
    [2, "S2L4T7C9"],
  ];
  const receives = [
    [5, "R1L10T1Ca"],
    [6, "R1L8T1C9"],
  ];
  const trace = open(unified([WORLD, 'DPGaM1,2,NM"MPI Communicator 0"'], sends, receives));
  assert.deepEqual(trace.rows("SELECT send_ns, receive_ns, bytes, tag FROM messages"), [
    [0, 6, 8, 1],
    [1, 5, 16, 1],
  ]);
  assert.deepEqual(trace.findings(), { unmatched_message: 1 });
});

test("collectives come with a duration, or as a begin and an end", () => {
  const whole = [
    [0, "E1", "COP1C9RT1S40R0D9"],
    [4, "E2"],
    [5, "L"],
    [10, "L"],
  ];
  const paired = [
    [2, "COPB1H7C9RT1S0R40"],
    [8, "COPE7"],
    [9, "COPB1H8C9RT1S0R40"],
  ];
  const trace = open(unified([WORLD, 'DCO1NM"MPI_Bcast"Y2'], whole, paired));
  const columns = "operation, root, start_ns, end_ns, bytes_sent, bytes_received";
  assert.deepEqual(trace.rows(`SELECT ${columns} FROM collectives`), [
    ["bcast", 0, 0, 9, 64, 0],
    ["bcast", 0, 2, 8, 0, 64],
  ]);
  assert.deepEqual(statesOf(trace), ["0 A 0-10", "0 B 4-5"]);
  assert.match(trace.findingText("ignored_record"), /no begin or no end/);
});

test("file operations and transfers are activities", () => {
  const files = [
    [0, "F1H1OP0B0D3"],
    [4, "FA1"],
    [5, "FA2"],
    [7, "FF1MI2H1OP83B100"],
    [9, "FF1MI1H1OP2B8"],
  ];
  const transfers = [
    [1, "T0P1C9T5L20"],
    [2, "G0P1C9T5L10"],
    [6, "M0C9T5"],
  ];
  const trace = open(unified([WORLD, 'DFL1NM"data.bin"G0'], files, transfers));
  const columns = "kind, name, object, peer, start_ns, duration_ns, bytes, attributes";
  assert.deepEqual(trace.rows(`SELECT ${columns} FROM activities`), [
    ["io", "open", "data.bin", null, 0, 3, null, null],
    ["io", "write", "data.bin", null, 5, 2, 256, '{"collective":"yes"}'],
    ["io", "read", "data.bin", null, 4, 5, 8, null],
    ["rma", "get", null, 0, 2, 4, 16, null],
    ["rma", "put", null, 0, 1, 5, 32, null],
  ]);
  assert.deepEqual(trace.findings(), {});
});

test("file operations and transfers that never end are kept, and marked", () => {
  const events = [
    [0, "FA1"],
    [1, "T0P1C9T5L20"],
    [2, "E1"],
    [5, "L"],
  ];
  const trace = open(unified([WORLD], events, [[0, "M0C9T5"]]));
  assert.deepEqual(trace.rows("SELECT kind, start_ns, duration_ns, unfinished FROM activities"), [
    ["io", 0, 5, 1],
    ["rma", 1, 4, 1],
  ]);
  assert.deepEqual(trace.findings(), { unfinished_activity: 2 });
});

test("markers, in any order, and comments are instants", () => {
  const markers = lines('MD1NM"Deadlock"Y1', 'MS1T8P2V"late"', 'MS1T3P2V"early"', 'MS1T5P0V"all"');
  const files = unified(
    [],
    [[0, '#"hello"']],
    [
      [1, "E1"],
      [6, "L"],
    ],
  );
  const trace = open({ ...files, "run.0.marker": markers });
  assert.deepEqual(
    trace.rows("SELECT location, start_ns, duration_ns, name, attributes FROM activities"),
    [
      [0, 0, 0, "Comment", '{"text":"hello"}'],
      [0, 5, 0, "Deadlock", '{"text":"all","severity":"error"}'],
      [1, 3, 0, "Deadlock", '{"text":"early","severity":"error"}'],
      [1, 8, 0, "Deadlock", '{"text":"late","severity":"error"}'],
    ],
  );
  assert.deepEqual(trace.findings(), {});
});

test("counters have the type and mode of their properties, also those of a group", () => {
  const definitions = ['DCNT1G0NM"a"P0U"#"', 'DCNT2G0NM"b"P2dU""', 'DCNT3G0NM"c"P125U"W"', WORLD];
  const samples = ["CNT1V20000000000001", `CNT2V${hex(-5)}`, "*9", "CNT3V4004000000000000"];
  const trace = open(unified(definitions, [[0, ...samples]]));
  const sql =
    "SELECT mode, value || '' FROM counter_samples JOIN counters ON counters.id = counter";
  assert.deepEqual(trace.rows(`${sql} ORDER BY name`), [
    ["accumulated_start", "9007199254740993"],
    ["absolute_next", "-5"],
    ["absolute_point", "2.5"],
  ]);
});

test("key-values become attributes of their states", () => {
  const definitions = ['DK1Y5NM"step"T""', 'DK2YaNM"error"T""'];
  const steps = [
    [0, "K1Y5Vffffffff", "K2YaV3fe0000000000000", "E1"],
    [1, "E2"],
    [2, "L", "L"],
  ];
  const trace = open(unified(definitions, steps));
  assert.deepEqual(trace.rows("SELECT state, attributes FROM state_attributes"), [
    [0, '{"step":-1,"error":0.5}'],
  ]);
});
