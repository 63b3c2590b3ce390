// What a later release wrote is refused by name, and left as it is.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { csvTrace } from "../compatibility/traces.js";
import { scratchFolder } from "../support/folders.js";
import { command } from "../support/operator.js";
import { startServer, startServerFor, until } from "../support/server.js";
import { filesIn } from "../support/traces.js";

const NOT_IMPLEMENTED = 501;

const refusalOf = (name) =>
  new RegExp(`${name} has format version 99, and Tracedeck \\S+ reads up to version \\d+: upgrade`);

const upload = (server) => server.upload(csvTrace(), { time_unit: "s" });

/** A data folder with one trace, and no server on it. */
async function storeTrace() {
  const server = await startServer();
  const { id } = await upload(server);
  await server.stop();
  const { data } = server;
  return { data, path: `/api/v1/traces/${id}`, folder: realpathSync(join(data, "links", id)) };
}

function readRecord(folder) {
  return JSON.parse(readFileSync(join(folder, "record.json"), "utf8"));
}

function changeRecord(folder, fields) {
  writeFileSync(join(folder, "record.json"), JSON.stringify({ ...readRecord(folder), ...fields }));
}

function makeNewer(traceFile) {
  chmodSync(traceFile, 0o600);
  execFileSync("sqlite3", ["-init", "/dev/null", traceFile, "PRAGMA user_version = 99"]);
  return traceFile;
}

function contentOf(folder) {
  return filesIn(folder).map((name) => [name, readFileSync(join(folder, name), "base64")]);
}

test("a newer trace file is refused by name, and is not rebuilt", async (t) => {
  const { data, path, folder } = await storeTrace();
  makeNewer(join(folder, "1/trace.db"));
  const before = contentOf(folder);
  const server = await startServerFor(t, { data });
  const sql = { method: "POST", body: '{"sql": "SELECT 1"}' };
  for (const [query, options] of [["profile"], ["export"], ["sql", sql]]) {
    const { detail } = await server.problem(NOT_IMPLEMENTED, `${path}/${query}`, options);
    assert.match(detail, refusalOf("trace.db"));
  }
  await upload(server); // the queue has moved past anything that the refusals put there
  assert.deepEqual(contentOf(folder), before);
});

test("a newer record is refused by name, and nothing of its trace is touched", async (t) => {
  const { data, path, folder } = await storeTrace();
  changeRecord(folder, { version: 99, status: "queued", expires: 1 });
  writeFileSync(join(folder, "index"), "what a later release keeps here");
  writeFileSync(join(data, "queue", basename(folder)), "");
  const before = contentOf(folder);

  const server = await startServerFor(t, { data });
  const other = await upload(server);
  const requests = [
    [path, "GET"],
    [path, "PATCH", '{"name": "mine"}'],
    [`${path}/relink`, "POST"],
    [`${path}/reingest`, "POST"],
    [path, "DELETE"],
  ];
  for (const [address, method, body] of requests) {
    const { detail } = await server.problem(NOT_IMPLEMENTED, address, { method, body });
    assert.match(detail, refusalOf("record.json"));
  }
  assert.deepEqual(await server.list(), [other]);
  await command(data, "expiry", "set", "1s");
  await until("the other has expired", () => server.log.includes("expired, and removed"));
  await server.stop();
  assert.equal(server.log.match(/format version 99/g).length, 1, "it is logged once");
  assert.deepEqual(contentOf(folder), before);
  assert.ok(readdirSync(join(data, "queue")).includes(basename(folder)));
});

test("a record keeps the fields that this release does not know", async (t) => {
  const { data, path, folder } = await storeTrace();
  changeRecord(folder, { project: { name: "climate" }, reingest_error: "an old cause" });
  const server = await startServerFor(t, { data });
  await server.json(path, { method: "PATCH", body: '{"name": "renamed"}' });
  await server.json(`${path}/reingest?wait=1`, { method: "POST" });
  const { name, project, reingest_error } = readRecord(folder);
  assert.deepEqual([name, project, reingest_error], ["renamed", { name: "climate" }, undefined]);
});

test("a data folder with a newer layout is refused by name, and stays as it is", async () => {
  const data = scratchFolder();
  writeFileSync(join(data, "layout"), "99\n");
  await assert.rejects(startServer({ data }), refusalOf(join(data, "layout")));
  assert.deepEqual(readdirSync(data), ["layout"]);
});

test("a newer trace file on the command line is refused by name", async () => {
  const { folder } = await storeTrace();
  const args = [makeNewer(join(folder, "1/trace.db"))];
  await assert.rejects(startServer({ args }), refusalOf("trace.db"));
});
