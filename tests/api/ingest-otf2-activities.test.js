// OTF2's I/O, RMA, locks, tasks, markers, attributes and calling contexts.
import assert from "node:assert/strict";
import { statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ingest } from "../support/ingest.js";
import {
  COLLECTIVE,
  GROUP,
  mpiGroup,
  mpiRun,
  PARADIGM,
  region,
  TYPE,
  UNDEFINED,
  visit,
  WORLD,
  writeOtf2,
} from "../support/otf2.js";

const [MAIN, SOLVE, KERNEL] = [0, 1, 2];
const RUN = [
  ...mpiRun(2),
  region(MAIN, "main"),
  region(SOLVE, "solve"),
  region(KERNEL, "kernel"),
  ["MpiCollectiveBegin", 1, 0], // so that the second rank has a file
];

const ingestRecords = (...records) => ingest(writeOtf2([...RUN, ...records]));

/** Each activity as "name object start-end", then the columns in `more`. */
function activitiesOf(trace, more = "NULL") {
  return trace.column(`SELECT printf('%s %s %d-%d', name, object, start_ns, start_ns + duration_ns)
                       || ifnull(' ' || ${more}, '') FROM activities`);
}

function statesOf(trace) {
  return trace.column(`SELECT printf('%s@%d %d-%d', region, depth, start_ns, start_ns + duration_ns)
                       FROM named_states`);
}

describe("I/O", () => {
  const [READ, WRITE, NON_BLOCKING] = [0, 1, 1];
  const FILES = [
    ["IoRegularFile", 3, "/data/in.h5"],
    ["IoHandle", 0, "", 3, UNDEFINED],
    ["IoHandle", 1, "stdout", UNDEFINED, UNDEFINED],
  ];

  test("operations pair by handle and id, and count the bytes that were moved", () => {
    const trace = ingestRecords(
      ...FILES,
      ["IoCreateHandle", 0, 0, 0, 0, 0, 0],
      ["IoOperationBegin", 0, 1, 0, READ, NON_BLOCKING, 4096, 7],
      ["IoOperationBegin", 0, 2, 1, WRITE, 0, 12, 7],
      ["IoOperationComplete", 0, 3, 0, 100, 7],
      ["IoOperationComplete", 0, 4, 1, -1, 7],
      ["IoSeek", 0, 5, 0, -8, 1, 92],
      ["IoDestroyHandle", 0, 6, 0],
      ["IoDeleteFile", 0, 7, 0, 3],
    );
    assert.deepEqual(activitiesOf(trace, "bytes"), [
      "open /data/in.h5 0-0",
      "read /data/in.h5 1-3 100",
      "write stdout 2-4 12",
      "seek /data/in.h5 5-5",
      "close /data/in.h5 6-6",
      "delete /data/in.h5 7-7",
    ]);
    assert.deepEqual(trace.column("SELECT attributes FROM activities WHERE attributes NOT NULL"), [
      '{"access":"read"}',
      '{"mode":"non-blocking"}',
      '{"offset":92}',
    ]);
    assert.deepEqual(trace.findings(), {});
  });

  test("one that is cancelled, never ends or never began is kept, and says so", () => {
    const trace = ingestRecords(
      ["IoOperationBegin", 0, 0, 9, READ, NON_BLOCKING, 8, 1],
      ["IoOperationBegin", 0, 1, 9, WRITE, 0, 8, 2],
      ["IoOperationCancelled", 0, 2, 9, 1],
      ["IoOperationComplete", 0, 3, 9, 8, 5],
      ...visit(0, MAIN, 4, 10),
    );
    assert.deepEqual(activitiesOf(trace, "attributes"), [
      'read Handle 9 0-2 {"mode":"non-blocking","end":"cancelled"}',
      "complete Handle 9 3-3",
      "write Handle 9 1-10",
    ]);
    assert.deepEqual(trace.column("SELECT unfinished FROM activities"), [0, 0, 1]);
    assert.equal(trace.findings().unfinished_activity, 1);
  });
});

