// Ranks that wait in loops around MPI_Test or MPI_Iprobe, and ranks that work between their polls.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { meeting, program, receiving, sending, state } from "../support/mpi-calls.js";
import { WORLD } from "../support/otf2.js";
import { startServer } from "../support/server.js";
import { pack } from "../support/traces.js";
import { assertWithin, sumOf, verdictOn } from "../support/verdict.js";

const server = await startServer();
after(() => server.stop());

const [RANKS, POLLER, SLOW] = [6, 1, 2];
const [WORK_NS, FAULT_NS, POLL_NS] = [100_000, 200_000, 40];
const LATE_NS = WORK_NS + FAULT_NS;
const END_NS = LATE_NS + 1000;
const ENVELOPE = [WORLD, 0, 8];
const REQUEST = 7;

function polls(rank, name, from, to, periodNs) {
  const starts = Array.from({ length: (to - from) / periodNs }, (_, n) => from + n * periodNs);
  return starts.map((start) => state(rank, name, start, start + POLL_NS));
}

const tightLoop = (name) => polls(POLLER, name, WORK_NS, LATE_NS + 100, 100);
const lastTest = (...records) =>
  state(POLLER, "MPI_Test", LATE_NS + 100, LATE_NS + 140, ...records);
const start = (name, record, ...fields) =>
  state(POLLER, name, WORK_NS - 10, WORK_NS, [record, WORK_NS - 10, ...fields, REQUEST]);
const lateSend = sending(SLOW, POLLER, LATE_NS, LATE_NS + 50);

/** All work, and then reduce. The poller comes last, after it has dealt with the slow rank. */
function runWith(calls, arrivalNs = LATE_NS + 500) {
  const ranks = [...Array(RANKS).keys()];
  const workEnd = (rank) => ({ [SLOW]: LATE_NS, [POLLER]: WORK_NS - 10 })[rank] ?? WORK_NS;
  const arrival = (rank) => ({ [SLOW]: LATE_NS + 200, [POLLER]: arrivalNs })[rank] ?? WORK_NS;
  const all = [
    ...ranks.map((rank) => state(rank, "solve", 0, workEnd(rank))),
    ...calls,
    ...ranks.map((rank) => meeting(rank, "MPI_Allreduce", arrival(rank), END_NS)),
  ];
  return verdictOn(server, pack(program(RANKS, all)));
}

const WAYS = {
  "MPI_Test for a receive": [
    start("MPI_Irecv", "MpiIrecvRequest"),
    ...tightLoop("MPI_Test"),
    lastTest(["MpiIrecv", LATE_NS + 140, SLOW, ...ENVELOPE, REQUEST]),
    lateSend,
  ],
  "MPI_Test for a send": [
    start("MPI_Isend", "MpiIsend", SLOW, ...ENVELOPE),
    ...tightLoop("MPI_Test"),
    lastTest(["MpiIsendComplete", LATE_NS + 140, REQUEST]),
    receiving(SLOW, POLLER, LATE_NS, LATE_NS + 50),
  ],
  MPI_Iprobe: [
    ...tightLoop("MPI_Iprobe"),
    receiving(POLLER, SLOW, LATE_NS + 100, LATE_NS + 140),
    lateSend,
  ],
  "MPI_Test with no records": [
    ...tightLoop("MPI_Test"),
    state(SLOW, "MPI_Send", LATE_NS, LATE_NS + 50),
  ],
};

for (const [way, calls] of Object.entries(WAYS)) {
  test(`a loop around ${way} waits for the slow rank`, async () => {
    const verdict = await runWith(calls);
    const [line, ...others] = verdict.named;
    assert.deepEqual([line?.cause_rank, line?.cause_name, others], [SLOW, "solve", []]);
    assertWithin(0.01, line.time_ns, (RANKS - 1) * FAULT_NS, "the waiting");
    assertWithin(0.01, line.gain_ns, FAULT_NS, "the gain");
    assert.ok((new Map(verdict.blameBy("rank")).get(POLLER) ?? 0) < FAULT_NS / 100);
    await verdict.assertCausesAddUp();
    await verdict.assertReplayKeepsLength();

    const lostNs = sumOf(verdict.costs.map((cost) => cost.lost_ns));
    assertWithin(0.01, lostNs, (RANKS - 1) * FAULT_NS, "the loss");
    const efficiency = await server.json(`${verdict.path}/efficiency`);
    assertWithin(0.01, efficiency.mean_useful_ns, WORK_NS + FAULT_NS / RANKS, "the useful time");
  });
}

test("long gaps between polls may be work or waiting, so the poller is not named", async () => {
  const verdict = await runWith([
    ...polls(POLLER, "MPI_Iprobe", WORK_NS, LATE_NS, 2000),
    receiving(POLLER, SLOW, LATE_NS + 100, LATE_NS + 140),
    lateSend,
  ]);
  assert.equal(await verdict.value(`SELECT count(*) FROM waits WHERE kind = 'late_sender'`), 0);
  assert.ok(
    verdict.named.every((line) => line.cause_rank !== POLLER),
    verdict.story,
  );
  const { caveats } = await server.json(`${verdict.path}/costs`);
  assert.match(caveats.map((caveat) => caveat.sentence).join(" "), /may be waiting/);
});

test("a slow rank is named where all ranks test between equally many pieces of work", async () => {
  const calls = [...Array(RANKS).keys()].flatMap((rank) => {
    const workNs = rank === SLOW ? LATE_NS : WORK_NS;
    return [
      ...polls(rank, "MPI_Test", 0, workNs, workNs / 100),
      meeting(rank, "MPI_Allreduce", workNs, END_NS),
    ];
  });
  const verdict = await verdictOn(server, pack(program(RANKS, calls)));
  assert.deepEqual(
    verdict.named.map((line) => line.cause_rank),
    [SLOW],
    verdict.story,
  );
});
