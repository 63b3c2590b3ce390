// Just past each limit on a request or a trace comes a refusal that names it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, test } from "node:test";
import { event, fileOf, folderOf, slice } from "../support/chrome.js";
import { mpiRun, region, visit, writeOtf2 } from "../support/otf2.js";
import { pajeText } from "../support/paje.js";
import { startServer, startServerFor } from "../support/server.js";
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
    fileOf(
      pajeText([
        "containerType P 0 Process",
        "stateType S P State",
        "create 0 p P 0 process",
        `push 1 S p ${"n".repeat(size)}`,
        "pop 2 S p",
      ]),
    );
  assert.equal((await server.upload(named(256 * KIB))).status, "ready");
  await assertUnreadable(named(256 * KIB + 1), /longer than 262144 bytes/);
});

test("calls nest at most 100,000 deep", async () => {
  const enters = Array.from({ length: 100_001 }, (_, time) => event("B", "f", time));
  await assertUnreadable(fileOf(enters), /more than 100000 deep/);
});

test("a form or an archive has at most --max-files files", async (t) => {
  const own = await startServerFor(t, { args: ["--max-files", "3"] });
  const filesOf = (count) => [
    ["trace.json", JSON.stringify([slice("f", 0, 1)])],
    ...Array.from({ length: count - 1 }, (_, number) => [`note-${number}`, "a note"]),
  ];
  const formOf = (count) => {
    const body = new FormData();
    for (const [name, text] of filesOf(count)) body.append("file", new Blob([text]), name);
    return { method: "POST", body };
  };
  assert.match((await own.problem(413, TRACES, formOf(4))).detail, /--max-files is 3/);
  const { id } = await own.upload(pack(folderOf(Object.fromEntries(filesOf(4)))), { wait: 0 });
  assert.match((await own.waitFor(id)).error, /more than 3 files.*--max-files/);
  assert.equal((await own.json(`${TRACES}?wait=1`, formOf(3))).status, "ready");
});

test("a trace has at most --max-locations locations", async (t) => {
  const own = await startServerFor(t, { args: ["--max-locations", "2"] });
  const ranks = (count) =>
    pack(writeOtf2([...mpiRun(count), region(0, "f"), ...visit(0, 0, 1, 2)]));
  const { id } = await own.upload(ranks(3), { wait: 0 });
  assert.match((await own.waitFor(id)).error, /3 locations, and the limit is 2/);
  assert.equal((await own.upload(ranks(2))).status, "ready");
});
