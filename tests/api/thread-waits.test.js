// The waits of OpenMP and POSIX threads, on traces whose every time is known.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileOf, slice } from "../support/chrome.js";
import { ingest } from "../support/ingest.js";
import {
  acquire,
  assertReplayKeepsLength,
  BARRIER,
  bare,
  call,
  otf2Of,
  PARALLEL,
  release,
  share,
  waitsOf,
  working,
} from "../support/threads.js";
import { MS } from "../support/verdict.js";

const TASK = "!$omp task @a.c:5";
const CRITICAL = "!$omp critical @a.c:3";
const lock = (from, to, mutex) => call("pthread_mutex_lock", from, to, mutex ? { mutex } : {});
const unlock = (at, mutex) => call("pthread_mutex_unlock", at, at, mutex ? { mutex } : {});

function chromeOf(threads) {
  const slicesOf = (tid, { name, from, to, calls, attributes }) => [
    slice(name, from * 1000, (to - from) * 1000, { tid, args: attributes }),
    ...calls.flatMap((inner) => slicesOf(tid, inner)),
  ];
  return fileOf(threads.flatMap((calls, id) => calls.flatMap((outer) => slicesOf(id + 1, outer))));
}

const coverageOf = (trace, kind) =>
  trace.rows(`SELECT coverage, checked, inferred FROM wait_patterns WHERE kind = '${kind}'`)[0];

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
