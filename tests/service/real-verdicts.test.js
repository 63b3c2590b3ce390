// The verdicts on real runs under EZTrace, with a fault and without.
//
// On busy cores any rank may truly be late by some tens of milliseconds. So the fault is far larger
// than that, and only what is said about delays of its order is checked.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { traceMpi, traceOpenMp } from "../support/eztrace.js";
import { startServer } from "../support/server.js";
import { assertWithin, MS, verdictOn } from "../support/verdict.js";

const WORKERS = 4;
const CULPRIT = 3;
const NOBODY = -1;
const FAULT_NS = 4 * 250 * MS; // STEPS times FAULT_MS, in programs/work.h
const WAITING_NS = (WORKERS - 1) * FAULT_NS;
const NOISE = 1 / 3; // of those

const server = await startServer();
after(() => server.stop());

async function runBothWays(trace, program) {
  const run = async (culprit) => verdictOn(server, await trace(program, WORKERS, `${culprit}`));
  const [faulty, sound] = await Promise.all([run(CULPRIT), run(NOBODY)]);
  await faulty.assertCausesAddUp();
  await sound.assertCausesAddUp();
  return { faulty, sound };
}

/** The locations that `costs` or `causes` blame for more than noise. */
function blamed(verdict) {
  const named = verdict.named.map((cost) => [cost.cause, cost.time_ns]);
  const all = [...named, ...verdict.blameBy("location")];
  return [...new Set(all.filter(([, ns]) => ns > NOISE * WAITING_NS).map(([id]) => id))];
}

function checkVerdicts({ faulty, sound }, location) {
  const [first] = faulty.costs;
  assert.equal(first.cause, location, faulty.story);
  assert.equal(faulty.causes[0].location, location);
  assertWithin(NOISE, first.time_ns, WAITING_NS, "the waiting");
  assertWithin(NOISE, first.gain_ns, FAULT_NS, "the gain");
  assert.deepEqual(blamed(faulty), [location], faulty.story);
  assert.deepEqual(blamed(sound), [], sound.story);
}

const locationOfCulprit = (verdict) =>
  verdict.value(`SELECT min(id) FROM locations WHERE rank = ${CULPRIT}`);

test("a slow rank is named, and not the partner that it makes late", async () => {
  const runs = await runBothWays(traceMpi, "pairs");
  checkVerdicts(runs, await locationOfCulprit(runs.faulty));
  assert.equal(runs.faulty.costs[0].inferred, false);
});

test("a slow rank is inferred where the messages have no records", async () => {
  const runs = await runBothWays(traceMpi, "ring");
  checkVerdicts(runs, await locationOfCulprit(runs.faulty));
  assert.equal(runs.faulty.costs[0].inferred, true);
});

test("a slow rank is named, and not the ranks that poll for its message", async () => {
  const runs = await runBothWays(traceMpi, "polling");
  checkVerdicts(runs, await locationOfCulprit(runs.faulty));
});

test("a slow worker is named though it is handed fewer tasks", async () => {
  const { faulty, sound } = await runBothWays(traceMpi, "farm");
  const slowRanks = ({ costs }) =>
    costs.filter(({ kind }) => kind === "slow_worker").map((cost) => cost.cause_rank);
  assert.deepEqual(slowRanks(faulty), [CULPRIT], faulty.story);
  assert.deepEqual(slowRanks(sound), [], sound.story);
});

test("a slow OpenMP thread is named", async () => {
  const runs = await runBothWays(traceOpenMp, "team");
  // EZTrace numbers the threads as they happen to start, and not as OpenMP does.
  const slowest = await runs.faulty.value(`
    SELECT location FROM states JOIN regions ON regions.id = region
    WHERE name = 'OpenMP Parallel' GROUP BY location ORDER BY sum(duration_ns) DESC`);
  checkVerdicts(runs, slowest);
});
