// The waits of OpenMP and POSIX threads, on traces whose every time is known.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { fileOf, slice } from "../support/chrome.js";
import { corpusPath, needsCorpus } from "../support/folders.js";
import { samplesOf, writeDatabase } from "../support/hpctoolkit.js";
import { ingest } from "../support/ingest.js";
import {
  COLLECTIVE,
  location,
  mpiRun,
  PARADIGM,
  region,
  TYPE,
  UNDEFINED,
  WORLD,
  writeOtf2,
} from "../support/otf2.js";
import { startServer } from "../support/server.js";
import { pack } from "../support/traces.js";
import { assertWithin, MS, verdictOn } from "../support/verdict.js";

const server = await startServer();
after(() => server.stop());

const PARALLEL = "!$omp parallel @a.c:1";
const BARRIER = "!$omp implicit barrier @a.c:9";
const TASK = "!$omp task @a.c:5";
const CRITICAL = "!$omp critical @a.c:3";
const OBJECTS = ["mutex", "cond", "barrier"];
const NEVER = null; // the end of a call that is not left

/** A call, in milliseconds. Inside it are calls, records, or an object with its attributes. */
function call(name, from, to, ...inside) {
  const calls = inside.filter((item) => item.name || item.record);
  return { name, from, to, calls, attributes: inside.find((item) => !calls.includes(item)) ?? {} };
}

const record = (kind, at, ...fields) => ({ record: [kind, at * MS, ...fields] });
const acquire = (at, id) => record("ThreadAcquireLock", at, PARADIGM.openmp, id, 0);
const release = (at, id) => record("ThreadReleaseLock", at, PARADIGM.openmp, id, 0);
const lock = (from, to, mutex) => call("pthread_mutex_lock", from, to, mutex ? { mutex } : {});
const unlock = (at, mutex) => call("pthread_mutex_unlock", at, at, mutex ? { mutex } : {});

/** Each rank is a list of threads, and each thread a list of calls. */
function otf2Of(...ranks) {
  const names = [];
  const recordsOf = (at, { name, from, to, calls, attributes, record: [kind, ...fields] = [] }) => {
    if (kind) return [[kind, at, ...fields]];
    if (!names.includes(name)) names.push(name);
    return [
      ...Object.entries(attributes).map(([key, n]) => [
        "With",
        OBJECTS.indexOf(key),
        TYPE.uint64,
        n,
      ]),
      ["Enter", at, from * MS, names.indexOf(name)],
      ...calls.flatMap((inner) => recordsOf(at, inner)),
      ...(to === NEVER ? [] : [["Leave", at, to * MS, names.indexOf(name)]]),
    ];
  };
  const events = ranks.flatMap((threads, rank) =>
    threads.flatMap((calls, thread) => {
      const at = thread * ranks.length + rank;
      const definition = thread > 0 ? [location(at, rank, `Thread ${thread}`)] : [];
      return [...definition, ...calls.flatMap((outer) => recordsOf(at, outer))];
    }),
  );
  return writeOtf2([
    ...mpiRun(ranks.length),
    ...OBJECTS.map((name, id) => ["Attribute", id, name, TYPE.uint64]),
    ...names.map((name, id) => region(id, name, { paradigm: PARADIGM.user })),
    ...events,
  ]);
}

function chromeOf(threads) {
  const slicesOf = (tid, { name, from, to, calls, attributes }) => [
    slice(name, from * 1000, (to - from) * 1000, { tid, args: attributes }),
    ...calls.flatMap((inner) => slicesOf(tid, inner)),
  ];
  return fileOf(threads.flatMap((calls, id) => calls.flatMap((outer) => slicesOf(id + 1, outer))));
}

const waitsOf = (trace) =>
  trace.rows(`SELECT kind, location, start_ns / 1e6, (start_ns + duration_ns) / 1e6, partner
              FROM waits ORDER BY id`);

const coverageOf = (trace, kind) =>
  trace.rows(`SELECT coverage, checked, inferred FROM wait_patterns WHERE kind = '${kind}'`)[0];

