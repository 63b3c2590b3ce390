// A second ingest of a trace, during which its link keeps working.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { HELD_PROGRESS, holdIngests } from "../support/held_ingest.js";
import { copyOf } from "../support/ingest.js";
import { startServerFor, until } from "../support/server.js";
import { generateTrace, pack } from "../support/traces.js";

const POST = { method: "POST" };
const RANKS = 64;

const folder = copyOf(generateTrace(), ["first"]);
cpSync(generateTrace("ranks"), join(folder, "second"), { recursive: true });
const archive = pack(folder);

async function uploadTo(server, parameters) {
  return `/api/v1/traces/${(await server.upload(archive, parameters)).id}`;
}

async function locationCount(server, path) {
  return (await server.json(`${path}/locations`)).locations.length;
}

test("the old file is served until the new one is whole, also across a crash", async (t) => {
  const ingests = holdIngests();
  const server = await startServerFor(t, { program: ingests.program });
  ingests.release();
  const path = await uploadTo(server);
  ingests.holdAgain();
  assert.equal((await server.fetch(`${path}/reingest?anchor=second`, POST)).status, 202);
  const { status, reingest } = await until("there is progress", async () => {
    const record = await server.json(path);
    return record.reingest.progress > 0 && record;
  });
  assert.equal(status, "ready");
  assert.deepEqual(reingest, { status: "ingesting", error: null, ...HELD_PROGRESS });
  assert.equal(await locationCount(server, path), 1);
  await server.problem(409, `${path}/reingest`, POST);

  await server.kill();
  const next = await startServerFor(t, { data: server.data });
  await until("the re-ingest ends", async () => (await next.json(path)).reingest === null);
  assert.equal(await locationCount(next, path), RANKS);
});

test("a failure keeps the old file and options, and gives its cause", async (t) => {
  const server = await startServerFor(t);
  const path = await uploadTo(server, { anchor: "second" });
  const { detail } = await server.problem(422, `${path}/reingest?anchor=absent&wait=1`, POST);
  assert.match(detail, /no trace named absent/);
  const { status, error, reingest } = await server.json(path);
  assert.deepEqual(
    [status, error, reingest.status, reingest.error],
    ["ready", null, "failed", detail],
  );
  assert.equal(await locationCount(server, path), RANKS);

  const again = await server.json(`${path}/reingest?clocks=recorded&wait=1`, POST);
  assert.deepEqual(
    [again.reingest, again.clocks, again.counts.locations],
    [null, "recorded", RANKS],
  );
});

test("a failed trace can be read with other options", async (t) => {
  const server = await startServerFor(t);
  const body = readFileSync(archive);
  const { id } = await server.problem(422, "/api/v1/traces?anchor=absent&wait=1", {
    ...POST,
    body,
  });
  const record = await server.json(`/api/v1/traces/${id}/reingest?anchor=first&wait=1`, POST);
  assert.deepEqual([record.status, record.error], ["ready", null]);
});

test("no query fails while generations follow each other", async (t) => {
  const server = await startServerFor(t);
  const path = await uploadTo(server);
  let isOver = false;
  async function reingestOften() {
    for (let round = 0; round < 10; round++) await server.json(`${path}/reingest?wait=1`, POST);
  }
  async function keepAsking() {
    while (!isOver) assert.equal(await locationCount(server, path), 1);
  }
  const reingests = reingestOften().finally(() => {
    isOver = true;
  });
  await Promise.all([reingests, keepAsking(), keepAsking()]);
});
