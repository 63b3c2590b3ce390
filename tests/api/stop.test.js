// SIGTERM in the middle of work. queue.test.js has it during an ingest and a wait for one.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { buildFolder, scratchFolder } from "../support/folders.js";
import { hasEnded } from "../support/held_ingest.js";
import { openRequest } from "../support/operator.js";
import { startServerFor, until } from "../support/server.js";
import { filesIn, generateTrace, pack } from "../support/traces.js";

const TRACES = "/api/v1/traces";
const archive = pack(generateTrace());

function isRefusing({ url }) {
  const socket = connect(new URL(url).port, "127.0.0.1");
  return once(socket, "connect").then(
    () => void socket.destroy(),
    ({ code }) => code === "ECONNREFUSED",
  );
}

function childrenOf({ pid }) {
  return readdirSync(`/proc/${pid}/task`).flatMap((task) => {
    try {
      return readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [];
    } catch {
      return []; // The thread has just ended.
    }
  });
}

test("running requests finish, new clients are refused, and the upload is kept", async (t) => {
  const server = await startServerFor(t, { args: ["--stop-seconds", "60"] });
  const { id } = await server.upload(archive);
  const upload = await openRequest(server, "POST", `${TRACES}?wait=1`);
  const query = await openRequest(server, "GET", `${TRACES}/${id}/profile`);
  const sql = await openRequest(server, "POST", `${TRACES}/${id}/sql`);
  const stopped = server.stop();
  await until("it refuses connections", () => isRefusing(server));

  query.sending.end();
  assert.ok(JSON.parse((await query.reply).body).regions.length > 0);
  sql.sending.end(JSON.stringify({ sql: "SELECT 7" }));
  assert.deepEqual(JSON.parse((await sql.reply).body).rows, [[7]]);
  upload.sending.end(readFileSync(archive));
  const accepted = JSON.parse((await upload.reply).body);
  await stopped;
  const next = await startServerFor(t, { data: server.data });
  assert.equal((await next.waitFor(accepted.id)).status, "ready");
});

test("after the grace, SQL and a stalled upload are ended, and leave nothing", async (t) => {
  const args = ["--stop-seconds", "1", "--max-sql-seconds", "600", "--quota", "1G"];
  const server = await startServerFor(t, { args });
  const { id } = await server.upload(archive);
  await until("the ingest is over", () => readdirSync(join(server.data, "queue")).length === 0);
  const before = filesIn(server.data);
  const upload = await openRequest(server, "POST", TRACES);
  upload.sending.write("the start");
  const sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n";
  const endless = server.problem(503, `${TRACES}/${id}/sql`, {
    method: "POST",
    body: JSON.stringify({ sql }),
  });
  const child = await until("the query runs", () => childrenOf(server.child)[0]);

  await server.stop();
  assert.match((await endless).detail, /stopping/);
  assert.equal((await upload.reply).status, 0);
  assert.ok(hasEnded(child));
  assert.deepEqual(filesIn(server.data), before);
});

test("a stop while a trace is copied at the start leaves no part of it", async () => {
  const data = scratchFolder();
  const large = join(scratchFolder(), "large.json");
  writeFileSync(large, '{"traceEvents":[{"ph":"X","name":"a","pid":1,"tid":1,"ts":0,"dur":1},');
  truncateSync(large, 2 ** 29);
  const args = [large, "--data", data, "--listen", "127.0.0.1:0"];
  const child = spawn(join(buildFolder, "tracedeck"), args, { stdio: "ignore" });
  const ended = once(child, "close");
  const isCopying = (path) => path.endsWith("arriving");
  await until("it copies", () => readdirSync(data, { recursive: true }).some(isCopying));
  child.kill("SIGTERM");
  assert.deepEqual(await ended, [0, null]);
  assert.deepEqual([...filesIn(join(data, "traces")), ...filesIn(join(data, "queue"))], []);
});

test("a stop does not wait for a huge original to be read, and fails no trace", async (t) => {
  const server = await startServerFor(t);
  const { id } = await server.upload(archive);
  const folder = join(server.data, "links", id);
  truncateSync(join(folder, "original"), 2 ** 40);
  await server.json(`${TRACES}/${id}/reingest`, { method: "POST" });
  const descriptors = `/proc/${server.child.pid}/fd`;
  const isOriginal = (name) =>
    statSync(join(descriptors, name), { throwIfNoEntry: false })?.size === 2 ** 40;
  await until("it reads", () => readdirSync(descriptors).some(isOriginal));
  server.child.kill("SIGTERM");
  await until("it has ended", () => server.child.exitCode === 0);
  const record = JSON.parse(readFileSync(join(folder, "record.json"), "utf8"));
  assert.ok(record.reingest_options && !record.reingest_error, "the ingest is still to do");
});
