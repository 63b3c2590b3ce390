// A window's export as Chrome JSON, which reads back as that window.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startServer } from "../support/server.js";
import { fileOf } from "../support/text.js";
import { generateTrace, pack } from "../support/traces.js";

const server = await startServer();
after(() => server.stop());

const ask = ({ id }, query) => server.json(`/api/v1/traces/${id}/${query}`);

async function readBack({ id }, scope) {
  const text = await server.download(`/api/v1/traces/${id}/export?${scope}`);
  return server.upload(fileOf(String(text)), { clocks: "recorded" });
}

async function profileOf(trace, scope = "") {
  const { regions } = await ask(trace, `profile?${scope}`);
  return regions.map((one) => [one.name, one.calls, one.inclusive_ns, one.exclusive_ns]).sort();
}

async function select({ id }, sql, scope = "") {
  const options = { method: "POST", body: JSON.stringify({ sql }) };
  return (await server.json(`/api/v1/traces/${id}/sql?${scope}`, options)).rows;
}

test("a window reads back with its profile, names, messages and samples", async () => {
  const trace = await server.upload(pack(generateTrace("ranks", { events: 50_000 })));
  const third = Math.floor(trace.duration_ns / 3);
  const scope = `from=${third}&to=${2 * third}&locations=2-9`;
  const copy = await readBack(trace, scope);
  assert.deepEqual(copy.findings, []);
  assert.deepEqual(await profileOf(await readBack(trace, "")), await profileOf(trace));
  // A profile counts no call for a state that began before the window, but the copy has it whole.
  const times = (profile) => profile.map(([name, _calls, ...rest]) => [name, ...rest]);
  assert.deepEqual(times(await profileOf(copy)), times(await profileOf(trace, scope)));
  const chosen = "IN (SELECT value FROM json_each(:locations))";
  const checks = [
    `SELECT process, name FROM locations WHERE id ${chosen}`,
    `SELECT send_ns - :from, receive_ns - :from FROM messages WHERE sender ${chosen}
     AND receiver ${chosen} AND send_ns >= :from AND receive_ns < :to ORDER BY 1, 2`,
    `SELECT time_ns - :from, value FROM counter_samples WHERE location ${chosen}
     AND time_ns >= :from AND time_ns < :to ORDER BY 1, 2`,
  ];
  for (const sql of checks) {
    const expected = await select(trace, sql, scope);
    assert.ok(expected.length > 0, sql);
    assert.deepEqual(await select(copy, sql), expected);
  }
});

test("instants, spans, attributes and odd names read back", async () => {
  const at = { pid: 1, tid: 1, cat: "own" };
  const events = [
    { ...at, ph: "X", name: 'say "\\ü"', ts: 0, dur: 9.001, args: { size: 3 } },
    { ...at, ph: "i", name: "tick", ts: 1.05, args: { step: 1 } },
    { ...at, ph: "b", name: "load", id: 1, ts: 2 },
    { ...at, ph: "e", name: "load", id: 1, ts: 5 },
  ];
  const trace = await server.upload(fileOf(JSON.stringify(events)));
  const copy = await readBack(trace, "");
  for (const table of ["named_states", "state_attributes", "activities"]) {
    const sql = `SELECT * FROM ${table}`;
    assert.deepEqual(await select(copy, sql), await select(trace, sql));
  }
});

test("too large a window is refused, and a part of it is offered as a file", async () => {
  const archive = pack(generateTrace("single", { events: 3_000_000 }));
  const path = `/api/v1/traces/${(await server.upload(archive, { name: "big" })).id}/export`;
  assert.match((await server.problem(400, path)).detail, /at most 1000000 events/);
  const { headers } = await server.fetch(`${path}?to=1ms`, { method: "HEAD" });
  assert.match(headers.get("Content-Disposition"), /^attachment; filename="big.json"/);
});
