// The server's description of itself, and the check of all replies against it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { rootFolder } from "../support/folders.js";
import { assertDescribed, operations } from "../support/openapi.js";
import { startServerFor } from "../support/server.js";

const description = JSON.parse(readFileSync(join(rootFolder, "schema/openapi.json"), "utf8"));

test("the server offers openapi.json to anyone, with an address that fits any path", async (t) => {
  const server = await startServerFor(t);
  const offered = await server.json("/api/v1/openapi.json", { token: null });
  assert.deepEqual(offered, description);
  const base = new URL(offered.servers[0].url, "https://hpc.example/traces/api/v1/openapi.json");
  assert.equal(base.href, "https://hpc.example/traces/");
});

test("every route has a name of its own, a summary, and one topic of the API page", () => {
  const topics = description.tags.map(({ name }) => name);
  for (const { operationId, summary, tags = [] } of operations) {
    assert.ok(summary, `${operationId} needs a summary`);
    assert.ok(topics.includes(tags.join()), `${operationId} needs "tags" with one of ${topics}`);
  }
  assert.equal(new Set(operations.map(({ operationId }) => operationId)).size, operations.length);
});

test("a reply that differs from its description fails the test that gets it", async () => {
  const notes = "/api/v1/traces/x/notes";
  const cases = [
    [notes, 200, { notes: [], colour: 1 }, /reply\.colour is sent, but not described/],
    [notes, 200, {}, /reply\.notes is not sent/],
    [notes, 200, { notes: [7] }, /reply\.notes\[\] must be object/],
    [notes, 202, { notes: [] }, /no such status/],
    [notes, 404, { notes: [] }, /as application\/json, which openapi.json lacks/],
    ["/api/v1/elsewhere", 200, {}, /no such route/],
  ];
  for (const [path, status, reply, fault] of cases) {
    await assert.rejects(assertDescribed("GET", path, Response.json(reply, { status })), fault);
  }
});