describe("RMA", () => {
  const WINDOW = [
    mpiGroup(2, GROUP.commGroup, [1, 0]),
    ["Comm", 5, "", 2],
    ["RmaWin", 0, "halo", 5],
  ];
  const [EXCLUSIVE, SHARED, COMPARE_AND_SWAP] = [0, 1, 3];

  test("one completion ends all transfers of its id; peers are ranks in the window", () => {
    const trace = ingestRecords(
      ...WINDOW,
      ["RmaPut", 0, 0, 0, 0, 64, 1],
      ["RmaGet", 0, 1, 0, 1, 32, 1],
      ["RmaAtomic", 0, 2, 0, 0, COMPARE_AND_SWAP, 16, 8, 2],
      ["RmaCollectiveBegin", 0, 3],
      ["RmaOpCompleteNonBlocking", 0, 4, 0, 1],
      ["RmaOpCompleteRemote", 0, 5, 0, 2],
      ["RmaCollectiveEnd", 0, 6, COLLECTIVE.barrier, 0, 0, UNDEFINED, 0, 0],
    );
    assert.deepEqual(activitiesOf(trace, "bytes || ' with ' || peer"), [
      "get halo 1-4 32 with 0",
      "put halo 0-4 64 with 1",
      "compare and swap halo 2-5 24 with 1",
      "barrier halo 3-6",
    ]);
  });

  test("a window's lock lasts from its request or grant, for each target", () => {
    const trace = ingestRecords(
      ...WINDOW,
      ["RmaRequestLock", 0, 0, 0, 0, 0, SHARED],
      ["RmaAcquireLock", 0, 1, 0, 1, 0, EXCLUSIVE],
      ["RmaAcquireLock", 0, 2, 0, 0, 0, SHARED],
      ["RmaReleaseLock", 0, 3, 0, 0, 0],
      ["RmaReleaseLock", 0, 4, 0, 1, 0],
    );
    assert.deepEqual(activitiesOf(trace, "kind || peer"), [
      "acquire halo 2-2 lock1",
      "share halo 0-3 lock1",
      "hold halo 1-4 lock0",
    ]);
  });
});

test("locks may nest and overlap, and then take different lanes", () => {
  const lock = (record, time, id) => [`Thread${record}Lock`, 0, time, PARADIGM.openmp, id, 1];
  const trace = ingestRecords(
    lock("Acquire", 0, 7),
    lock("Acquire", 1, 7),
    lock("Release", 2, 7),
    ["IoAcquireLock", 0, 3, 7, 0],
    lock("Release", 4, 7),
    ["IoReleaseLock", 0, 5, 7, 0],
  );
  assert.deepEqual(activitiesOf(trace, "lane"), [
    "hold OpenMP lock 7 1-2 0",
    "hold OpenMP lock 7 0-4 1",
    "hold Handle 7 3-5 0",
  ]);
});

describe("tasks", () => {
  const task = (record, at, time, number) => [`ThreadTask${record}`, at, time, WORLD, 0, number];

  test("a task nests in the one that it interrupts, whose run it splits", () => {
    const trace = ingestRecords(
      task("Create", 0, 0, 1),
      task("Switch", 0, 1, 1),
      ["Enter", 0, 1, SOLVE],
      task("Switch", 0, 2, 2),
      ...visit(0, KERNEL, 2, 3),
      task("Complete", 0, 3, 2),
      task("Switch", 0, 4, 1),
      ["Leave", 0, 5, SOLVE],
      task("Complete", 0, 5, 1),
    );
    assert.deepEqual(statesOf(trace), ["solve@0 1-5", "kernel@1 2-3"]);
    assert.deepEqual(activitiesOf(trace), [
      "create task 0:1 0-0",
      "run task 0:1 1-2",
      "run task 0:2 2-3",
      "run task 0:1 3-5",
    ]);
  });

  const SUSPENDED = [
    ["Enter", 0, 0, MAIN],
    task("Switch", 0, 1, 1),
    ["Enter", 0, 1, SOLVE],
    task("Switch", 0, 2, 0),
    ["Leave", 0, 3, MAIN],
  ];

  test("a suspended task's calls end, and begin again where it resumes", () => {
    const trace = ingestRecords(...SUSPENDED, task("Switch", 0, 4, 1), ["Leave", 0, 6, SOLVE]);
    assert.deepEqual(statesOf(trace), ["main@0 0-3", "solve@1 1-2", "solve@0 4-6"]);
    assert.deepEqual(trace.findings(), {});
  });

  test("a task that moves to another thread closes none of that thread's calls", () => {
    const trace = ingestRecords(
      ...SUSPENDED,
      ["Enter", 1, 0, MAIN],
      task("Switch", 1, 4, 1),
      ["Leave", 1, 6, SOLVE],
      task("Complete", 1, 6, 1),
      ["Leave", 1, 9, MAIN],
    );
    assert.deepEqual(statesOf(trace), ["main@0 0-3", "solve@1 1-2", "main@0 0-9"]);
    assert.deepEqual(trace.findings(), { unmatched_leave: 1 });
  });
});

