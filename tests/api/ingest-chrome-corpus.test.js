// Real Chrome JSON traces give the figures that exact arithmetic on their events gives.
import assert from "node:assert/strict";
import { describeCorpus } from "../support/corpus.js";

/** The arrows, the GPU streams, and the findings other than ignored records. */
const SHOWN = {
  "chrome-116-devtools": { messages: 13, streams: 0, findings: {} },
  "clang-time-trace": { messages: 0, streams: 0, findings: {} },
  "kineto-alexnet": { messages: 139, streams: 3, findings: { overlapping_states: 8 } },
  "kineto-nccl": { messages: 4317, streams: 2, findings: {} },
  "kineto-rocm": { messages: 20, streams: 1, findings: {} },
  "node-async": { messages: 0, streams: 0, findings: {} },
  "rocprof-memcpy": { messages: 2, streams: 3, findings: {} },
  "tau-opencl": { messages: 0, streams: 0, findings: { time_outlier: 1 } },
};

function checkPhases(trace, counts) {
  const sum = (phases) => [...phases].reduce((total, phase) => total + (counts[phase] ?? 0), 0);
  const activities = (kind) =>
    trace.value(`SELECT count(*) FROM activities WHERE kind = '${kind}'`);
  assert.equal(trace.value("SELECT count(*) FROM states"), sum("XB"));
  assert.equal(activities("async"), sum("b"));
  assert.equal(activities("instant"), sum("iIR"));
  assert.equal(trace.findings().ignored_record ?? 0, sum("NOP"));
}

describeCorpus({
  folder: "chrome",
  figures: { record_counts: checkPhases },
  // TAU's wild last time must not stretch the trace.
  adjust: (expected, name) =>
    name === "tau-opencl" ? { ...expected, duration_ns: 493_961_000 } : expected,
  check(trace, name) {
    const { ignored_record: _ignored, ...findings } = trace.findings();
    const messages = trace.value("SELECT count(*) FROM messages");
    const streams = trace.value("SELECT count(*) FROM locations WHERE kind = 'gpu'");
    assert.deepEqual({ messages, streams, findings }, SHOWN[name]);
  },
});
