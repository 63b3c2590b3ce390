// The access log and /metrics.
import assert from "node:assert/strict";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../support/folders.js";
import { startServerFor, until } from "../support/server.js";
import { generateTrace, pack } from "../support/traces.js";

const TRACES = "/api/v1/traces";
const archive = pack(generateTrace());

test("no token or id reaches a log or the metrics, wherever a client puts it", async (t) => {
  const server = await startServerFor(t, { args: ["--access-log", "stderr"] });
  const { id } = await server.upload(archive);
  await server.upload(archive, { name: `copy of /t/${id}` });
  const paths = [
    `/t/${id}`,
    `/compare/${id}/${id}`,
    `/${id}?token=${server.token}`,
    `/static/${id}`,
    `${TRACES}/${id}/${id}`,
    `${TRACES}/${id}/comparison?other=${id}`,
  ];
  const headers = { Referer: `${server.url}/t/${id}`, "User-Agent": id };
  for (const path of paths) await (await server.fetch(path, { headers })).text();
  await (await server.fetch("/", { method: "PROPFIND" })).text();
  const metrics = await server.download("/metrics");
  await server.stop();
  assert.equal(server.log.match(/^\{"time"/gm).length, paths.length + 4);
  for (const secret of [id, server.token, "PROPFIND"])
    assert.ok(!`${server.log}${metrics}`.includes(secret));
});

test("the access log has a line of JSON for each request, and follows a rotation", async (t) => {
  const file = join(scratchFolder(), "access.log");
  const server = await startServerFor(t, { args: ["--access-log", file] });
  const owner = 'a"b\x1b[2J';
  const token = server.addOwner(owner);
  const lastLine = () =>
    until("it is logged", () => existsSync(file) && readFileSync(file, "utf8"));
  const { id } = await server.upload(archive, { token });
  assert.equal(JSON.parse(await lastLine()).status, 201);
  renameSync(file, `${file}.1`);

  await server.problem(400, `${TRACES}/${id}/profile?from=x`, { token });
  const entry = JSON.parse(await lastLine());
  assert.deepEqual(
    [entry.client, entry.owner, entry.method, entry.route, entry.status],
    ["127.0.0.1", owner, "GET", `${TRACES}/{id}/profile`, 400],
  );
  assert.ok(existsSync(join(server.data, "traces", entry.trace)));
  await assert.rejects(
    startServerFor(t, { args: ["--access-log", join(file, "x")] }),
    /access log/,
  );
});

test("the metrics count requests, ingests, traces and bytes", async (t) => {
  const server = await startServerFor(t);
  const { id } = await server.upload(archive);
  await server.problem(422, `${TRACES}?wait=1`, { method: "POST", body: "no trace" });
  for (const state of [0, 1]) await server.json(`${TRACES}/${id}/states/${state}`);
  const { used_bytes } = await server.json(TRACES);
  const states = `method="GET",route="${TRACES}/{id}/states/{rest}"`;
  const expected = [
    `tracedeck_http_requests_total{${states},status="200"} 2`,
    `tracedeck_http_request_duration_seconds_bucket{${states},le="300"} 2`,
    'tracedeck_ingests_total{outcome="ready"} 1',
    'tracedeck_ingests_total{outcome="failed"} 1',
    'tracedeck_traces{status="ready"} 1',
    'tracedeck_traces{status="failed"} 1',
    `tracedeck_library_bytes ${used_bytes}`,
    "tracedeck_queue_length 0",
  ];
  const text = await until(`the metrics hold ${expected}`, async () => {
    const metrics = String(await server.download("/metrics", { token: null }));
    return expected.every((line) => metrics.includes(`\n${line}\n`)) && metrics;
  });
  for (const name of [
    "tracedeck_disk_free_bytes",
    "process_resident_memory_bytes",
    "process_open_fds",
  ]) {
    assert.match(text, new RegExp(`^${name} [1-9]\\d*$`, "m"));
  }
});