function assertReplayKeepsLength(trace) {
  assert.equal(
    trace.value("SELECT length_ns FROM replays WHERE without = 'nothing'"),
    trace.value("SELECT end_ns - start_ns FROM run_span"),
  );
}

/** A parallel region whose thread works until `arrival`, and then waits for the others. */
const share = (from, arrival, to, ...tasks) =>
  call(PARALLEL, from, to, call("work", from, arrival), call(BARRIER, arrival, to, ...tasks));
const working = (from, to, ...calls) => [call("Working", from, to, ...calls)];
const bare = (from, to, ...calls) => call("OpenMP Parallel", from, to, ...calls);

/** By name: the calls of each thread, and the waits as kind, waiter, start, end and partner. */
const FROM_STATES = {
  "workers wait for the serial code before, between and after the regions": [
    [
      [call("main", 0, 100, share(10, 30, 40), share(60, 80, 80))],
      [share(10, 40, 40), share(60, 75, 80)],
    ],
    [
      ["thread_barrier", 0, 30, 40, 1],
      ["idle_worker", 1, 0, 10, 0],
      ["idle_worker", 1, 40, 60, 0],
      ["thread_barrier", 1, 75, 80, 0],
      ["idle_worker", 1, 80, 100, 0],
    ],
  ],
  "a region with no recorded barrier ends with one, and the master waits at the join": [
    [
      working(0, 60, bare(0, 10), bare(45, 60)),
      working(0, 60, bare(0, 20), bare(45, 60)),
      working(0, 60, bare(0, 40), bare(45, 60)),
    ],
    [
      ["wait_at_join", 0, 10, 40, 2],
      ["thread_barrier", 1, 20, 40, 2],
      ["idle_worker", 1, 40, 45, 0],
      ["idle_worker", 2, 40, 45, 0],
    ],
  ],
  "a worker that begins after the master has left belongs to that region": [
    [working(0, 50, bare(0, 10), bare(40, 50)), working(0, 50, bare(20, 30), bare(40, 50))],
    [
      ["wait_at_join", 0, 10, 30, 1],
      ["idle_worker", 1, 30, 40, 0],
    ],
  ],
  "a worker is idle through a region with a smaller team, and may enter before the master": [
    [
      [share(0, 10, 10), share(10, 30, 30), share(42, 50, 50)],
      [share(0, 10, 10), share(10, 30, 30), share(41, 50, 50)],
      [share(0, 10, 10), share(40, 50, 50)],
    ],
    [
      ["idle_worker", 1, 30, 41, 0],
      ["idle_worker", 2, 10, 40, 0],
    ],
  ],
  "a worker of a nested region waits for the thread that forks it": [
    [
      [bare(0, 50)],
      [bare(0, 50, call("solve", 0, 50, call(PARALLEL, 30, 50)))],
      [call(PARALLEL, 31, 50)],
    ],
    [["idle_worker", 2, 0, 30, 1]],
  ],
  "a worker that sleeps in a region's last barrier is idle there": [
    [
      [share(0, 20, 20), share(50, 60, 60)],
      [share(0, 10, 51), share(51, 60, 60)],
    ],
    [
      ["thread_barrier", 1, 10, 20, 0],
      ["idle_worker", 1, 20, 50, 0],
    ],
  ],
  "or through a region that it has no part in, and after the last": [
    [
      [call("main", 0, 100, share(0, 10, 10), share(20, 30, 30), share(40, 50, 50))],
      [share(0, 10, 41), share(41, 50, 90)],
    ],
    [
      ["idle_worker", 1, 10, 40, 0],
      ["idle_worker", 1, 50, 90, 0],
      ["idle_worker", 1, 90, 100, 0],
    ],
  ],
  "a barrier waits only while it runs no task, until the last task ends": [
    [
      [share(0, 50, 90, call(TASK, 50, 90))],
      [share(0, 10, 90, call(TASK, 20, 40), call(TASK, 45, 60))],
    ],
    [
      ["thread_barrier", 1, 10, 20, 0],
      ["thread_barrier", 1, 40, 45, 0],
      ["thread_barrier", 1, 60, 90, 0],
    ],
  ],
  "a thread may wait for one that is itself waiting": [
    [
      [share(0, 10, 90, call(TASK, 30, 90))],
      [call(PARALLEL, 0, 90, lock(5, 40, 7), call(BARRIER, 50, 90))],
      [call(PARALLEL, 0, 90, lock(0, 1, 7), unlock(40, 7), call(BARRIER, 45, 90))],
    ],
    [
      ["thread_barrier", 0, 10, 30, 1],
      ["wait_for_lock", 1, 5, 40, 2],
      ["thread_barrier", 1, 50, 90, 0],
      ["thread_barrier", 2, 45, 90, 0],
    ],
  ],
  "a taskwait waits for the task that another thread runs": [
    [
      [call(PARALLEL, 0, 52, call("!$omp taskwait", 5, 52, call(TASK, 5, 20)))],
      [call(PARALLEL, 0, 52, call(TASK, 5, 50))],
    ],
    [["wait_at_taskwait", 0, 20, 50, 1]],
  ],
  "a critical section is waited for until its body begins": [
    [
      [call(CRITICAL, 0, 30, call("!$omp critical sblock @a.c:3", 0, 30))],
      [call(CRITICAL, 10, 40, call("!$omp critical sblock @a.c:3", 31, 40))],
    ],
    [["wait_for_lock", 1, 10, 30, 0]],
  ],
  "or, if its body is not recorded, until the thread before has left it": [
    [[call("OpenMP critical", 0, 30)], [call("OpenMP critical", 10, 40)]],
    [["wait_for_lock", 1, 10, 30, 0]],
  ],
  "a wait for a mutex is split among its holders, and other mutexes don't count": [
    [
      [lock(0, 1, 7), unlock(30, 7)],
      [lock(5, 31, 7), unlock(50, 7)],
      [lock(10, 52, 7), unlock(60, 7)],
      [lock(0, 1, 8), unlock(51, 8)],
    ],
    [
      ["wait_for_lock", 1, 5, 30, 0],
      ["wait_for_lock", 2, 10, 30, 0],
      ["wait_for_lock", 2, 30, 50, 1],
    ],
  ],
  "mutexes with no names are told apart by when they were held": [
    [
      [lock(0, 1), unlock(50)],
      [lock(5, 51), unlock(60)],
      [lock(10, 11), unlock(20), lock(30, 31), unlock(40)],
    ],
    [["wait_for_lock", 1, 5, 50, 0]],
  ],
  "a condition waits for its own signal, and gives up its mutex meanwhile": [
    [
      [lock(0, 1, 7), call("pthread_cond_wait", 10, 42, { cond: 1, mutex: 7 }), unlock(43, 7)],
      [lock(5, 11, 7), call("pthread_cond_signal", 40, 41, { cond: 1 }), unlock(41, 7)],
      [call("pthread_cond_signal", 41, 42, { cond: 2 })],
    ],
    [
      ["wait_for_signal", 0, 10, 40, 1],
      ["wait_for_lock", 1, 5, 10, 0],
    ],
  ],
  "two barriers of POSIX threads are kept apart": [
    [
      [call("pthread_barrier_wait", 0, 31, { barrier: 1 })],
      [call("pthread_barrier_wait", 30, 31, { barrier: 1 })],
      [call("pthread_barrier_wait", 5, 21, { barrier: 2 })],
      [call("pthread_barrier_wait", 20, 21, { barrier: 2 })],
    ],
    [
      ["thread_barrier", 0, 0, 30, 1],
      ["thread_barrier", 2, 5, 20, 3],
    ],
  ],
  "a thread that only starts others waits from the first of their ends": [
    [
      [call("main", 0, 80, call("pthread_join", 6, 71), call("pthread_join", 72, 73))],
      working(5, 70),
      working(5, 40),
    ],
    [["wait_at_join", 0, 40, 70, 1]],
  ],
  "a join waits for the thread that ends in it": [
    [
      [call("main", 0, 80, call("pthread_join", 10, 41), call("pthread_join", 42, 71))],
      working(5, 40),
      working(5, 70),
    ],
    [
      ["wait_at_join", 0, 10, 40, 1],
      ["wait_at_join", 0, 42, 70, 2],
    ],
  ],
};

