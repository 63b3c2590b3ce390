// What root may do in the service's data folder. LeakSanitizer can't follow a change of user.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, chownSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../support/folders.js";
import { programWithIngest } from "../support/held_ingest.js";
import { command } from "../support/operator.js";
import { startServer } from "../support/server.js";

const service = 65534;
const needsRoot = { skip: process.getuid() !== 0 && "only root can act for another user" };

test("root leaves the service's folder to the service", needsRoot, async () => {
  const data = scratchFolder();
  chmodSync(dirname(data), 0o711);
  chownSync(data, service, service);
  await command(data, "token", "add", "ada");
  await command(data, "quota", "set", "ada", "1G");
  for (const name of readdirSync(data)) assert.equal(statSync(join(data, name)).uid, service, name);

  const file = join(data, "tokens");
  chownSync(file, 0, service);
  chmodSync(file, 0o640);
  await command(data, "token", "add", "bob");
  assert.deepEqual([statSync(file).uid, statSync(file).gid], [0, service]);
});

test("root neither serves the service's folder, nor reads a trace as root", needsRoot, async () => {
  const program = programWithIngest('#!/bin/sh\necho "user $(id -ru)" >&2\nexit 1\n');
  const data = scratchFolder();
  for (const folder of [dirname(data), dirname(program)]) chmodSync(folder, 0o711);
  chownSync(data, service, service);
  await command(data, "token", "add", "ada");
  await assert.rejects(startServer({ data }), /belongs to user 65534/);

  const words = ["trace", "add", "ada", program, "--data", data];
  assert.match(spawnSync(program, words, { encoding: "utf8" }).stderr, /user 65534/);
});