test("parameters and attribute lists go to the state that they were recorded in", () => {
  const trace = ingestRecords(
    ...["small", "address", "text", "callee", "line"].map((name, id) => ["Attribute", id, name, 0]),
    ["Parameter", 0, "step"],
    ["Parameter", 1, 'a "name"'],
    ["SourceCodeLocation", 0, "solve.c", 12],
    ["With", 0, TYPE.int8, -5],
    ["With", 1, TYPE.uint64, 2n ** 64n - 2n],
    ["Enter", 0, 0, MAIN],
    ["With", 4, TYPE.source, 0],
    ["Enter", 0, 1, SOLVE],
    ["ParameterInt", 0, 1, 0, -3],
    ["With", 2, TYPE.string, "halo"],
    ["MpiSend", 0, 2, 1, WORLD, 0, 8],
    ["Leave", 0, 2, SOLVE],
    ["ParameterString", 0, 3, 1, "é"],
    ["With", 3, TYPE.region, SOLVE],
    ["Leave", 0, 4, MAIN],
  );
  assert.deepEqual(trace.column("SELECT attributes FROM state_attributes"), [
    '{"small":-5,"address":18446744073709551614,"a \\"name\\"":"é","callee":"solve"}',
    '{"line":"solve.c:12","step":-3,"text":"halo"}',
  ]);
});

describe("calling contexts", () => {
  const [IN_MAIN, IN_SOLVE, IN_KERNEL, LATER_IN_KERNEL, LOST] = [0, 1, 2, 3, 4];
  const TREE = [
    ["CallingContext", IN_MAIN, MAIN, UNDEFINED],
    ["CallingContext", IN_SOLVE, SOLVE, IN_MAIN],
    ["CallingContext", IN_KERNEL, KERNEL, IN_SOLVE],
    ["CallingContext", LATER_IN_KERNEL, KERNEL, IN_SOLVE],
    ["CallingContext", LOST, KERNEL, UNDEFINED],
  ];
  const sample = (time, context, distance) => [
    "CallingContextSample",
    0,
    time,
    context,
    distance,
    0,
  ];
  const SAMPLES = [
    ...TREE,
    sample(0, IN_KERNEL, 4),
    sample(10, LATER_IN_KERNEL, 1),
    sample(20, IN_KERNEL, 2),
    sample(30, IN_MAIN, 1),
    sample(40, IN_MAIN, 0),
  ];

  test("the unwind distance tells a new call from one that goes on", () => {
    const trace = ingestRecords(...SAMPLES);
    assert.deepEqual(statesOf(trace), [
      "main@0 0-40",
      "solve@1 0-30",
      "kernel@2 0-20",
      "kernel@2 20-30",
    ]);
    assert.deepEqual(trace.findings(), {});
  });

  test("but not from lo2s, which cannot know", () => {
    const trace = ingest(writeOtf2([...RUN, ...SAMPLES], "lo2s - 1.7.0"));
    assert.deepEqual(statesOf(trace), ["main@0 0-40", "solve@1 0-30", "kernel@2 0-30"]);
  });

  test("an instrumented call lasts until its leave, even if a sample misses it", () => {
    const trace = ingestRecords(
      ...TREE,
      ["CallingContextEnter", 0, 0, IN_SOLVE, 3],
      sample(1, IN_KERNEL, 4),
      sample(2, LOST, 2),
      ["CallingContextLeave", 0, 3, IN_SOLVE],
      ["CallingContextEnter", 0, 4, IN_SOLVE, 2],
      ["CallingContextLeave", 0, 5, IN_SOLVE],
    );
    assert.deepEqual(statesOf(trace), [
      "main@0 0-5",
      "solve@1 0-3",
      "kernel@2 1-2",
      "kernel@2 2-3",
      "solve@1 4-5",
    ]);
    assert.deepEqual(trace.findings(), {});
  });

  test("contexts that are undefined or run in a circle are reported", () => {
    const trace = ingestRecords(["CallingContext", 0, MAIN, 0], sample(0, 0, 2), sample(1, 9, 2), [
      "CallingContextLeave",
      0,
      2,
      0,
    ]);
    assert.deepEqual(trace.findings(), { undefined_reference: 2, unmatched_leave: 1 });
  });
});

describe("markers", () => {
  const [GLOBAL, OF_LOCATION, HIGH] = [0, 1, 3];
  const MARKED = [
    ...RUN,
    ...visit(0, MAIN, 0, 100),
    ["DefMarker", 0, HIGH],
    ["Marker", 10, 50, 0, OF_LOCATION, 1],
    ["Marker", 20, 0, 0, GLOBAL, 0],
  ];

  test("they get a row of their own", () => {
    const trace = ingest(writeOtf2(MARKED));
    assert.equal(trace.value("SELECT name FROM locations WHERE id = 2"), "Markers");
    assert.deepEqual(
      activitiesOf(trace, "printf('%s %d %s %s', kind, location, quote(peer), attributes)"),
      [
        'group: category text 20-20 instant 2 NULL {"severity":"high"}',
        'group: category text 10-60 async 2 1 {"severity":"high"}',
      ],
    );
  });

  test("a cut-off file gives those before the cut", () => {
    const folder = writeOtf2(MARKED);
    const path = join(folder, "traces.marker");
    truncateSync(path, statSync(path).size - 5);
    const trace = ingest(folder);
    assert.deepEqual(activitiesOf(trace), ["group: category text 10-60"]);
    assert.match(trace.findingText("truncated_input"), /traces\.marker/);
  });
});
