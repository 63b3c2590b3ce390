// The command line of tracedeck.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, cpSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { buildFolder, scratchFolder } from "../support/folders.js";
import { startServerFor } from "../support/server.js";
import { filesIn, generateTrace, pack } from "../support/traces.js";

const folder = generateTrace();
const archive = pack(folder);

/** Runs a call that must end by itself. */
function run(...args) {
  const all = ["--data", scratchFolder(), "--listen", "127.0.0.1:0", ...args];
  return spawnSync(join(buildFolder, "tracedeck"), all, { encoding: "utf8", timeout: 30_000 });
}

async function readyIds(server) {
  const ids = (await server.list()).map(({ id }) => id);
  for (const id of ids) assert.equal((await server.waitFor(id)).status, "ready");
  return ids;
}

test("standard output is the one line with the link", async (t) => {
  const server = await startServerFor(t, { args: [archive] });
  await readyIds(server);
  await server.stop("SIGINT");
  assert.match(server.output, /^.*http:\/\/127\.0\.0\.1:\d+\/#token=\w{32}\n$/);
});

test("the same files are added once, however often they are named", async (t) => {
  const args = [folder, "run/", "./run/traces.otf2", archive, "run.tgz"];
  const first = await startServerFor(t, { args, cwd: dirname(folder) });
  const ids = await readyIds(first);
  const names = (await first.list()).map(({ name }) => name);
  assert.deepEqual(names, ["run.tgz", "run"]);
  await first.stop();

  const copy = join(scratchFolder(), "run");
  cpSync(folder, copy, { recursive: true });
  const second = await startServerFor(t, { args: [archive, folder, copy], data: first.data });
  assert.deepEqual(await readyIds(second), ids);
});

test("only the trace's own files are copied, and tell whether it is known", async (t) => {
  const place = generateTrace();
  const own = filesIn(place).map((file) => `run/${file}`);
  const anchor = join(place, "traces.anchor");
  renameSync(join(place, "traces.otf2"), anchor);
  appendFileSync(join(place, "slurm.out"), "started");
  const first = await startServerFor(t, { args: [place, anchor, dirname(place)] });
  const ids = await readyIds(first);
  assert.equal(ids.length, 1);
  const input = await first.download(`/api/v1/traces/${ids[0]}/original`);
  const copied = execFileSync("tar", ["t"], { input, encoding: "utf8" }).trim().split("\n");
  assert.deepEqual(copied.sort(), own.map((file) => file.replace(".otf2", ".anchor")).sort());
  await first.stop();

  appendFileSync(join(place, "slurm.out"), "ended");
  const second = await startServerFor(t, { args: [place], data: first.data });
  assert.deepEqual(await readyIds(second), ids);
});

test("an upload in the library is not taken for a folder's trace", async (t) => {
  const place = scratchFolder();
  const server = await startServerFor(t, { data: join(place, "data") });
  await server.upload(archive);
  assert.match(run("--data", server.data, place).stderr, /holds the library itself/);
});

test("a new run under an old name is a new trace", async (t) => {
  const place = join(scratchFolder(), "run.tgz");
  cpSync(archive, place);
  const first = await startServerFor(t, { args: [place] });
  await first.stop();
  cpSync(pack(generateTrace("single", { seed: 2 })), place);
  const second = await startServerFor(t, { args: [place], data: first.data });
  assert.equal((await readyIds(second)).length, 2);
});

test("links start with --public-url", async (t) => {
  const args = ["--public-url", "https://example.org/traces/"];
  const { id, url } = await (await startServerFor(t, { args })).upload(archive);
  assert.equal(url, `https://example.org/traces/t/${id}`);
});

test("the environment gives settings, and a flag wins over it", async (t) => {
  const env = {
    TRACEDECK_PUBLIC_URL: "https://example.org",
    TRACEDECK_MAX_UPLOAD: "1K",
    TRACEDECK_MAX_QUEUE: "",
  };
  const server = await startServerFor(t, { env, args: ["--max-upload", "1G"] });
  assert.match((await server.upload(archive)).url, /^https:\/\/example\.org\/t\//);
  await assert.rejects(
    startServerFor(t, { env: { TRACEDECK_MAX_QUEUE: "many" } }),
    /TRACEDECK_MAX_QUEUE takes a number/,
  );
});

test("a wrong call ends with status 2, and other failures with 1", async (t) => {
  const taken = new URL((await startServerFor(t)).url).host;
  const cases = [
    [2, ["--colour"], /--colour/],
    [2, ["--listen", "8470"], /HOST:PORT/],
    [2, ["--max-upload", "much"], /--max-upload takes/],
    [2, ["--public-url", "example.org"], /--public-url takes/],
    [1, [join(folder, "absent")], /absent: .*No such file/],
    [1, [scratchFolder()], /folder is empty/],
    [1, ["--listen", taken], /--listen.*in use/],
    [1, ["--data", archive], /run\.tgz/],
  ];
  for (const [expected, args, cause] of cases) {
    const { status, stdout, stderr } = run(...args);
    assert.deepEqual([status, stdout], [expected, ""], stderr);
    assert.match(stderr, cause);
  }
});
