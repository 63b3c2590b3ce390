// The verdicts and efficiencies of runs with OpenMP and POSIX threads.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { corpusPath, needsCorpus } from "../support/folders.js";
import { samplesOf, writeDatabase } from "../support/hpctoolkit.js";
import { ingest } from "../support/ingest.js";
import { COLLECTIVE, UNDEFINED, WORLD } from "../support/otf2.js";
import { startServer } from "../support/server.js";
import {
  acquire,
  assertReplayKeepsLength,
  bare,
  call,
  NEVER,
  otf2Of,
  record,
  release,
  share,
  waitsOf,
  working,
} from "../support/threads.js";
import { pack } from "../support/traces.js";
import { assertWithin, MS, verdictOn } from "../support/verdict.js";

const server = await startServer();
after(() => server.stop());

test("even work is not called uneven for the thread that only starts it", async () => {
  const starter = working(0, 8000, call("pthread_join", 6, 7990), call("pthread_join", 7992, 7993));
  const threads = [starter, working(5, 7985), working(5, 7980)];
  const { story } = await verdictOn(server, pack(otf2Of(threads)));
  assert.match(story, /Most work is outside the recorded calls, with .* \(7\.985 s each\)\.$/m);
});

/** The verdict on ten steps of four threads, of which each works for `workOf(thread)`. */
function verdictOnSteps(serial, workOf) {
  const ids = [0, 1, 2, 3];
  const step = serial + Math.max(...ids.map(workOf));
  const threads = ids.map((id) =>
    [...Array(10).keys()].flatMap((n) => {
      const fork = n * step + serial;
      const own = share(fork, fork + workOf(id), (n + 1) * step);
      return id === 0 ? [call("prepare", n * step, fork), own] : [own];
    }),
  );
  return verdictOn(server, pack(otf2Of(threads)));
}

const firstLine = ({ costs: [line] }) => [line.cause, line.cause_name, line.time_ns, line.gain_ns];

test("a slow thread is named, serial code is named, and a sound team is not", async () => {
  const slow = await verdictOnSteps(0, (id) => (id === 2 ? 50 : 20));
  assert.deepEqual(firstLine(slow), [2, "work", 900 * MS, 300 * MS]);
  const serial = await verdictOnSteps(30, () => 20);
  assert.deepEqual(firstLine(serial), [0, "prepare", 900 * MS, 300 * MS]);
  assert.deepEqual((await verdictOnSteps(0, () => 20)).named, []);
});

test("joining even workers is no loss, and a slow one is still named", async () => {
  const verdictOf = (...ends) => {
    const last = Math.max(...ends);
    const main = working(0, last, call("prepare", 0, 50), call("pthread_join", 50, last));
    return verdictOn(server, pack(otf2Of([main, ...ends.map((end) => working(50, end))])));
  };
  const even = await verdictOf(150, 150, 150, 150);
  assert.deepEqual(
    even.costs.filter((cost) => cost.lost_ns > 0),
    [],
    even.story,
  );
  await even.assertReplayKeepsLength();
  const slow = await verdictOf(150, 250, 150, 150);
  assert.deepEqual(firstLine(slow), [2, "Working", 100 * MS, 100 * MS], slow.story);
});

describe("EZTrace's records of OpenMP", () => {
  const IMPLICIT = "OpenMP implicit task";
  const implicit = (from, arrival, to, ...calls) =>
    call(IMPLICIT, from, to, ...calls, call("OpenMP implicit barrier", arrival, to));
  const forked = (from, arrival, to, ...calls) =>
    call("OpenMP parallel", from, to, implicit(from, arrival, to, ...calls));
  const initial = (to, ...calls) => working(0, to, call(IMPLICIT, 0, NEVER, ...calls));
  const verdictOf = (threads) => verdictOn(server, pack(otf2Of(threads)));
  const caveatsOf = async (threads) => {
    const { caveats } = await server.json(`${(await verdictOf(threads)).path}/costs`);
    return caveats.map((caveat) => caveat.sentence).join("\n");
  };

  test("workers that sleep in a barrier wait for the serial work in the initial task", async () => {
    const master = initial(100, forked(0, 20, 20), forked(80, 100, 100));
    const worker = working(0, 100, implicit(0, 20, 80), implicit(80, 100, 100));
    const verdict = await verdictOf([master, worker, worker]);
    assert.deepEqual(firstLine(verdict), [0, IMPLICIT, 120 * MS, 60 * MS], verdict.story);
    assert.equal(verdict.costs[0].pattern, "idle_worker");
    await verdict.assertReplayKeepsLength();
  });

  test("a lock is held from the end of its call, whenever its records are written", async () => {
    const section = (asked, granted, released) => [
      call("OpenMP acquire mutex", asked, granted, acquire(asked, 0)),
      release(released, 0),
    ];
    const verdict = await verdictOf([
      initial(61, forked(0, 20, 61, ...section(0, 0, 20))),
      working(0, 61, implicit(0, 41, 61, ...section(1, 20, 41))),
      working(0, 61, implicit(0, 61, 61, ...section(2, 40, 61))),
    ]);
    const waits = await verdict.rows(`SELECT location, start_ns / 1e6, duration_ns / 1e6, partner
                                      FROM waits WHERE kind = 'wait_for_lock' ORDER BY id`);
    assert.deepEqual(waits, [
      [1, 1, 19, 0],
      [2, 2, 18, 0],
      [2, 20, 20, 1],
    ]);
    const { transfer } = await server.json(`${verdict.path}/efficiency`);
    assertWithin(0.02, transfer, 1, "the transfer efficiency");
  });

  test("a test of a lock that never ends is no wait, and is said to be unknown", async () => {
    const failed = call("OpenMP acquire mutex", 5, NEVER, acquire(5, 0));
    const threads = [initial(20, forked(0, 20, 20)), working(0, 20, implicit(0, 10, 20, failed))];
    assert.match(
      await caveatsOf(threads),
      /wait for lock\. Calls whose other threads can't be told: 1/,
    );
  });

  test("a caveat says which waits look like work", async () => {
    const plain = working(0, 20, bare(0, 20));
    assert.match(
      await caveatsOf([plain, working(0, 20, bare(1, 20))]),
      /records no barriers, tasks/,
    );
    const team = (...calls) => [
      initial(20, forked(0, 20, 20, ...calls)),
      working(0, 20, implicit(1, 20, 20)),
    ];
    assert.match(await caveatsOf(team(call("OpenMP task", 5, 20))), /run out of tasks/);
    assert.doesNotMatch(await caveatsOf(team()), /counts as work/);
  });
});

