// When a damaged trace file is rebuilt, and when not. tests/faults tries the kinds of damage.
import assert from "node:assert/strict";
import { readFileSync, rmSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { alter } from "../faults/damage.js";
import { untilQueueIsEmpty } from "../faults/invariants.js";
import { Rig } from "../faults/rig.js";
import { TRACES } from "../faults/sample.js";
import { holdIngests } from "../support/held_ingest.js";
import { startServerFor, until } from "../support/server.js";
import { generateTrace, pack } from "../support/traces.js";

const POST = { method: "POST" };
const MAX_REBUILDS = 3;
const MAX_ATTEMPTS = 5;
const FORMAT_VERSION_OFFSET = 60;
const PAGE_BYTES = 8192;

const archive = pack(generateTrace());

async function startWithTrace(t, options) {
  const rig = await Rig.start({ bytes: readFileSync(archive) }, options);
  t.after(() => rig.server.stop());
  const label = await rig.addTrace();
  const { id } = rig.ledger.states.get(label);
  return { rig, server: rig.server, id, path: `${TRACES}/${id}`, files: () => rig.pathsOf(label) };
}

test("a file that is cut off is found at start-up", async (t) => {
  const { rig, files } = await startWithTrace(t);
  await rig.server.stop();
  truncateSync(files().database, PAGE_BYTES);
  await rig.restart();
  await untilQueueIsEmpty(rig);
  assert.equal(files().generation, 2);
});

for (const route of ["regions", "database"]) {
  test(`damage that leaves the file's time is found by /${route}`, async (t) => {
    const { server, id, path, files } = await startWithTrace(t);
    utimesSync(files().database, 1, 1);
    await server.json(`${path}/regions`);
    alter(files().database, (bytes) => bytes.fill(0, PAGE_BYTES));
    utimesSync(files().database, 1, 1);
    assert.match((await server.problem(503, `${path}/${route}`)).detail, /being rebuilt/);
    assert.equal((await server.waitFor(id)).status, "ready");
  });
}

test("an original that is cut off is not handed out", async (t) => {
  const { server, path, files } = await startWithTrace(t);
  truncateSync(files().original, 1);
  assert.match((await server.problem(500, `${path}/original`)).detail, /original has changed/);
});

test("a file that is sound, or of a newer format, is not rebuilt", async (t) => {
  const { server, path, files } = await startWithTrace(t);
  writeFileSync(files().database, readFileSync(files().database));
  await server.json(`${path}/regions`);
  await server.problem(400, `${path}/sql`, { ...POST, body: '{"sql": "SELECT * FROM absent"}' });
  alter(files().database, (bytes) => bytes.writeUInt32BE(1000, FORMAT_VERSION_OFFSET));
  assert.match(await (await server.fetch(`${path}/regions`)).text(), /version 1000/);
  assert.deepEqual([(await server.json(path)).status, files().generation], ["ready", 1]);
});

test("a trace whose original is damaged too fails with both causes", async (t) => {
  const { server, id, path, files } = await startWithTrace(t);
  alter(files().original, (bytes) => bytes.reverse());
  rmSync(files().database);
  await server.problem(503, `${path}/database`);
  assert.match((await server.waitFor(id)).error, /file was damaged.*original has changed/);
});

test("rebuilding ends where each new file is damaged, until the owner asks again", async (t) => {
  const { server, id, path, files } = await startWithTrace(t);
  // The cause of this failure must not be given for the last re-ingest too.
  await server.problem(422, `${path}/reingest?wait=1&anchor=absent`, POST);
  for (let round = 0; round <= MAX_REBUILDS; round++) {
    rmSync(files().database);
    await server.problem(round < MAX_REBUILDS ? 503 : 409, `${path}/regions`);
    await server.waitFor(id);
  }
  assert.match((await server.json(path)).error, /each new file was damaged/);
  assert.equal((await server.json(`${path}/reingest?wait=1`, POST)).status, "ready");
});

test("a file that is lost during a re-ingest that fails is still rebuilt", async (t) => {
  const ingests = holdIngests();
  ingests.release();
  const { server, id, path, files } = await startWithTrace(t, { program: ingests.program });
  ingests.holdAgain();
  await server.json(`${path}/reingest?anchor=absent`, POST);
  rmSync(files().database);
  await server.problem(503, `${path}/regions`);
  ingests.release();
  const { status, reingest } = await server.waitFor(id);
  assert.deepEqual([status, reingest.status], ["ready", "failed"]);
});

test("a trace fails if its server goes down during each attempt to ingest it", async (t) => {
  const { program, started } = holdIngests();
  let server = await startServerFor(t, { program });
  const { id } = await server.upload(archive, { wait: 0 });
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    await until("the ingest runs", () => started().length === attempt);
    await server.kill();
    server = await startServerFor(t, { program, data: server.data });
  }
  assert.match((await server.waitFor(id)).error, /went down during each of 5 attempts/);
  assert.deepEqual(await server.download(`${TRACES}/${id}/original`), readFileSync(archive));
});