for (const [name, [threads, waits]] of Object.entries(FROM_STATES)) {
  test(name, () => {
    const trace = ingest(otf2Of(threads));
    assert.deepEqual(waitsOf(trace), waits);
    assertReplayKeepsLength(trace);
    assert.deepEqual(waitsOf(ingest(chromeOf(threads))), waits, "as Chrome JSON");
    assert.deepEqual(waitsOf(ingest(trace.path)), waits, "when it is read again");
  });
}

test("records of acquisition name the lock, and its holder is blamed in what it was doing", () => {
  const threads = [
    [call(CRITICAL, 0, 32, acquire(1, 4), call("update", 1, 30), release(30, 4))],
    [call("omp_set_lock", 0, 1, acquire(1, 5)), call("omp_unset_lock", 31, 32, release(31, 5))],
    [call("!$omp critical @b.c:8", 10, 40, acquire(31, 4), release(39, 4))],
  ];
  const trace = ingest(otf2Of(threads));
  for (const file of [trace, ingest(trace.path)]) {
    assert.deepEqual(waitsOf(file), [["wait_for_lock", 2, 10, 30, 0]]);
    assert.deepEqual(coverageOf(file, "wait_for_lock"), ["complete", 3, 0]);
  }
  const cause = `SELECT name FROM waits JOIN call_paths ON call_paths.id = cause_path
                 JOIN regions ON regions.id = call_paths.region`;
  assert.deepEqual(trace.column(cause), ["update"]);
});

