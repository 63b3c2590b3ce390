// Slow ranks that no single replay shows: several at once, slow in everything, or at the very end.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { call, mpiProgram, receive, send, steppedProgram } from "../support/mpi.js";
import { startServer } from "../support/server.js";
import { Random } from "../support/simulation/random.js";
import { fileOf, fileOfCalls } from "../support/text.js";
import { pack } from "../support/traces.js";
import { verdictOn } from "../support/verdict.js";

const server = await startServer();
after(() => server.stop());

const STEPS = 10;

const withExtra = (ranks, extra) =>
  verdictOn(server, pack(steppedProgram({ ranks, steps: STEPS, extra })));
const gains = (verdict) => verdict.named.map((cost) => [cost.cause_rank, cost.gain_ns]);

const verdictOnCalls = (calls) => verdictOn(server, fileOfCalls(calls));

test("two ranks that are slowest in turn are both named, with their joint gain", async () => {
  const verdict = await withExtra(16, (rank, step) => {
    if (rank !== 3 && rank !== 9) return 0;
    return 5000 + (step % 2 === Number(rank === 3) ? 20 : 0);
  });
  assert.deepEqual(gains(verdict).sort(), [
    [3, (STEPS / 2) * 20],
    [9, (STEPS / 2) * 20],
  ]);
  for (const line of verdict.named) assert.equal(line.joint_gain_ns, STEPS * 5020);
});

test("a slow rank that a slower one hides is named in that one's line", async () => {
  const verdict = await withExtra(16, (rank) => ({ 3: 6000, 11: 5000 })[rank] ?? 0);
  assert.deepEqual(gains(verdict), [[3, STEPS * 1000]], verdict.story);
  assert.match(verdict.named[0].sentence, /Rank 11 is slow too\. .* both, .* 60 µs/);
});

test("the ranks of a slow host share one line", async () => {
  const isSlow = (rank) => rank >= 16 && rank < 24;
  const verdict = await withExtra(64, (rank, step) =>
    isSlow(rank) ? 5000 + Number(rank % 8 === step % 8) : 0,
  );
  assert.equal(verdict.named.length, 1, verdict.story);
  const [line] = verdict.named;
  assert.ok(isSlow(line.cause_rank));
  assert.deepEqual([line.gain_ns, line.time_ns], [STEPS * 5001, verdict.waitNs]);
  for (let rank = 16; rank < 24; rank++) assert.match(line.sentence, new RegExp(`Rank ${rank}\\b`));
});

test("a slow host is named though it has half of the ranks", async () => {
  const verdict = await withExtra(16, (rank) => (rank >= 8 ? 4000 : 0));
  assert.equal(verdict.named.length, 1, verdict.story);
  assert.match(verdict.named[0].sentence, /^8 slow processes .* spends 40 µs more in work/);
  assert.equal(verdict.named[0].gain_ns, STEPS * 4000);
});

test("ranks that have a longer job of their own are not called slow at it", async () => {
  const calls = [];
  for (let step = 0, start = 0; step < STEPS; step++, start += 15100) {
    for (let rank = 0; rank < 16; rank++) {
      const [name, end] =
        rank < 12 ? ["atmosphere", start + 10000] : ["ocean", start + 14980 + rank];
      calls.push([rank, name, start, end], [rank, "MPI_Allreduce", end, start + 15100]);
    }
  }
  const verdict = await verdictOnCalls(calls);
  assert.deepEqual(verdict.named, [], verdict.story);
  assert.equal(verdict.costs[0].cause_name, "ocean");
});

test("work that rises from rank to rank is ranked by the gain of sharing it evenly", async () => {
  const verdict = await withExtra(16, (rank) => 1000 * rank);
  assert.deepEqual(gains(verdict), [[15, STEPS * 1000]], verdict.story);
  assert.equal(verdict.named[0].joint_gain_ns, STEPS * 7500);
  assert.match(verdict.named[0].sentence, /shared the work evenly, it could end up to 75 µs/);
});

