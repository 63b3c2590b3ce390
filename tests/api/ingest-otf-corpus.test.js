// Real OTF traces give the figures that otfprint reports.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertNear, describeCorpus } from "../support/corpus.js";
import { corpusPath, needsCorpus } from "../support/folders.js";
import { ingest } from "../support/ingest.js";

const IO = "activities WHERE kind = 'io'";

describeCorpus({
  folder: "otf",
  records: {
    Enter: "states",
    Collective: "collectives",
    EndCollective: "collectives",
    FileOperation: IO,
    EndFileOperation: IO,
    RMAGet: "activities WHERE kind = 'rma' AND name = 'get'",
    RMAPut: "activities WHERE kind = 'rma' AND name = 'put'",
  },
  otherShown: /^(Leave|Counter|Begin.*|EndProcess|.*Message|RMAEnd)$/,
  adjust(expected, name) {
    // otfprint reads no markers, and the first of them comes 49 µs before any other event.
    const earlier = name === "hello-world" ? 49_000 : 0;
    return { ...expected, duration_ns: expected.duration_ns + earlier };
  },
  check(trace, name) {
    const findings = name.endsWith("not-unified") ? { unmerged_trace: 1 } : {};
    // Its names are in a Cyrillic code page.
    if (name === "one-stream-many-processes") findings.invalid_text = 83;
    const { backward_message: _sent, backward_collective: _left, ...others } = trace.findings();
    assert.deepEqual(others, findings);
  },
});

describe("VampirTrace's own traces", needsCorpus, () => {
  const open = (name) => ingest(corpusPath(`${name}.tar.gz`), "--clocks", "recorded");

  test("a run is the same before and after vtunify", () => {
    const [before, after] = [open("otf/vt-halo-not-unified"), open("otf/vt-halo-unified")];
    const compare = (columns, times, table) => {
      const rowsOf = (trace, wanted) => trace.rows(`SELECT ${wanted} FROM ${table} ORDER BY id`);
      assert.deepEqual(rowsOf(before, columns), rowsOf(after, columns));
      const expected = rowsOf(after, times).flat();
      for (const [i, time] of rowsOf(before, times).flat().entries()) {
        assertNear(time, expected[i], 1, `a time in ${table}`);
      }
    };
    const communicator = "(SELECT name FROM communicators WHERE id = communicator)";
    compare("name, process, host, rank", "states", "locations");
    compare("location, region, depth", "start_ns, start_ns + duration_ns", "states");
    compare(`sender, receiver, bytes, tag, ${communicator}`, "send_ns, receive_ns", "messages");
    compare(`operation, sequence, root, ${communicator}`, "start_ns, end_ns", "collectives");
    assert.equal(before.value("SELECT count(*) FROM messages"), 500);
  });

  test("after a step back in time, states keep their order and lengths", () => {
    const stepped = open("irregular/otf-time-steps-back");
    const sql = "SELECT location, region, depth, duration_ns FROM states ORDER BY id";
    const [actual, clean] = [stepped.rows(sql), open("otf/vt-mpi-io-not-unified").rows(sql)];
    const places = (states) => states.map((state) => state.slice(0, -1));
    assert.deepEqual(places(actual), places(clean));
    assert.equal(stepped.value("SELECT count(*) FROM states WHERE duration_ns >= 0"), 70);
    const changed = actual.filter((state, i) => Math.abs(state[3] / clean[i][3] - 1) > 0.01);
    assert.ok(changed.length <= 2, "only the states that span the step may change");
    assert.equal(stepped.findings().clock_step_back, 1);
  });

  test("GPU streams go with their ranks, and kernels have their category", () => {
    const trace = open("otf/vt-jacobi-mpi-cuda");
    assert.deepEqual(trace.rows("SELECT rank, host, kind, name FROM locations WHERE rank = 1"), [
      [1, "n04", "thread", "Main thread"],
      [1, "n04", "gpu", "CUDA[1:2] 1:1"],
    ]);
    assert.equal(trace.value("SELECT category FROM regions WHERE name = 'jacobi_kernel'"), "GPU");
  });
});
