// Traces that lack records: what is inferred is said to be, and nobody is named on weak evidence.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { corpusPath, needsCorpus } from "../support/folders.js";
import { around, call, collective, mpiProgram, receive, send } from "../support/mpi.js";
import { startServer } from "../support/server.js";
import { pack } from "../support/traces.js";
import { assertWithin, verdictOn } from "../support/verdict.js";

const server = await startServer();
after(() => server.stop());

const RANKS = 4;
const STEPS = 10;
const WORK_NS = 10_000;
const TRANSFER_NS = 100;
const EVERYONE = [0, 1, 2, 3];

/** Steps of work and one call with no record, which each group of ranks leaves together. */
function steps(name, extra, { groups = [EVERYONE], stepsOf = () => STEPS, start = 0 } = {}) {
  const calls = [];
  for (const group of groups) {
    for (let step = 0, now = start; step < STEPS; step++) {
      const arrivals = group.map((rank) => now + WORK_NS + extra(rank, step));
      const end = Math.max(...arrivals) + TRANSFER_NS;
      group.forEach((rank, index) => {
        if (step >= stepsOf(rank)) return;
        calls.push(call(rank, "work", now, arrivals[index]));
        calls.push(call(rank, name, arrivals[index], end));
      });
      now = end;
    }
  }
  return calls;
}

const verdictOf = (calls) => verdictOn(server, pack(mpiProgram(RANKS, calls)));
const slow = (culprit, ns) => (rank) => (rank === culprit ? ns : 0);
const coverageOf = async (verdict, kind) =>
  (await verdict.rows(`SELECT coverage, inferred FROM wait_patterns WHERE kind = '${kind}'`))[0];

function assertInferred(verdict, rank, waitNs, gainNs) {
  const named = verdict.named.map((cost) => [cost.cause_rank, cost.time_ns, cost.gain_ns]);
  assert.deepEqual(named, [[rank, waitNs, gainNs]], verdict.story);
  assert.equal(verdict.named[0].cause_name, "work");
  assert.equal(verdict.named[0].inferred, true);
  assert.match(verdict.named[0].sentence, /inferred/);
}

test("the n-th calls of a collective with no records belong together", async () => {
  const verdict = await verdictOf(steps("MPI_Allreduce", slow(2, 5000)));
  assertInferred(verdict, 2, 3 * STEPS * 5000, STEPS * 5000);
  assert.deepEqual(await coverageOf(verdict, "wait_at_nxn"), ["partial", RANKS * STEPS]);
  await verdict.assertCausesAddUp();
  await verdict.assertReplayKeepsLength();
});

test("a rank that left before the slow one arrived did not wait for it", async () => {
  const groups = [
    [0, 1],
    [2, 3],
  ];
  const verdict = await verdictOf(steps("MPI_Allreduce", slow(2, 5000), { groups }));
  const waits = await verdict.rows(
    "SELECT location, partner, sum(duration_ns) FROM waits GROUP BY 1, 2",
  );
  assert.deepEqual(waits, [[3, 2, STEPS * 5000]]);
});

test("calls with no messages wait for a rank that is far busier than the rest", async () => {
  const verdict = await verdictOf(steps("MPI_Sendrecv", slow(1, 8000)));
  assertInferred(verdict, 1, 3 * STEPS * 8000, STEPS * 8000);
  await verdict.assertCausesAddUp();
  await verdict.assertReplayKeepsLength();
});

test("one recorded message does not make the coverage complete", async () => {
  const message = [call(0, "MPI_Send", 0, 10, send(1)), call(1, "MPI_Recv", 0, 20, receive(0))];
  const verdict = await verdictOf([...message, ...steps("MPI_Sendrecv", () => 0, { start: 20 })]);
  assert.deepEqual(await coverageOf(verdict, "late_sender"), ["partial", 0]);
  const efficiency = await server.json(`${verdict.path}/efficiency`);
  assert.deepEqual([efficiency.serialisation, efficiency.transfer], [null, null]);
});

test("a short call with no record, as to MPI_PROC_NULL, leaves it complete", async () => {
  const verdict = await verdictOf([
    call(0, "MPI_Send", 9000, 9010, send(1)),
    call(1, "MPI_Recv", 0, 9020, receive(0)),
    call(1, "MPI_Recv", 9020, 9021),
  ]);
  assert.deepEqual(await coverageOf(verdict, "late_sender"), ["complete", 0]);
});

