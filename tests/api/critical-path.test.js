// The critical path: planted chains, and random programs against a plain walk and SQL.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileOf, slice } from "../support/chrome.js";
import { scratchFolder } from "../support/folders.js";
import { ingest, TraceFile } from "../support/ingest.js";
import { call, mpiProgram, randomNumbers, randomProgram, receive, send } from "../support/mpi.js";
import { location } from "../support/otf2.js";
import { startServer } from "../support/server.js";
import { generateTrace, pack } from "../support/traces.js";

const server = await startServer();
after(() => server.stop());

const SEGMENTS = "SELECT location, start_ns, start_ns + duration_ns FROM critical_path";

async function serve(folder) {
  const base = `/api/v1/traces/${(await server.upload(pack(folder))).id}`;
  const path = (query) => server.json(`${base}/critical_path?${new URLSearchParams(query)}`);
  return { base, path };
}

test("the path leads through a late sender, and gives its time to regions", async () => {
  const { path } = await serve(
    mpiProgram(2, [
      call(0, "solve", 0, 65),
      call(0, "MPI_Send", 70, 75, send(1)),
      call(1, "MPI_Recv", 10, 80, receive(0)),
      call(1, "work", 80, 100),
    ]),
  );
  const { segments, regions, path_ns, coverage } = await path({ from: 5 });
  assert.deepEqual(segments.map(Object.values), [
    [0, 0, 5, 65],
    [1, 1, 70, 30],
  ]);
  const times = regions.map((region) => `${region.name} ${region.path_ns}`);
  assert.deepEqual(times, ["solve 60", "work 20", "MPI_Recv 10"]);
  assert.deepEqual([path_ns, coverage], [95, "complete"]);
  const beyond = await path({ from: 100, to: 200 });
  assert.deepEqual([beyond.path_ns, beyond.segments, beyond.regions], [0, [], []]);
});

test("a chain of waits that end at one instant is followed to its start", () => {
  const program = mpiProgram(3, [
    call(0, "MPI_Recv", 0, 50, receive(1)),
    call(0, "work", 50, 60),
    call(1, "MPI_Recv", 0, 50, receive(2)),
    call(1, "MPI_Send", 50, 50, send(0)),
    call(2, "work", 0, 50),
    call(2, "MPI_Send", 50, 50, send(1)),
  ]);
  assert.deepEqual(ingest(program).rows(SEGMENTS), [
    [2, 0, 50],
    [0, 50, 60],
  ]);
});

test("a thread that ends last leads back to its process", () => {
  const program = mpiProgram(1, [
    [location(1, 0, "Thread 1")],
    call(0, "work", 0, 50),
    call(1, "solve", 10, 60),
  ]);
  assert.deepEqual(ingest(program).rows(SEGMENTS), [
    [0, 0, 50],
    [1, 50, 60],
  ]);
});

function walkBack(trace) {
  const waits = trace.rows("SELECT location, start_ns + duration_ns, partner FROM waits");
  let [[at, time]] = trace.rows(
    "SELECT location, start_ns + duration_ns FROM states ORDER BY 2 DESC, 1 LIMIT 1",
  );
  const segments = [];
  while (time > 0) {
    const [, end = 0, partner] = waits.findLast(([own, end]) => own === at && end <= time) ?? [];
    segments.unshift([at, end, time]);
    [at, time] = [partner, end];
  }
  return segments;
}

const regionTimes = (reply) => reply.regions.map((each) => [each.id, each.path_ns]);

/** A state's exclusive time is its own, less that of the states that it calls. */
function regionsBySql(trace, from, to, locations) {
  return trace.rows(`WITH overlaps AS MATERIALIZED (
      SELECT s.location, s.region, depth,
             min(s.start_ns + s.duration_ns, p.start_ns + p.duration_ns, ${to})
             - max(s.start_ns, p.start_ns, ${from}) AS ns
      FROM critical_path AS p JOIN states AS s USING (location)
      WHERE ns > 0 AND location IN (${locations}))
    SELECT region, sum(ns) - iif(depth, 0, (SELECT sum(ns) FROM overlaps WHERE depth)) AS own
    FROM overlaps GROUP BY region HAVING own > 0 ORDER BY own DESC, region`);
}

test("any window and locations of a random program give what a plain walk and SQL give", async () => {
  const { base, path } = await serve(randomProgram({ ranks: 4, rounds: 600, seed: 3 }));
  const trace = new TraceFile(join(scratchFolder(), "trace.db"));
  writeFileSync(trace.path, await server.download(`${base}/database`));
  const all = walkBack(trace);
  assert.ok(all.length > 200, "several blocks");
  assert.deepEqual(trace.rows(SEGMENTS), all);

  const below = randomNumbers(4);
  const duration = trace.value("SELECT duration_ns FROM trace");
  for (let round = 0; round < 6; round++) {
    const from = round === 0 ? 0 : below((duration / 2) | 0);
    const to = round === 0 ? duration + 1 : from + 1 + below(duration >> (round - 1));
    const reply = await path({ from, to });
    const clipped = all
      .map(([at, start, end]) => [at, Math.max(start, from), Math.min(end, to)])
      .filter(([, start, end]) => start < end);
    const asRow = (each) => [each.location, each.start_ns, each.start_ns + each.duration_ns];
    assert.deepEqual(reply.segments.map(asRow), clipped);

    assert.deepEqual(regionTimes(reply), regionsBySql(trace, from, to, [0, 1, 2, 3]));
    for (const { location: at, path_ns } of reply.locations) {
      const own = clipped.filter(([other]) => other === at);
      assert.equal(
        path_ns,
        own.reduce((sum, [, start, end]) => sum + end - start, 0),
      );
    }

    for (const chosen of [[round % 4], [3, 0], [1, 2, 3]]) {
      const part = await path({ from, to, locations: chosen });
      assert.deepEqual(regionTimes(part), regionsBySql(trace, from, to, chosen));
      const locations = reply.locations.filter((each) => chosen.includes(each.location));
      assert.deepEqual(part, { ...reply, locations, regions: part.regions });
    }

    const sample = await path({ from, to, limit: 5 });
    assert.deepEqual([sample.sampled, sample.regions], [clipped.length > 5, reply.regions]);
    const middle = from + Math.floor(reply.path_ns / 2);
    assert.ok(sample.segments.length <= 5);
    assert.ok(sample.segments.map(asRow).some(([, start, end]) => start <= middle && middle < end));
  }
});

test("the demo's path runs through the slow rank's slow function", async () => {
  const { locations, regions } = await (await serve(generateTrace("demo"))).path({});
  assert.deepEqual([locations[0].rank, regions[0].name], [21, "compute_fluxes"]);
});

test("with no waits, the path passes over a helper thread that woke up last", () => {
  const work = Array.from({ length: 200 }, (_, step) => slice("work", step, 1, { tid: 2 }));
  const trace = ingest(fileOf([slice("poll", 500, 1), ...work]));
  assert.deepEqual(trace.rows(SEGMENTS), [[1, 0, 200_000]]);
});