test("a rank that is as fast in some steps as it is slow in others is named", async () => {
  const extraOfFour = (step) => (step < STEPS / 2 ? 8000 : -8000);
  const verdict = await withExtra(16, (rank, step) => (rank === 4 ? extraOfFour(step) : 0));
  assert.deepEqual(gains(verdict), [[4, (STEPS / 2) * 8000]], verdict.story);
  assert.match(
    verdict.named[0].sentence,
    /slow phases, in which it spends about 40 µs more in work/,
  );
});

test("the slowest of ranks that all differ by chance is not named for a small gain", async () => {
  for (let seed = 1; seed <= 20; seed++) {
    const random = new Random(seed);
    const extra = () => Math.round(random.between(-2000, 2000) + random.between(-2000, 2000));
    const verdict = await verdictOn(server, pack(steppedProgram({ ranks: 8, steps: 20, extra })));
    assert.deepEqual(verdict.named, [], `seed ${seed}: ${verdict.story}`);
  }
});

/** Each step's work is off by about 10%. */
function noiseOf(seed) {
  const random = new Random(seed);
  return () => Math.round(random.between(-1200, 1200) + random.between(-1200, 1200));
}

test("few noisy steps of few ranks seldom name anybody, and still name a slow rank", async () => {
  const named = [];
  for (let seed = 1; seed <= 30; seed++) {
    const noise = noiseOf(seed);
    named.push(...(await withExtra(4, noise)).named);
    const faulty = await withExtra(4, (rank) => noise() + (rank === 1 ? 3000 : 0));
    assert.equal(faulty.named[0]?.cause_rank, 1, `seed ${seed}: ${faulty.story}`);
  }
  assert.ok(named.length <= 1, named.map((line) => line.sentence).join("\n"));
});

test("the lag of a pipeline is not taken for noise that could explain its slow stage", async () => {
  const noise = noiseOf(1);
  const calls = [];
  let sent = Array(STEPS).fill(0);
  for (let rank = 0; rank < 6; rank++) {
    let now = 0;
    sent = sent.map((ready) => {
      const start = Math.max(now, ready) + 10;
      const end = start + 10000 + noise() + (rank === 1 ? 3000 : 0);
      if (rank > 0) calls.push(call(rank, "MPI_Recv", now, start, receive(rank - 1)));
      calls.push(call(rank, "work", start, end));
      if (rank < 5) calls.push(call(rank, "MPI_Send", end, end + 10, send(rank + 1)));
      now = end + 10;
      return now;
    });
  }
  const verdict = await verdictOn(server, pack(mpiProgram(6, calls)));
  assert.equal(verdict.named[0]?.cause_rank, 1, verdict.story);
});

test("a rank that makes up for most of its excess elsewhere is said to", async () => {
  const calls = [];
  for (let step = 0, start = 0; step < STEPS; step++, start += 15100) {
    for (let rank = 0; rank < 8; rank++) {
      const [middle, end] =
        rank === 3 ? [start + 2000, start + 15000] : [start + 10000, start + 12000];
      calls.push([rank, "cells", start, middle], [rank, "particles", middle, end]);
      calls.push([rank, "MPI_Allreduce", end, start + 15100]);
    }
  }
  const verdict = await verdictOnCalls(calls);
  assert.deepEqual(gains(verdict), [[3, STEPS * 3000]], verdict.story);
  assert.match(verdict.named[0].sentence, /110 µs more in particles .* in all it works 30 µs more/);
});

test("a rank is not said to make up for its excess by ranks with another job", async () => {
  const calls = [];
  for (let step = 0, start = 0; step < STEPS; step++, start += 14100) {
    for (let rank = 0; rank < 8; rank++) {
      const [name, ns] = rank < 6 ? ["atmosphere", 13000] : ["ocean", rank === 7 ? 14000 : 10000];
      calls.push(
        [rank, name, start, start + ns],
        [rank, "MPI_Allreduce", start + ns, start + 14100],
      );
    }
  }
  const verdict = await verdictOnCalls(calls);
  assert.match(verdict.named[0].sentence, /40 µs more in ocean than its peers\. Without/);
});

