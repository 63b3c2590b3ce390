// The commands that add, list and revoke tokens.
import assert from "node:assert/strict";
import { chmodSync, cpSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../support/folders.js";
import { attempt, command } from "../support/operator.js";
import { startServerFor } from "../support/server.js";
import { generateTrace, pack } from "../support/traces.js";

test("tokens are added and revoked on running servers, and listed without secrets", async (t) => {
  const { data, ...first } = await startServerFor(t);
  const server = await startServerFor(t, { data });
  const statusOf = async (token) => (await server.fetch("/api/v1/traces", { token })).status;
  const tokens = [];
  for (const name of ["ada", "ada", "ada", "bob"])
    tokens.push(await command(data, "token", "add", name));
  const statuses = () => Promise.all(tokens.map(statusOf));
  assert.deepEqual(await statuses(), [200, 200, 200, 200]);

  const list = await command(data, "token", "list");
  for (const token of [first.token, ...tokens]) assert.ok(!list.includes(token.slice(0, 8)));
  await command(data, "token", "revoke", ...list.split("\n")[2].split("\t"));
  assert.deepEqual(await statuses(), [200, 401, 200, 200]);
  await command(data, "token", "revoke", "ada");
  assert.deepEqual(await statuses(), [401, 401, 401, 200]);
});

test("edits at the same time are all kept, as are comments and the mode", async () => {
  const data = scratchFolder();
  const file = join(data, "tokens");
  writeFileSync(file, "# staff\n\nold secret\nkept other");
  chmodSync(file, 0o640);
  const adding = Array.from({ length: 8 }, (_, i) => command(data, "token", "add", `user${i}`));
  const [, ...tokens] = await Promise.all([command(data, "token", "revoke", "old"), ...adding]);
  const lines = readFileSync(file, "utf8").trimEnd().split("\n");
  assert.deepEqual(lines.slice(0, 3), ["# staff", "", "kept other"]);
  assert.deepEqual(
    lines.slice(3).sort(),
    tokens.map((token, i) => `user${i} ${token}`),
  );
  assert.equal(statSync(file).mode & 0o777, 0o640);
});

test("a wrong command says why, and changes nothing", async () => {
  const data = scratchFolder();
  const token = await command(data, "token", "add", "ada");
  const cases = [
    [2, ["token"], /no command "token"/],
    [2, ["token", "remove", "ada"], /no command "token remove"/],
    [2, ["token", "add"], /takes NAME/],
    [2, ["token", "add", "eve\nroot"], /owner's name/],
    [2, ["token", "add", "#eve"], /owner's name/],
    [2, ["quota", "set", "ada", "lots"], /not a size/],
    [2, ["expiry", "set", "30"], /not a time/],
    [1, ["token", "revoke", "eve"], /eve has no token/],
    [1, ["token", "revoke", "ada", ""], /no such token/],
  ];
  for (const [expected, words, cause] of cases) {
    const { status, stdout, stderr } = await attempt(data, ...words);
    assert.deepEqual([status, stdout], [expected, ""], stderr);
    assert.match(stderr, cause);
  }
  assert.equal(readFileSync(join(data, "tokens"), "utf8"), `ada ${token}\n`);
  assert.match((await attempt(join(data, "typo"), "token", "list")).stderr, /find the data folder/);
});

test("a trace may be named token, and its link stays out of a journal", async (t) => {
  const cwd = scratchFolder();
  cpSync(pack(generateTrace()), join(cwd, "token"));
  const server = await startServerFor(t, { args: ["token"], cwd });
  const [{ id, name }] = await server.list();
  assert.equal(name, "token");
  await server.stop();
  assert.match(server.log, /token is in the library/);
  assert.ok(!server.log.includes(id));
});

test("a tokens file in UTF-16 is refused, and left as it is", async () => {
  const data = scratchFolder();
  const saved = Buffer.from("\ufeffada secret\r\n", "utf16le");
  writeFileSync(join(data, "tokens"), saved);
  assert.match((await attempt(data, "token", "add", "bob")).stderr, /save it as UTF-8/);
  assert.deepEqual(readFileSync(join(data, "tokens")), saved);
});

test("tokens are read whatever ends their lines, and a wrong quota is named", async () => {
  const data = scratchFolder();
  writeFileSync(join(data, "tokens"), "ada first-secret\rbob second-secret\r\ncy third-secret");
  const { stdout } = await attempt(data, "token", "list");
  assert.deepEqual(stdout.match(/^\w+/gm), ["ada", "bob", "cy"]);
  writeFileSync(join(data, "quotas"), "ada 2 TB\n");
  assert.match((await attempt(data, "quota", "list")).stderr, /in the file quotas, ada/);
});