test("the hybrid factors are POP's", async () => {
  const barrier = (from, to) =>
    call(
      "MPI_Barrier",
      from,
      to,
      record("MpiCollectiveBegin", from),
      record("MpiCollectiveEnd", to, COLLECTIVE.barrier, WORLD, UNDEFINED, 0, 0),
    );
  // Useful are 60 and 25 ms of rank 0's threads, and 80 and 70 of rank 1's. Outside MPI, 60 and 90.
  const folder = otf2Of(
    [[call("prepare", 0, 10), share(10, 60, 60), barrier(60, 100)], [share(15, 40, 60)]],
    [[call("prepare", 0, 20), share(20, 80, 90), barrier(90, 100)], [share(20, 90, 90)]],
  );
  const { id } = await server.upload(pack(folder));
  const found = await server.json(`/api/v1/traces/${id}/efficiency`);
  const expected = {
    parallel: 58.75 / 100,
    load_balance: 58.75 / 80,
    communication: 80 / 100,
    serialisation: 80 / 90,
    transfer: 90 / 100,
    mpi_parallel: 75 / 100,
    mpi_load_balance: 75 / 90,
    mpi_communication: 90 / 100,
    openmp_parallel: 58.75 / 75,
    openmp_load_balance: 58.75 / 80 / (75 / 90),
    openmp_communication: 80 / 90,
  };
  for (const [factor, value] of Object.entries(expected)) {
    assertWithin(1e-6, found[factor], value, factor);
  }
});

test("a sampled worker counts, though only its master shows the parallel region", async () => {
  const [PARALLEL_ID, WORK_ID, WAIT_ID, END] = [1, 2, 3, 0];
  const tree = [
    { id: PARALLEL_ID, name: "GOMP_parallel [libgomp.so]", children: [] },
    { id: WORK_ID, name: "work", children: [] },
    { id: WAIT_ID, name: "<omp barrier wait>", children: [] },
  ];
  const lines = [
    [PARALLEL_ID, WORK_ID, WORK_ID, WORK_ID, END],
    [WORK_ID, WAIT_ID, WAIT_ID, WAIT_ID, END],
  ].map((contexts, thread) => ({
    ids: { NODE: 1, RANK: 0, THREAD: thread },
    samples: samplesOf(contexts.length, (index) => [index * MS, contexts[index]]),
  }));
  const { id } = await server.upload(pack(writeDatabase(tree, lines)));
  const { parallel } = await server.json(`/api/v1/traces/${id}/efficiency`);
  assertWithin(1e-6, parallel, 5 / 8, "the parallel efficiency");
});

describe("the corpus's threads", needsCorpus, () => {
  const FILES = [
    "planted/eztrace-omp-imb",
    "planted/eztrace-mutex",
    "otf2/eztrace-openmp",
    "otf2/eztrace-pthread",
    "otf2/eztrace-unjoined-threads",
    "otf2/scorep-jacobi-hybrid-cuda",
    "otf2/scorep-omp-tasks",
    "otf2/scorep-ompt-nested",
    "otf2/scorep-partdiff-hybrid",
    "otf2/scorep-thread-multiple",
    "otf2/scorep-two-nodes-pthread",
  ];
  for (const file of FILES) {
    test(`${file} adds up, on any number of threads and when read again`, async () => {
      const path = corpusPath(`${file}.tar.gz`);
      const trace = ingest(path, "--threads=1");
      const waits = waitsOf(trace);
      assert.ok(waits.length > 0);
      assertReplayKeepsLength(trace);
      assert.deepEqual(waitsOf(ingest(path, "--threads=3")), waits);
      assert.deepEqual(waitsOf(ingest(trace.path)), waits);
      await (await verdictOn(server, path)).assertCausesAddUp();
    });
  }

  test("of two threads, one that mostly waits halves the efficiency", async () => {
    const { id } = await server.upload(corpusPath("otf2/scorep-omp-tasks.tar.gz"));
    const { parallel } = await server.json(`/api/v1/traces/${id}/efficiency`);
    assertWithin(0.05, parallel, 0.5, "the parallel efficiency");
  });

  test("an even hybrid run names nobody", async () => {
    const verdict = await verdictOn(server, corpusPath("otf2/scorep-partdiff-hybrid.tar.gz"));
    assert.deepEqual(verdict.named, []);
  });
});