test("a rank that is slow in all of many regions has the gain of them all", async () => {
  const [regions, workNs] = [40, 1000];
  const calls = [];
  for (let step = 0, start = 0; step < STEPS; step++) {
    const end = start + 2 * regions * workNs + 100;
    for (let rank = 0; rank < 8; rank++) {
      const ns = rank === 3 ? 2 * workNs : workNs;
      for (let i = 0; i < regions; i++) {
        calls.push([rank, `f${i}`, start + i * ns, start + (i + 1) * ns]);
      }
      calls.push([rank, "MPI_Allreduce", start + regions * ns, end]);
    }
    start = end;
  }
  const verdict = await verdictOnCalls(calls);
  assert.deepEqual(gains(verdict), [[3, STEPS * regions * workNs]], verdict.story);
});

test("work that one rank does while the rest are in MPI_Finalize is named", async () => {
  const calls = [0, 1, 2, 3].flatMap((rank) => [
    [rank, "solve", 0, 2000],
    ...(rank === 0 ? [[0, "output", 2000, 3000]] : []),
    [rank, "MPI_Finalize", rank === 0 ? 3000 : 2000, 3010],
  ]);
  const verdict = await verdictOnCalls(calls);
  assert.deepEqual(gains(verdict), [[0, 1000]], verdict.story);
  const [{ cause_name, pattern, time_ns, inferred }] = verdict.named;
  assert.deepEqual(
    [cause_name, pattern, time_ns, inferred],
    ["output", "wait_at_finalize", 3000, false],
  );
});

test("a replay does not depend on which ranks leave a collective early", async () => {
  const spans = [
    [100, 110],
    [500, 510],
    [50, 110],
    [300, 510],
  ];
  for (let shift = 0; shift < spans.length; shift++) {
    const calls = spans.flatMap(([from, to], index) => {
      const rank = (index + shift) % spans.length;
      return [
        [rank, "work", 0, from],
        [rank, "MPI_Alltoallv", from, to],
        [rank, "work", to, to + 100],
      ];
    });
    await (await verdictOnCalls(calls)).assertReplayKeepsLength();
  }
});

test("waits that go back to one rank are not said to be spread", async () => {
  const verdict = await verdictOn(
    server,
    pack(
      mpiProgram(2, [
        call(0, "work", 0, 10_000),
        call(0, "MPI_Recv", 10_000, 10_110, receive(1)),
        call(1, "work", 0, 10_100),
        call(1, "MPI_Send", 10_100, 10_101, send(0)),
      ]),
    ),
  );
  assert.deepEqual(verdict.named, []);
  assert.match(verdict.story, /goes back mostly to time in work\./);
});

test("time in a loop around MPI_Test is not taken for transfer", async () => {
  const polls = [0, 1, 2, 3].map((n) => [1, "MPI_Test", 100 * n, 100 * n + 99]);
  const verdict = await verdictOnCalls([[0, "work", 0, 400], ...polls]);
  const { caveats, costs } = await server.json(`${verdict.path}/costs`);
  assert.match(caveats.map((caveat) => caveat.sentence).join(" "), /MPI_Test/);
  assert.equal(costs.find((cost) => cost.kind === "mpi").gain_ns, null);
});

test("a thread that starts while it is being joined does not hide an earlier gain", async () => {
  const rows = [0, 1].flatMap((rank) => [
    [rank, 0, "work", 0, rank === 1 ? 3000 : 1000],
    [rank, 0, "MPI_Barrier", rank === 1 ? 3000 : 1000, 3010],
    [rank, 0, "pthread_join", 3010, 3300],
    [rank, 1, "save", 3100, 3290],
  ]);
  const lines = rows.flatMap(([rank, thread, name, from, to]) => [
    `${from},${rank},${thread},enter,${name}`,
    `${to},${rank},${thread},leave,${name}`,
  ]);
  const file = fileOf(["time (ns),rank,thread,event,name", ...lines].join("\n"));
  const verdict = await verdictOn(server, file);
  assert.deepEqual(gains(verdict), [[1, 2000]], verdict.story);
});
