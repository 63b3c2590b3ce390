// The profiles of two traces side by side.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { uploadTwoRuns } from "../support/compared.js";
import { startServer } from "../support/server.js";

const server = await startServer();
after(() => server.stop());
const [first, second] = await uploadTwoRuns(server);
const route = `/api/v1/traces/${first.id}/comparison`;
const path = `${route}?other=${second.id}`;

async function exclusiveTimes(query) {
  const { regions } = await server.json(path + query, { token: null });
  return regions.map((r) => [
    r.name,
    r.exclusive_ns,
    r.other_exclusive_ns,
    r.exclusive_difference_ns,
  ]);
}

test("regions are joined by name, with the largest difference first", async () => {
  assert.deepEqual(await exclusiveTimes(""), [
    ["solve", 4e6, 14e6, 10e6],
    ["save", null, 3e6, 3e6],
    ["load", 2e6, null, -2e6],
    ["main", 4e6, 3e6, -1e6],
  ]);
});

test("each trace has its own window", async () => {
  const rows = await exclusiveTimes("&from=2ms&to=5ms&other_from=1ms&other_to=2ms");
  assert.deepEqual(rows[0], ["solve", 3e6, 1e6, -2e6]);
});

test("CSV has all three measures, and leaves empty what a trace lacks", async () => {
  const lines = String(await server.download(`${path}&format=csv`)).split(/\r?\n/);
  assert.match(lines[1], /^solve,\d,\d,1,2,1,4000000,14000000,10000000,4000000,14000000,10000000$/);
  assert.match(lines[3], /^load,\d,,1,,-1,2000000,,-2000000,2000000,,-2000000$/);
});

test("an error says which trace it is about", async () => {
  const cases = [
    [400, route, /other is missing/],
    [404, `${route}?other=${"0".repeat(32)}`, /^in the other trace: there is no such trace/],
    [400, `${path}&other_from=soon`, /^in the other trace: from=soon/],
    [400, `${path}&locations=9`, /^locations=9/],
  ];
  for (const [status, address, cause] of cases) {
    assert.match((await server.problem(status, address)).detail, cause);
  }
});
