// Who may do what, on every route of schema/openapi.json.
import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { operations, pathOf } from "../support/openapi.js";
import { startServer, startServerFor } from "../support/server.js";
import { generateTrace, pack } from "../support/traces.js";

const GUARDED = [
  "addNote",
  "changeNote",
  "deleteNote",
  "deleteTrace",
  "getOriginal",
  "listTraces",
  "postTrace",
  "putTrace",
  "reingestTrace",
  "relinkTrace",
  "renameTrace",
];

const archive = pack(generateTrace());
const server = await startServer();
after(() => server.stop());
const trace = await server.upload(archive);
const colleague = server.addOwner("colleague");
const recordPath = `/api/v1/traces/${trace.id}`;

test("the routes that need a token are those that list, change or give the original", () => {
  const guarded = operations.filter(({ security }) => security);
  assert.deepEqual(guarded.map(({ operationId }) => operationId).sort(), GUARDED);
});

for (const operation of operations) {
  const { method, security } = operation;
  const path = pathOf(operation, { id: trace.id });
  const isAboutTrace = operation.path.includes("{id}");

  test(`${method} ${operation.path} lets in those whom it should`, async () => {
    for (const token of [null, "wrong", trace.id, server.token.slice(0, -1)]) {
      const response = await server.fetch(path, { method, token });
      await response.arrayBuffer();
      assert.equal(response.status === 401, Boolean(security), `with the token ${token}`);
      assert.equal(response.headers.has("WWW-Authenticate"), Boolean(security));
      assert.notEqual(response.status, 403);
    }
    if (isAboutTrace && security) {
      await server.problem(403, path, { method, token: colleague });
    }
    if (isAboutTrace) {
      await server.problem(404, pathOf(operation, { id: "0".repeat(trace.id.length) }), { method });
    }
    assert.deepEqual(await server.list(), [trace]);
  });
}

test("a link shows the record, but not as owned", async () => {
  assert.match(trace.id, /^[0-9a-f]{32}$/);
  assert.equal(trace.owned, true);
  for (const token of [null, colleague]) {
    assert.deepEqual(await server.json(recordPath, { token }), { ...trace, owned: false });
  }
});

test("each owner lists only their own traces", async () => {
  const theirs = await server.upload(archive, { token: colleague });
  assert.deepEqual(await server.list({ token: colleague }), [theirs]);
  assert.deepEqual(await server.list(), [trace]);
});

test("the tokens file is private, and an edit holds at once", async (t) => {
  const own = await startServerFor(t);
  const tokens = join(own.data, "tokens");
  assert.equal(statSync(tokens).mode & 0o777, 0o600);
  assert.match(readFileSync(tokens, "utf8"), new RegExp(`^\\S+ ${own.token}\\n$`));

  writeFileSync(tokens, `\ufeff# revoked ${own.token}\r\n\r\nguest\tnew-token \r\n`);
  await own.problem(401, "/api/v1/traces");
  assert.deepEqual(await own.list({ token: "new-token" }), []);
});

test("the log holds no token and no id", () => {
  assert.match(server.log, /ready/);
  for (const secret of [server.token, colleague, trace.id]) {
    assert.ok(!server.log.includes(secret));
  }
});
