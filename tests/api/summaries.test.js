// Efficiencies and callers of a run with planted figures.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { randomNumbers, randomProgram } from "../support/mpi.js";
import { location, mpiRun, PARADIGM, region, visit, writeOtf2 } from "../support/otf2.js";
import { startServer } from "../support/server.js";
import { pack } from "../support/traces.js";

const server = await startServer();
after(() => server.stop());

const [MAIN, BARRIER, WRITE] = [0, 1, 2];
const HELPER = 2;

async function open(...visits) {
  const events = visits.flatMap((each) => visit(...each)).sort((a, b) => a[2] - b[2]);
  const definitions = [
    ...mpiRun(2),
    location(HELPER, 0, "helper"),
    region(MAIN, "main"),
    region(BARRIER, "MPI_Barrier", { paradigm: PARADIGM.mpi }),
    region(WRITE, "write"),
  ];
  const { id } = await server.upload(pack(writeOtf2([...definitions, ...events])));
  return (query) => server.json(`/api/v1/traces/${id}/${query}`);
}

const ask = await open(
  [0, MAIN, 0, 1000],
  [0, BARRIER, 300, 900],
  [0, WRITE, 400, 500],
  [HELPER, WRITE, 0, 1000],
  [1, MAIN, 0, 1000],
  [1, MAIN, 100, 950],
  [1, MAIN, 200, 920],
  [1, BARRIER, 700, 900],
);

test("efficiencies go by process, and count what MPI calls as MPI", async () => {
  const whole = await ask("efficiency");
  assert.deepEqual(
    whole.processes.map((process) => process.useful_ns),
    [400, 800],
  );
  assert.deepEqual([whole.load_balance, whole.communication, whole.parallel], [0.75, 0.8, 0.6]);
  const part = await ask("efficiency?from=300&to=700");
  assert.deepEqual([part.load_balance, part.communication, part.unavailable], [0.5, 1, null]);
});

test("efficiencies are missing, with the reason, where there is no MPI or no time", async () => {
  const serial = await (await open([0, MAIN, 0, 10]))("efficiency");
  assert.equal(serial.parallel, null);
  assert.match(serial.unavailable, /no MPI/);
  assert.match((await ask("efficiency?from=1s")).unavailable, /outside the trace/);
});

test("callers and callees count a recursion's time once", async () => {
  const { callers, callees } = await ask("callers?region=main");
  const brief = (rows) => rows.map((row) => [row.name, row.calls, row.inclusive_ns]);
  assert.deepEqual(brief(callers), [
    ["main", 2, 850],
    [null, 2, 2000],
  ]);
  assert.deepEqual(brief(callees), [
    ["MPI_Barrier", 2, 800],
    ["main", 2, 850],
  ]);
});

test("a cut call tree leads to the rest", async () => {
  const [top] = (await ask("profile?by=path&limit=1")).paths;
  assert.deepEqual([top.name, top.hidden_children], ["main", 2]);
  const { paths, truncated } = await ask(`profile?by=path&root=${top.id}`);
  assert.deepEqual([paths.length, truncated], [6, false]);
});

test("a call tree from a root comes with the way down to it", async () => {
  const { paths } = await ask("profile?by=path");
  const root = paths.find(({ name, depth }) => name === "write" && depth === 2);
  const { trail } = await ask(`profile?by=path&root=${root.id}`);
  assert.deepEqual(
    trail.map(({ name }) => name),
    ["main", "MPI_Barrier", "write"],
  );
});

test("a call path's longest state is on the location with most time in it", async () => {
  const run = await open([0, MAIN, 0, 50], [1, MAIN, 0, 30], [1, MAIN, 40, 80]);
  const longest = async (scope) => {
    const { states } = await run(`profile/longest?call_path=0&${scope}`);
    return states.map(({ start_ns, duration_ns }) => [start_ns, duration_ns]);
  };
  assert.deepEqual(await longest(""), [[40, 40]]);
  assert.deepEqual(await longest("to=45"), [[0, 50]]);
  assert.deepEqual(await longest("from=60&locations=0"), []);
});

/** Each chosen location's time in MPI, most first. A random program's calls don't nest. */
const MPI_TIMES = `
  SELECT location,
         sum((category = 'MPI') * max(min(start_ns + duration_ns, :to) - max(start_ns, :from), 0))
  FROM states JOIN regions ON regions.id = region
  WHERE location IN (SELECT value FROM json_each(:locations)) GROUP BY 1 ORDER BY 2 DESC, 1`;

test("efficiencies, rankings and spreads of any window are what SQL gives", async () => {
  const program = randomProgram({ ranks: 4, rounds: 2000, seed: 3 });
  const { id, duration_ns: duration } = await server.upload(pack(program));
  const below = randomNumbers(11);
  for (let round = 0; round < 20; round++) {
    const from = below(duration);
    const to = round === 0 ? 2 * duration : from + 2000 + below(duration >> below(8));
    const scope = `from=${from}&to=${to}&locations=${["0-3", "1,3", "0,2-3"][round % 3]}`;
    const get = (route, options) => server.json(`/api/v1/traces/${id}/${route}&${scope}`, options);
    const body = JSON.stringify({ sql: MPI_TIMES });
    const { rows } = await get("sql?format=json", { method: "POST", body });
    const inMpi = rows.map(([, ns]) => ns);

    const { locations } = await get("ranking?category=MPI");
    assert.deepEqual(locations.map(Object.values), rows, scope);

    const { groups } = await get("summary?by=category");
    const mpi = groups.find((group) => group.name === "MPI");
    assert.deepEqual([mpi.max_exclusive_ns, mpi.min_exclusive_ns], [inMpi[0], inMpi.at(-1)], scope);

    const length = Math.min(to, duration) - from;
    const useful = inMpi.map((ns) => length - ns);
    const mean = useful.reduce((sum, ns) => sum + ns) / useful.length;
    const most = Math.max(...useful);
    const { load_balance, communication, parallel } = await get("efficiency?format=json");
    assert.deepEqual(
      [load_balance, communication, parallel],
      [mean / most, most / length, mean / length],
      scope,
    );
  }
});