const INNOCENT = {
  "the ranks are equal": steps("MPI_Sendrecv", () => 0),
  "a rank is only a little busier": steps("MPI_Sendrecv", slow(1, 400)),
  "the slow rank changes": steps("MPI_Sendrecv", (rank, step) => (step % 4 === rank ? 8000 : 0)),
  "half the records end early": steps("MPI_Sendrecv", () => 0, {
    stepsOf: (rank) => (rank < 2 ? 3 : STEPS),
  }),
};

for (const [name, calls] of Object.entries(INNOCENT)) {
  test(`nobody is named where ${name}`, async () => {
    const verdict = await verdictOf(calls);
    assert.deepEqual(verdict.named, [], verdict.story);
  });
}

/** Rank 0 works as long again after the last collective, and there is no MPI_Finalize. */
const lateEnd = (outer) =>
  EVERYONE.map((rank) => {
    const met = WORK_NS + TRANSFER_NS;
    const barrier = collective(rank, "MPI_Barrier", WORK_NS, met);
    return around(rank, outer, 0, rank === 0 ? met + WORK_NS : met, barrier);
  });

test("a rank that has ended waits for the last, and does no useful work", async () => {
  const verdict = await verdictOf(lateEnd("Working"));
  const named = verdict.named.map((cost) => [
    cost.cause_rank,
    cost.pattern,
    cost.time_ns,
    cost.gain_ns,
  ]);
  assert.deepEqual(named, [[0, "wait_at_finalize", 3 * WORK_NS, WORK_NS]], verdict.story);
  assert.match(verdict.story, /each\), once they have ended \(late to finish\)/);
  const efficiency = await server.json(`${verdict.path}/efficiency`);
  assertWithin(1e-6, efficiency.load_balance, 5 / 8, "the load balance");
  await verdict.assertCausesAddUp();
  await verdict.assertReplayKeepsLength();
});

test("a rank whose record merely stops has not ended", async () => {
  const cutOff = lateEnd("Working").map((records, rank) =>
    rank === 1 ? records.slice(0, -1) : records,
  );
  for (const calls of [cutOff, lateEnd("solve")]) {
    const verdict = await verdictOf(calls);
    assert.equal(verdict.waitNs, 0, verdict.story);
  }
});

/** The slow rank changes. Another waits for it unrecorded, and the rest for that one in a barrier. */
function movingFault(slowIn) {
  const step = 2 * WORK_NS + 2 * TRANSFER_NS;
  return [...Array(2 * RANKS).keys()].flatMap((n) =>
    EVERYONE.flatMap((rank) => {
      const place = (rank + n) % RANKS;
      const at = (ns) => n * step + ns;
      const worked = place === 0 ? 2 * WORK_NS : WORK_NS;
      const arrival = [worked, 2 * WORK_NS + TRANSFER_NS][place] ?? worked;
      return [
        call(rank, "work", at(0), at(WORK_NS)),
        call(rank, place === 0 ? slowIn : "MPI_Waitall", at(WORK_NS), at(arrival)),
        collective(rank, "MPI_Barrier", at(arrival), at(step)),
      ];
    }),
  );
}

test("waits that go back to hidden waits have no gain, and are ranked by their time", async () => {
  const { costs, story } = await verdictOf(movingFault("work"));
  assert.deepEqual([costs[0].kind, costs[0].gain_ns], ["wait_at_barrier", null], story);
  assert.match(costs[0].sentence, /gain is not known/);
});

test("nor has a replay that hidden waits hold back", async () => {
  const { costs, story } = await verdictOf(movingFault("fwrite"));
  assert.equal(costs.find((cost) => cost.kind === "io").gain_ns, null, story);
});

test("nobody is named for a file that ends early, or for a clock", needsCorpus, async () => {
  const cutOff = await verdictOn(server, corpusPath("irregular/otf2-cut-off.tar.gz"));
  assert.deepEqual(cutOff.named, [], cutOff.story);
  const skewed = corpusPath("irregular/otf2-skewed.tar.gz");
  const { id } = await server.upload(skewed, { clocks: "recorded" });
  const { costs, caveats } = await server.json(`/api/v1/traces/${id}/costs`);
  assert.deepEqual(
    costs.filter((cost) => cost.cause !== null),
    [],
  );
  assert.match(caveats[0].sentence, /clocks disagree/);
});
