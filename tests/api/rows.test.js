// What the rows ask of the server: a ranking, the rest of each bucket, and scattered locations.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { formatRanges, parseRanges } from "../../static/shared/ranges.js";
import { STEP_US, scatteredMpiTrace } from "../support/scattered-mpi.js";
import { startServer } from "../support/server.js";

const STEPS = 2000;

let server;
let record;

const address = (path) => `/api/v1/traces/${record.id}/${path}`;
const query = (path) => server.json(address(path));

before(async () => {
  server = await startServer();
  record = await server.upload(scatteredMpiTrace(STEPS));
});
after(() => server.stop());

test("locations are ranked by a category's exclusive time, or a region's inclusive time", async () => {
  const pairs = async (params) =>
    (await query(`ranking?${params}`)).locations.map(({ location, time_ns }) => [
      location,
      time_ns / 1e3,
    ]);
  assert.deepEqual(await pairs("category=MPI"), [
    [1, 30 * STEPS],
    [0, 0],
  ]);
  assert.deepEqual(await pairs(`region=solve&to=${10 * STEP_US}us`), [
    [0, 10 * STEP_US],
    [1, 10 * STEP_US],
  ]);
  assert.deepEqual(await pairs("region=MPI_Call3&from=77us&to=80us&locations=1"), [[1, 1]]);
});

test("30% of MPI in ten small regions is all in the shares, from tiles and from states", async () => {
  const { regions } = await query("regions");
  // The first window has stored tiles; the second has too few states for any.
  for (const params of ["width=50", "width=4&to=1600us"]) {
    const { rows, categories } = await query(`timeline?${params}&locations=1&rest=1`);
    const [row] = rows;
    const leading = (i) =>
      ["", "2", "3"].reduce(
        (sum, n) =>
          sum + (regions[row[`region${n}`][i]].category === "MPI" ? row[`share${n}`][i] : 0),
        0,
      );
    for (let i = 0; i < row.region.length - 1; i++) {
      assert.equal(categories[row.rest.category[i]], "MPI");
      assert.ok(leading(i) < 10);
      assert.ok(
        Math.abs(leading(i) + row.rest.share[i] - 30) <= 3,
        `${params}: ${leading(i)} + ${row.rest.share[i]}`,
      );
    }
  }
});

test("in CSV the rest's categories have their names", async () => {
  const csv = await server.download(
    address("timeline?width=4&to=1600us&locations=1&rest=1&format=csv"),
  );
  const [header, first] = String(csv)
    .split(/\r?\n/)
    .map((line) => line.split(","));
  assert.equal(first.length, header.length);
  assert.equal(first[header.indexOf("rest_category")], "MPI");
  assert.equal(first[header.indexOf("rest_share")], "23");
});

test("a scattered choice is written as a short bitmap, which reads back the same", () => {
  const ids = [...Array(16384).keys()].filter((id) => (id * id) % 7 < 2);
  const text = formatRanges(ids);
  assert.ok(encodeURIComponent(text).length < 2800);
  assert.deepEqual(parseRanges(text, 16384), ids);
  assert.equal(formatRanges([5, 0, 1, 2]), "0-2,5");
});

test("a bitmap chooses locations, and bad rankings and bitmaps are refused", async () => {
  assert.deepEqual(
    (await query("timeline?width=1&locations=bits.C")).rows.map((row) => row.location),
    [1],
  );
  const refused = [
    "ranking",
    "ranking?region=solve&category=MPI",
    "profile?locations=bits.E",
    "profile?locations=bits.!",
    "profile?locations=bits.A",
  ];
  for (const path of refused) {
    assert.equal((await server.fetch(address(path))).status, 400, path);
  }
});
