// Just past each limit on a request or a trace comes a refusal that names it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, test } from "node:test";
import { event, fileOf } from "../support/chrome.js";
import { mpiRun, region, visit, writeOtf2 } from "../support/otf2.js";
import { startServer } from "../support/server.js";
import { generateTrace, pack } from "../support/traces.js";

const KIB = 1024;
const TRACES = "/api/v1/traces";

const server = await startServer();
after(() => server.stop());
const base = `${TRACES}/${(await server.upload(pack(generateTrace()))).id}`;
afterEach(() => server.json(`${base}/profile`));

async function assertRefused(status, cause, path, options) {
  assert.match((await server.problem(status, path, options)).detail, cause);
}

function assertUnreadable(path, cause) {
  return assertRefused(422, cause, `${TRACES}?wait=1`, {
    method: "POST",
    body: readFileSync(path),
  });
}

test("an address has at most 64 KiB", async () => {
  const address = (size) => `${base}/profile?from=`.padEnd(size, "0");
  assert.notEqual((await server.fetch(address(64 * KIB))).status, 414);
  await assertRefused(414, /at most 65536 bytes/, address(64 * KIB + 1));
});

test("headers have at most 32 KiB", async () => {
  const cookie = (size) => ({ headers: { Cookie: "a=".padEnd(size, "b") } });
  await server.json(base, cookie(31 * KIB));
  await assertRefused(431, /at most 32768 bytes/, base, cookie(32 * KIB));
});

test("a body that is no upload has at most 64 KiB", async () => {
  const query = (size) => ({ method: "POST", body: '{"sql": "SELECT 1"}'.padEnd(size) });
  await server.json(`${base}/sql`, query(64 * KIB));
  await assertRefused(413, /at most 65536 bytes/, `${base}/sql`, query(64 * KIB + 1));
});

test("an expression has at most 32 levels and 1,000 characters", async () => {
  const series = (expr) => `${base}/series?${new URLSearchParams({ expr })}`;
  await assertRefused(400, /32 deep/, series(`${"(".repeat(33)}1${")".repeat(33)}`));
  await assertRefused(400, /1,?000/, series(`1${"+1".repeat(500)}`));
});

test("a path in a form has at most 1,024 bytes", async () => {
  const body = new FormData();
  body.append("file", new Blob(["x"]), "n".repeat(KIB + 1));
  await assertRefused(400, /1024 bytes/, TRACES, { method: "POST", body });
});

test("a name in a trace has at most 256 KiB", async () => {
  const named = (size) =>
    pack(writeOtf2([...mpiRun(1), region(0, "n".repeat(size)), ...visit(0, 0, 1, 2)]));
  assert.equal((await server.upload(named(256 * KIB))).status, "ready");
  await assertUnreadable(named(256 * KIB + 1), /longer than 262144 bytes/);
});

test("calls nest at most 100,000 deep", async () => {
  const enters = Array.from({ length: 100_001 }, (_, time) => event("B", "f", time));
  await assertUnreadable(fileOf(enters), /more than 100000 deep/);
});
