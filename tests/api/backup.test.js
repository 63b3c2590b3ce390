// Runs the commands for backup and restore just as docs/operations.md gives them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { rootFolder, scratchFolder } from "../support/folders.js";
import { holdIngests } from "../support/held_ingest.js";
import { openRequest } from "../support/operator.js";
import { startServerFor, until } from "../support/server.js";
import { filesIn, generateTrace, pack } from "../support/traces.js";

const TRACES = "/api/v1/traces";
const manual = readFileSync(join(rootFolder, "docs/operations.md"), "utf8");
const [backUp, restore] = manual.split("## Backup and restore")[1].match(/(?<=```sh\n)[^`]+/g);

test("a backup of a busy server restores every link and token, and finishes its work", async (t) => {
  const archive = pack(generateTrace());
  const ingests = holdIngests();
  const server = await startServerFor(t, { program: ingests.program });
  const token = server.addOwner("ada");
  ingests.release();
  const old = await server.upload(archive, { token });
  const ready = await server.json(`${TRACES}/${old.id}/relink`, { method: "POST", token });
  const profile = await server.json(`${TRACES}/${ready.id}/profile`);
  ingests.holdAgain();
  const ingesting = await server.upload(archive, { wait: "0" });
  await server.waitFor(ingesting.id, ["ingesting"]);
  const arriving = await openRequest(server, "POST", TRACES);

  const BACKUP = join(scratchFolder(), "backup.tar");
  const run = (script, DATA) =>
    execFileSync("sh", ["-ec", script], { env: { ...process.env, DATA, BACKUP } });
  run(backUp, server.data);
  arriving.sending.destroy();
  const data = join(scratchFolder(), "restored");
  run(restore, data);

  const restored = await startServerFor(t, { data });
  for (const { id } of [ready, ingesting]) {
    assert.equal((await restored.waitFor(id)).status, "ready");
    assert.deepEqual(await restored.json(`${TRACES}/${id}/profile`), profile);
  }
  await restored.problem(404, `${TRACES}/${old.id}`);
  assert.equal((await restored.list({ token }))[0].id, ready.id);
  await until("its work is done", () => readdirSync(join(data, "queue")).length === 0);
  assert.equal(filesIn(join(data, "traces")).length, 6, "a record, an original and a file each");
});
