// Traces of OpenMP and POSIX threads, written as nested calls, and the waits found in them.
import assert from "node:assert/strict";
import { location, mpiRun, PARADIGM, region, TYPE, writeOtf2 } from "./otf2.js";
import { MS } from "./verdict.js";

export const PARALLEL = "!$omp parallel @a.c:1";
export const BARRIER = "!$omp implicit barrier @a.c:9";
const OBJECTS = ["mutex", "cond", "barrier"];
export const NEVER = null; // the end of a call that is not left

/** A call, in milliseconds. Inside it are calls, records, or an object with its attributes. */
export function call(name, from, to, ...inside) {
  const calls = inside.filter((item) => item.name || item.record);
  return { name, from, to, calls, attributes: inside.find((item) => !calls.includes(item)) ?? {} };
}

export const record = (kind, at, ...fields) => ({ record: [kind, at * MS, ...fields] });
export const acquire = (at, id) => record("ThreadAcquireLock", at, PARADIGM.openmp, id, 0);
export const release = (at, id) => record("ThreadReleaseLock", at, PARADIGM.openmp, id, 0);

/** A parallel region whose thread works until `arrival`, and then waits for the others. */
export const share = (from, arrival, to, ...tasks) =>
  call(PARALLEL, from, to, call("work", from, arrival), call(BARRIER, arrival, to, ...tasks));
export const working = (from, to, ...calls) => [call("Working", from, to, ...calls)];
export const bare = (from, to, ...calls) => call("OpenMP Parallel", from, to, ...calls);

/** Each rank is a list of threads, and each thread a list of calls. */
export function otf2Of(...ranks) {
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

export const waitsOf = (trace) =>
  trace.rows(`SELECT kind, location, start_ns / 1e6, (start_ns + duration_ns) / 1e6, partner
              FROM waits ORDER BY id`);

export function assertReplayKeepsLength(trace) {
  assert.equal(
    trace.value("SELECT length_ns FROM replays WHERE without = 'nothing'"),
    trace.value("SELECT end_ns - start_ns FROM run_span"),
  );
}
