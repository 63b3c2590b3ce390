// Threads that merely help do not thin out the share of the time that is lost.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { corpusPath, needsCorpus } from "../support/folders.js";
import { startServer } from "../support/server.js";
import { fileOf } from "../support/text.js";
import { verdictOn } from "../support/verdict.js";

const server = await startServer();
after(() => server.stop());

const RANKS = [0, 1, 2, 3];
const END_NS = 40_000;

async function costsOf(file) {
  return server.json(`${(await verdictOn(server, file)).path}/costs`);
}

/** Rank 0 is slow. Each rank also makes the given calls, as [thread, name, from, to]. */
function runWith(calls) {
  const rows = RANKS.flatMap((rank) => {
    const arrival = rank === 0 ? END_NS - 10 : END_NS / 2;
    const own = [[0, "solve", 0, arrival], [0, "MPI_Barrier", arrival, END_NS], ...calls];
    return own.flatMap(([thread, name, from, to]) => [
      `${from},${rank},${thread},enter,${name}`,
      `${to},${rank},${thread},leave,${name}`,
    ]);
  });
  return costsOf(fileOf(["time (ns),rank,thread,event,name", ...rows].join("\n")));
}

const shortCalls = (thread, name) =>
  Array.from({ length: 20 }, (_, n) => [thread, name, 2000 * n, 2000 * n + 1]);

test("idle progress and logging threads leave the headline as it is", async () => {
  const plain = await runWith([]);
  const helped = await runWith([...shortCalls(1, "MPI_Iprobe"), ...shortCalls(2, "log")]);
  assert.equal(helped.workers, RANKS.length);
  assert.equal(helped.lost_share.toFixed(2), plain.lost_share.toFixed(2));
});

test("a thread that works counts, even if only its MPI calls are recorded", async () => {
  const { workers } = await runWith([[1, "solve", 0, END_NS / 4], ...shortCalls(2, "MPI_Send")]);
  assert.equal(workers, 3 * RANKS.length);
});

test("many short-lived threads count for the time that they fill", async () => {
  const ns = END_NS / 20;
  const relay = Array.from({ length: 20 }, (_, n) => [n + 1, "solve", n * ns, (n + 1) * ns]);
  assert.equal((await runWith(relay)).workers, 2 * RANKS.length);
});

test("a thread that only starts others and joins them is no worker", async () => {
  const calls = [
    [0, "pthread_create", 0, 10],
    [0, "pthread_create", 10, 20],
    [0, "pthread_join", 20, END_NS - 10],
    [0, "pthread_join", END_NS - 10, END_NS],
    [1, "solve", 10, END_NS - 15],
    [2, "solve", 20, END_NS - 5],
  ];
  const rows = calls.flatMap(([thread, name, from, to]) => [
    `${from},0,${thread},enter,${name}`,
    `${to},0,${thread},leave,${name}`,
  ]);
  const { workers } = await costsOf(
    fileOf(["time (ns),rank,thread,event,name", ...rows].join("\n")),
  );
  assert.equal(workers, 2);
});

test("the threads of MPI, NCCL, gloo and autograd are no workers", needsCorpus, async () => {
  const expected = {
    "nsight/halo-4-ranks.tar.gz": 4,
    "nsight/pytorch-nccl.sqlite.gz": 4,
    "planted/torch-slow-loader.tar.gz": 4,
    "chrome/kineto-nccl.json.gz": 2,
    "otf2/scorep-jacobi-hybrid-cuda.tar.gz": 6, // its idle OpenMP threads are a loss
  };
  for (const [name, workers] of Object.entries(expected)) {
    assert.equal((await costsOf(corpusPath(name))).workers, workers, name);
  }
});
