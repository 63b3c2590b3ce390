// Listing, renaming, relinking, deleting and downloading traces, whatever their names.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { scratchFolder } from "../support/folders.js";
import { startServer, startServerFor, until } from "../support/server.js";
import { generateTrace, pack } from "../support/traces.js";

const TRACES = "/api/v1/traces";

const archive = pack(generateTrace());
const server = await startServer();
after(() => server.stop());

function selectAll(database, ...commands) {
  return JSON.parse(
    execFileSync("sqlite3", ["-json", database, ...commands], { encoding: "utf8" }),
  );
}

function saved(content) {
  const path = join(scratchFolder(), "download");
  writeFileSync(path, content);
  return path;
}

test("the list is newest first, in JSON and in CSV", async () => {
  const token = server.addOwner("lister");
  const older = await server.upload(archive, { name: "older", token });
  const newer = await server.upload(archive, { name: 'newer, "quoted"', token });
  assert.deepEqual(await server.list({ token }), [newer, older]);

  const csv = saved(await server.download(`${TRACES}?format=csv`, { token }));
  assert.deepEqual(
    selectAll(":memory:", `.import --csv ${csv} list`, "SELECT id, name, states FROM list"),
    [newer, older].map(({ id, name, counts }) => ({ id, name, states: `${counts.states}` })),
  );
});

test("a rename changes the name and nothing else", async () => {
  const trace = await server.upload(archive);
  const path = `${TRACES}/${trace.id}`;
  const renamed = await server.json(path, { method: "PATCH", body: '{"name": " Größe 64 "}' });
  assert.deepEqual(renamed, { ...trace, name: "Größe 64" });

  for (const body of ["", "{", '{"name": 1}', '{"name": " "}', '{"name": "a", "id": "b"}']) {
    await server.problem(400, path, { method: "PATCH", body });
  }
  await server.problem(413, path, { method: "PATCH", body: " ".repeat(100_000) });
  assert.deepEqual(await server.json(path), renamed);
});

test("a relink ends the old link, also for a client with a cached reply", async () => {
  const { id } = await server.upload(archive);
  const cached = await server.fetch(`${TRACES}/${id}/regions`);
  const relinked = await server.json(`${TRACES}/${id}/relink`, { method: "POST" });
  assert.equal(relinked.url, `${server.url}/t/${relinked.id}`);
  assert.deepEqual(await server.json(`${TRACES}/${relinked.id}/regions`), await cached.json());

  const headers = { "If-None-Match": cached.headers.get("ETag") };
  await server.problem(404, `${TRACES}/${id}/regions`, { headers });
  assert.equal((await server.fetch(`/t/${id}`, { method: "HEAD" })).status, 404);
});

test("a delete removes the trace, its link and its files", async (t) => {
  const own = await startServerFor(t);
  const path = `${TRACES}/${(await own.upload(archive)).id}`;
  assert.equal((await own.fetch(path, { method: "DELETE" })).status, 204);
  await own.problem(404, path);
  await own.problem(404, path, { method: "DELETE" });
  assert.deepEqual(await own.list(), []);
  for (const folder of ["traces", "links"]) {
    assert.deepEqual(readdirSync(join(own.data, folder)), []);
  }
});

test("the original comes back as it was sent, and the database opens in sqlite3", async () => {
  const { id, counts } = await server.upload(archive);
  assert.deepEqual(await server.download(`${TRACES}/${id}/original`), readFileSync(archive));
  const database = saved(await server.download(`${TRACES}/${id}/database`, { token: null }));
  assert.deepEqual(selectAll(database, "PRAGMA integrity_check"), [{ integrity_check: "ok" }]);
  assert.deepEqual(selectAll(database, "SELECT count(*) AS n FROM states"), [{ n: counts.states }]);
});

test("a name stays text in records, headers, CSV, the page and the log", async () => {
  const name = '=1+1 <b>"x"</b> $(id) %s ../é\r\nX-Forged: 1\u001b[2J';
  const token = server.addOwner("namer");
  const trace = await server.upload(archive, { name, token });
  assert.equal(trace.name, name);

  for (const route of ["original", "database"]) {
    const { headers } = await server.fetch(`${TRACES}/${trace.id}/${route}`, {
      method: "HEAD",
      token,
    });
    assert.equal(headers.has("X-Forged"), false);
    const shape = /^attachment; filename="[\w.-]+"; filename\*=UTF-8''([\w.%~-]+)$/;
    const [, encoded] = shape.exec(headers.get("Content-Disposition"));
    assert.ok(decodeURIComponent(encoded).startsWith(name.replaceAll("/", "_")));
  }
  const csv = await server.download(`${TRACES}?format=csv`, { token });
  assert.ok(csv.includes(`,"'=1+1 <b>""x""</b>`));
  assert.ok(!(await server.download(`/t/${trace.id}`)).includes("X-Forged"));
  await until("the trace is logged", () => server.log.includes("X-Forged"));
  assert.ok(server.log.includes("%s ../é\\x0d\\x0aX-Forged: 1\\x1b[2J"));
});

test("a name that is not UTF-8 is mended", async () => {
  const options = { method: "PUT", body: readFileSync(archive) };
  const { name } = await server.json("/api/v1/upload/caf%E9?wait=1", options);
  assert.equal(name, "caf\ufffd");
});
