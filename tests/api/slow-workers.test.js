// A master hands out tasks as workers become free, so a slow worker does fewer and delays nobody.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startServer } from "../support/server.js";
import { Random } from "../support/simulation/random.js";
import { fileOfCalls } from "../support/text.js";
import { assertWithin, verdictOn } from "../support/verdict.js";

const server = await startServer();
after(() => server.stop());

// FARM_SEEDS tries more programs of each kind.
const SEEDS = Number(process.env.FARM_SEEDS ?? 3);
const SLOW = 2;
const TASK_NS = 1e6;
const CALL_NS = 100;

const verdictOnCalls = (calls) => verdictOn(server, fileOfCalls(calls));

/** `sizes` are in TASK_NS. */
function farm(workers, sizes, { slowdown = 1, regionOf = () => "solve", lastCallNs = 0 } = {}) {
  const free = Array(workers).fill(0);
  const calls = [];
  let masterNs = 0;
  for (const size of sizes) {
    const askedNs = Math.min(...free);
    const rank = free.indexOf(askedNs) + 1;
    const heardNs = Math.max(askedNs, masterNs) + CALL_NS;
    const begunNs = heardNs + CALL_NS;
    free[rank - 1] = begunNs + Math.ceil(size * TASK_NS * (rank === SLOW ? slowdown : 1));
    calls.push(
      [0, "MPI_Recv", masterNs, heardNs],
      [0, "MPI_Send", heardNs, begunNs],
      [rank, "MPI_Send", askedNs, askedNs + CALL_NS],
      [rank, "MPI_Recv", askedNs + CALL_NS, begunNs],
      [rank, regionOf(rank), begunNs, free[rank - 1]],
    );
    masterNs = begunNs;
  }
  if (lastCallNs > 0) {
    calls.push(...free.map((ns, worker) => [worker + 1, "MPI_Wait", ns, ns + lastCallNs]));
  }
  return verdictOnCalls(calls);
}

const slowWorkers = (verdict) => verdict.costs.filter(({ kind }) => kind === "slow_worker");
const draw = (count, size) => Array.from({ length: count }, (_, task) => size(task));

/** Each gives the sizes of so many tasks. */
const SIZES = {
  even: (random, count) => draw(count, () => random.between(0.5, 1.5)),
  exponential: (random, count) => draw(count, () => -Math.log(random.between(1e-6, 1))),
  "heavy-tailed": (random, count) => draw(count, () => 1 / random.between(1e-3, 1)),
  "largest first": (random, count) => SIZES["heavy-tailed"](random, count).sort((a, b) => b - a),
  "ever smaller": (random, count) => {
    const rate = random.between(5, 12) / count;
    return draw(count, (task) => 100 * Math.exp(-rate * task));
  },
  "a giant among small, and then large": (random, count) =>
    draw(count, (task) => {
      if (task === 1) return count / 10;
      return random.between(0.9, 1.1) * (task < 0.7 * count ? 0.3 : 3);
    }),
};

for (const [name, sizesOf] of Object.entries(SIZES)) {
  test(`nobody is named where tasks merely differ in size: ${name}`, async () => {
    for (let seed = 0; seed < SEEDS; seed++) {
      const workers = [3, 8, 30][seed % 3];
      const tasksEach = [100, 15, 30, 50][seed % 4];
      const verdict = await farm(workers, sizesOf(new Random(name, seed), tasksEach * workers));
      assert.deepEqual(slowWorkers(verdict), [], `seed ${seed}`);
    }
  });
}

for (const name of ["even", "exponential"]) {
  test(`a slow worker is named, with no gain: ${name}`, async () => {
    for (let seed = 0; seed < SEEDS; seed++) {
      const workers = [3, 8, 30][seed % 3];
      const sizes = SIZES[name](new Random(name, seed), 400 * workers);
      const lines = slowWorkers(await farm(workers, sizes, { slowdown: 3 }));
      assert.deepEqual(
        lines.map((line) => [line.cause_rank, line.cause_name, line.gain_ns]),
        [[SLOW, "solve", null]],
        `seed ${seed}`,
      );
    }
  });
}

test("its line has the time that it takes beyond its peers' pace", async () => {
  const verdict = await farm(4, Array(200).fill(1), { slowdown: 3 });
  const [line] = slowWorkers(verdict);
  assertWithin(0.01, line.time_ns, 20 * 2 * TASK_NS, "the loss");
  assert.match(line.sentence, /takes 3 ms for a task, where the other workers take 1 ms/);
  assert.match(String(await server.download(`${verdict.path}/report`)), /3 ms for a task/);
});

test("a slow worker does not outrank a larger loss that may hide waits", async () => {
  const verdict = await farm(4, Array(200).fill(1), { slowdown: 3, lastCallNs: 30 * TASK_NS });
  const kinds = verdict.costs.map(({ kind }) => kind);
  const hiding = verdict.costs.findIndex(({ sentence }) => /may include waits/.test(sentence));
  assert.ok(hiding >= 0 && hiding < kinds.indexOf("slow_worker"), verdict.story);
});

test("a few tasks are no evidence", async () => {
  assert.deepEqual(slowWorkers(await farm(3, Array(30).fill(1), { slowdown: 3 })), []);
});

test("a worker with another kind of task has no peers", async () => {
  const regionOf = (rank) => (rank === SLOW ? "render" : "solve");
  assert.deepEqual(slowWorkers(await farm(4, Array(400).fill(1), { slowdown: 3, regionOf })), []);
});

test("with no master, a rank with fewer and larger blocks is not slow", async () => {
  const calls = [0, 1, 2, 3].flatMap((rank) => {
    const blocks = rank === SLOW ? 50 : 150;
    const ns = (150 * TASK_NS) / blocks;
    return draw(blocks, (block) => [
      [rank, "MPI_Sendrecv", block * ns, block * ns + CALL_NS],
      [rank, "solve", block * ns + CALL_NS, (block + 1) * ns],
    ]).flat();
  });
  assert.deepEqual(slowWorkers(await verdictOnCalls(calls)), []);
});
