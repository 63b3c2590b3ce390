// Activities over HTTP. The unit tests compare lists and marks with plain SQL.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { mpiRun, region, UNDEFINED, visit, writeOtf2 } from "../support/otf2.js";
import { startServer } from "../support/server.js";
import { pack } from "../support/traces.js";

const server = await startServer();
after(() => server.stop());

const [FILE, HANDLE, WRITE] = [0, 0, 1];
const begin = (location, time, handle, bytes, id) => [
  "IoOperationBegin",
  location,
  time,
  handle,
  WRITE,
  0,
  bytes,
  id,
];
const complete = (location, time, handle, bytes, id) => [
  "IoOperationComplete",
  location,
  time,
  handle,
  bytes,
  id,
];

/** Uploads a run of two ranks with these records, and gives a way to query it. */
async function open(...records) {
  const run = [
    ...mpiRun(2),
    region(0, "main"),
    ["IoRegularFile", FILE, "out"],
    ["IoHandle", HANDLE, "MPI-IO", FILE, UNDEFINED],
    ...records,
    ...visit(0, 0, 90, 100),
    ...visit(1, 0, 90, 100),
  ];
  const { id } = await server.upload(pack(writeOtf2(run)));
  return (query) => server.json(`/api/v1/traces/${id}/${query}`);
}

test("an activity says whether its end is missing", async () => {
  const ask = await open(
    begin(0, 0, HANDLE, 8, 1),
    complete(0, 5, HANDLE, 8, 1),
    begin(0, 6, HANDLE, 8, 2),
  );
  const { activities } = await ask("activities");
  assert.deepEqual(
    activities.map(({ unfinished }) => unfinished),
    [false, true],
  );
  assert.equal((await ask("activities/1")).unfinished, true);
});

async function bytesMoved(ask) {
  const { statistics } = await ask("statistics?expr=io_bandwidth()&across=sum");
  return Math.round(statistics[0].integral);
}

test("bytes that pass through two layers of I/O count once", async () => {
  const POSIX = 1;
  const ask = await open(
    ["IoHandle", POSIX, "POSIX", FILE, HANDLE],
    begin(0, 0, HANDLE, 1000, 1),
    begin(0, 2, POSIX, 1000, 1),
    complete(0, 8, POSIX, 1000, 1),
    complete(0, 10, HANDLE, 1000, 1),
  );
  assert.equal(await bytesMoved(ask), 1000);
  const { activities } = await ask("activities");
  assert.deepEqual(
    activities.map(({ attributes }) => attributes?.layer),
    ["lower", undefined],
  );
});

test("an operation that another location completes counts once", async () => {
  const ask = await open(begin(0, 0, HANDLE, 1000, 1), complete(1, 10, HANDLE, 1000, 1));
  assert.equal(await bytesMoved(ask), 1000);
});
