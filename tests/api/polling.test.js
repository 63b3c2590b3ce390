// Ranks that wait in loops around MPI_Test or MPI_Iprobe, and ranks that work between their polls.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { meeting, program, receiving, sending, state } from "../support/mpi-calls.js";
import { location, WORLD } from "../support/otf2.js";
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
function runWith(calls, otherArrivals = {}) {
  const ranks = [...Array(RANKS).keys()];
  const workEnd = (rank) => ({ [SLOW]: LATE_NS, [POLLER]: WORK_NS - 10 })[rank] ?? WORK_NS;
  const arrivals = { [SLOW]: LATE_NS + 200, [POLLER]: LATE_NS + 500, ...otherArrivals };
  const arrival = (rank) => arrivals[rank] ?? WORK_NS;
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

const OTHER = 3;
const waitsOf = (verdict, rank) =>
  verdict.rows(`SELECT partner, duration_ns FROM waits
    WHERE location = ${rank} AND kind = 'late_sender' ORDER BY start_ns`);
const posting = (at, request) =>
  state(POLLER, "MPI_Irecv", at - 10, at, ["MpiIrecvRequest", at - 10, request]);
const completing = (from, to, sender, request) =>
  state(POLLER, "MPI_Test", from, to, ["MpiIrecv", to, sender, ...ENVELOPE, request]);
const loopOfBoth = () =>
  polls(POLLER, "MPI_Iprobe", WORK_NS, LATE_NS + 100, 100).flatMap((probe, n, all) => {
    const at = WORK_NS + 100 * n + 50;
    return n + 1 < all.length ? [probe, state(POLLER, "MPI_Test", at, at + POLL_NS)] : [probe];
  });

test("probes in a loop that a test ends are not for the next receive", async () => {
  const verdict = await runWith(
    [
      posting(WORK_NS, REQUEST),
      ...loopOfBoth(),
      completing(LATE_NS + 50, LATE_NS + 90, SLOW, REQUEST),
      receiving(POLLER, OTHER, LATE_NS + 200, LATE_NS + 240),
      lateSend,
      sending(OTHER, POLLER, LATE_NS - 1000, LATE_NS - 950),
    ],
    { [OTHER]: LATE_NS - 950 },
  );
  assert.deepEqual(await waitsOf(verdict, POLLER), [[SLOW, FAULT_NS]]);
});

test("a test that completes a request does not begin the next loop", async () => {
  const [testedNs, resumedNs] = [WORK_NS + 10_000, WORK_NS + 35_000];
  const verdict = await runWith(
    [
      posting(WORK_NS, REQUEST),
      posting(WORK_NS + 10, REQUEST + 1),
      completing(WORK_NS + 10, testedNs, OTHER, REQUEST + 1),
      ...polls(POLLER, "MPI_Test", resumedNs, LATE_NS + 100, 100),
      completing(LATE_NS + 100, LATE_NS + 140, SLOW, REQUEST),
      lateSend,
      sending(OTHER, POLLER, WORK_NS, WORK_NS + 50),
    ],
    { [OTHER]: WORK_NS + 50 },
  );
  assert.deepEqual(await waitsOf(verdict, POLLER), [[SLOW, LATE_NS - resumedNs]]);
});

test("a loop whose last probe is late and long hides no wait", async () => {
  const pausedNs = WORK_NS + 150_000;
  const verdict = await runWith([
    ...polls(POLLER, "MPI_Iprobe", WORK_NS, pausedNs, 150),
    state(POLLER, "MPI_Iprobe", pausedNs + 30_000, LATE_NS + 100),
    receiving(POLLER, SLOW, LATE_NS + 100, LATE_NS + 140),
    lateSend,
  ]);
  assert.deepEqual(await waitsOf(verdict, POLLER), [[SLOW, FAULT_NS]]);
  assert.doesNotMatch(verdict.story, /may include waits/);
});

/** The poller spins, and then tests after each of so many pieces of work until the message comes. */
async function waitAfterSpinning(spinNs, pieces) {
  const spunNs = WORK_NS + spinNs;
  const pieceNs = (LATE_NS - spunNs) / pieces;
  const verdict = await runWith([
    posting(WORK_NS, REQUEST),
    ...polls(POLLER, "MPI_Test", WORK_NS, spunNs, 50),
    ...polls(POLLER, "MPI_Test", spunNs, LATE_NS, pieceNs),
    completing(LATE_NS + 100, LATE_NS + 140, SLOW, REQUEST),
    lateSend,
  ]);
  return sumOf((await waitsOf(verdict, POLLER)).map(([, ns]) => ns));
}

test("a loop outlasts a few interruptions, but not piece after piece of work", async () => {
  assert.equal(await waitAfterSpinning(0.9 * FAULT_NS, 2), FAULT_NS);
  const waitNs = await waitAfterSpinning(FAULT_NS / 2, 10);
  assert.ok(waitNs <= (1.25 * FAULT_NS) / 2, `${waitNs} ns`);
});

test("the time in a loop of two kinds of polls is lost once", async () => {
  const verdict = await runWith([
    posting(WORK_NS, REQUEST),
    ...loopOfBoth(),
    completing(LATE_NS + 50, LATE_NS + 90, SLOW, REQUEST),
    lateSend,
  ]);
  const lostNs = sumOf(verdict.costs.map((cost) => cost.lost_ns));
  assertWithin(0.01, lostNs, (RANKS - 1) * FAULT_NS, "the loss");
});

test("a thread that polls outside any state is a worker", async () => {
  const thread = 2;
  const calls = [
    state(0, "solve", 0, LATE_NS),
    sending(0, POLLER, LATE_NS, LATE_NS + 50),
    state(POLLER, "solve", 0, END_NS),
    ...polls(thread, "MPI_Iprobe", WORK_NS, LATE_NS + 100, 100),
    receiving(thread, 0, LATE_NS + 100, LATE_NS + 140),
  ];
  const verdict = await verdictOn(
    server,
    pack(program(2, calls, [location(thread, POLLER, "Poller")])),
  );
  assertWithin(0.01, verdict.waitNs, FAULT_NS, "the waiting");
  assert.equal((await server.json(`${verdict.path}/costs`)).workers, 3);
});