test("a wait through very many turns has few pieces, and keeps its long holder", () => {
  const turns = (offset) =>
    [...Array(200).keys()].flatMap((turn) => {
      const at = 1000 + 2 * turn + offset;
      return [lock(at, at, 7), unlock(at + 1, 7)];
    });
  const threads = [[lock(0, 1400, 7)], [lock(0, 0, 7), unlock(1000, 7)], turns(0), turns(1)];
  const waits = waitsOf(ingest(otf2Of(threads))).filter(([, waiter]) => waiter === 0);
  assert.ok(waits.length <= 33, `${waits.length} pieces`);
  const [, , from, to, holder] = waits[0];
  assert.deepEqual([from, to, holder], [0, 1000, 1]);
  assert.equal(waits.at(-1)[3], 1400);
});

test("coverage says what is inferred, and what the trace can't show", () => {
  const unnamed = ingest(otf2Of([[lock(0, 1), unlock(9)], [lock(5, 10)]]));
  assert.deepEqual(coverageOf(unnamed, "wait_for_lock"), ["partial", 2, 2]);
  const blind = ingest(otf2Of([[lock(0, 1)], [lock(5, 10), call("pthread_cond_wait", 10, 20)]]));
  assert.deepEqual(coverageOf(blind, "wait_for_lock"), ["unavailable", 0, 0]);
  assert.deepEqual(coverageOf(blind, "wait_for_signal"), ["unavailable", 0, 0]);
  assert.deepEqual(waitsOf(blind), []);
});

test("even work is not called uneven for the thread that only starts it", async () => {
  const starter = working(0, 8000, call("pthread_join", 6, 7990), call("pthread_join", 7992, 7993));
  const threads = [starter, working(5, 7985), working(5, 7980)];
  const { story } = await verdictOn(server, pack(otf2Of(threads)));
  assert.match(story, /Most work is outside the recorded calls, with .* \(7\.985 s each\)\.$/m);
});

test("Working is a thread's body, also in a file that is read again", () => {
  const trace = ingest(otf2Of([working(0, 10)]));
  for (const file of [trace, ingest(trace.path)]) {
    assert.deepEqual(file.rows("SELECT name, role FROM regions"), [["Working", "thread_body"]]);
  }
});

test("a replay starts a thread sooner if the one that starts it is sooner", () => {
  const main = call("main", 0, 100, call("read", 0, 60), call("pthread_join", 60, 100));
  const trace = ingest(otf2Of([[main], working(60, 100)]));
  assert.equal(trace.value("SELECT length_ns FROM replays WHERE without = 'io'"), 40 * MS);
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
