// Real OTF2 traces give the figures that otf2-print reports.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertNear, describeCorpus } from "../support/corpus.js";
import { corpusPath, needsCorpus } from "../support/folders.js";
import { ingest } from "../support/ingest.js";

const activities = (kind, name) => `activities WHERE kind = '${kind}' AND name = '${name}'`;

describeCorpus({
  folder: "otf2",
  refusals: {
    "eztrace-killed": /no anchor file.*killed/s,
    "lo2s-aborted": /defines no location/,
    "scorep-definitions-only": /event files \(traces\/\*\.evt\) are missing/,
  },
  records: {
    ENTER: "states",
    MPI_COLLECTIVE_END: "collectives",
    IO_OPERATION_COMPLETE: "io_operations WHERE operation IN ('read', 'write')",
    IO_CREATE_HANDLE: "io_operations WHERE operation = 'open'",
    IO_DESTROY_HANDLE: "io_operations WHERE operation = 'close'",
    IO_SEEK: "io_operations WHERE operation = 'seek'",
    RMA_PUT: activities("rma", "put"),
    RMA_GET: activities("rma", "get"),
    RMA_WIN_CREATE: activities("rma", "create"),
    RMA_WIN_DESTROY: activities("rma", "destroy"),
    THREAD_ACQUIRE_LOCK: activities("lock", "hold"),
    THREAD_TASK_CREATE: activities("task", "create"),
    THREAD_TASK_SWITCH: activities("task", "run"),
    PARAMETER_UINT64: "state_attributes WHERE attributes ->> 'callsite id'",
    CALLING_CONTEXT_ENTER: "states WHERE depth = 0",
  },
  otherShown:
    /^(LEAVE|METRIC|MPI_(I?SEND|I?RECV|COLLECTIVE).*|IO_OPERATION_BEGIN|RMA_OP_COMPLETE.*|THREAD_(RELEASE_LOCK|TASK_COMPLETE)|CALLING_CONTEXT.*)$/,
  check(trace) {
    const lonely = trace.value("SELECT count(*) FROM unmatched_messages WHERE NOT is_send");
    assert.equal(lonely, 0, "receives with no send");
    const endless = trace.value("SELECT count(attributes ->> 'end') FROM activities");
    assert.equal(endless, 0, "spans with no end");
  },
});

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
