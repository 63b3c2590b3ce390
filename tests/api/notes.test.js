// What an owner adds to a trace: notes, and labels for regions.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { fileOf, slice } from "../support/chrome.js";
import { startServer, startServerFor } from "../support/server.js";

const MOST_NOTES = 200;
const tenMs = fileOf([slice("solve", 0, 10_000)]);
const server = await startServer();
after(() => server.stop());

const post = (document) => ({ method: "POST", body: JSON.stringify(document) });
const patch = (document) => ({ method: "PATCH", body: JSON.stringify(document) });
const pathOf = ({ id }) => `/api/v1/traces/${id}`;
const newNotes = async () => `${pathOf(await server.upload(tenMs))}/notes`;
const textsAt = async (path, from = server) =>
  (await from.json(path, { token: null })).notes.map(({ text }) => text);

test("anyone with the link reads the notes, by their start and within a window", async () => {
  const notes = await newNotes();
  const late = await server.json(notes, post({ from: "4ms", to: 6_000_000, text: " late\n" }));
  await server.json(notes, post({ from: "1ms", to: "4ms", text: "early" }));
  assert.deepEqual([late.from_ns, late.to_ns, late.text, late.revision], [4e6, 6e6, "late", 1]);
  assert.deepEqual(await textsAt(notes), ["early", "late"]);
  assert.deepEqual(await textsAt(`${notes}?from=4ms`), ["late"]);
  assert.deepEqual(await textsAt(`${notes}?to=4ms`), ["early"]);
});

test("a change keeps the other fields and ends the ETag, and an id is not used again", async () => {
  const notes = await newNotes();
  const first = await server.json(notes, post({ from: 5, to: 9, text: "a" }));
  const headers = { "If-None-Match": (await server.fetch(notes)).headers.get("ETag") };
  assert.equal((await server.fetch(notes, { headers })).status, 304);

  const changed = await server.json(`${notes}/${first.id}`, patch({ to: 20 }));
  assert.deepEqual(changed, { ...first, to_ns: 20, revision: 2, updated: changed.updated });
  assert.deepEqual(await server.json(notes, { headers }), { notes: [changed] });

  assert.equal((await server.fetch(`${notes}/${first.id}`, { method: "DELETE" })).status, 204);
  await server.json(notes, post({ text: "b" }));
  await server.problem(404, `${notes}/${first.id}`, patch({ text: "c" }));
});

test("a note's text stays text in CSV", async () => {
  const notes = await newNotes();
  await server.json(notes, post({ text: '=SUM(1,2) "é"\nmore' }));
  const csv = String(await server.download(`${notes}?format=csv`));
  assert.match(csv, /^id,from_ns,to_ns,text,created,updated,revision\r?\n/);
  assert.ok(csv.includes(`0,0,10000001,"'=SUM(1,2) ""é""\nmore",`), csv);
});

test("a wrong note is refused with the cause, and changes nothing", async () => {
  const notes = await newNotes();
  const kept = await server.json(notes, post({ from: "2ms", text: "é".repeat(2000) }));
  const cases = [
    [{ text: " " }, /1 to 2000 characters/],
    [{ text: "x".repeat(2001) }, /1 to 2000 characters/],
    [{ text: 7 }, /must be JSON/],
    [{ text: "x", colour: "red" }, /colour/],
    [{ text: "x", from: -1 }, /negative/],
    [{ text: "x", from: "soon" }, /from=soon is not a time/],
    [{ text: "x", from: 5, to: 5 }, /before its to/],
    [{ text: "x", to: "11ms" }, /within the trace/],
  ];
  for (const [document, cause] of cases) {
    assert.match((await server.problem(400, notes, post(document))).detail, cause);
    assert.match((await server.problem(400, `${notes}/${kept.id}`, patch(document))).detail, cause);
  }
  assert.match((await server.problem(400, notes, post({ from: 1 }))).detail, /needs a text/);
  assert.deepEqual(await server.json(notes), { notes: [kept] });
});

test("two servers on one folder lose no note, keep the limit, and let one edit win", async (t) => {
  const servers = [server, await startServerFor(t, { data: server.data })];
  const notes = await newNotes();
  /** How many of the requests, sent to both servers at once, got each status. */
  async function race(count, path, options) {
    const tally = {};
    const attempt = async (_, index) => {
      const response = await servers[index % 2].fetch(path, options({ text: `n${index}` }));
      await response.arrayBuffer();
      tally[response.status] = (tally[response.status] ?? 0) + 1;
    };
    await Promise.all(Array.from({ length: count }, attempt));
    return tally;
  }
  assert.deepEqual(await race(MOST_NOTES + 4, notes, post), { 201: MOST_NOTES, 409: 4 });
  assert.equal(new Set(await textsAt(notes)).size, MOST_NOTES);
  assert.deepEqual(await race(8, `${notes}/0?revision=1`, patch), { 200: 1, 409: 7 });
  await server.problem(409, `${notes}/0?revision=1`, { method: "DELETE" });
});

test("notes and labels outlast another ingest, a new link and a restart", async (t) => {
  const first = await startServerFor(t);
  const trace = pathOf(await first.upload(tenMs));
  await first.json(`${trace}/notes`, post({ text: "kept" }));
  await first.json(trace, patch({ region_labels: { solve: "Solver" } }));
  await first.json(`${trace}/reingest?wait=1&clocks=recorded`, { method: "POST" });
  const relinked = pathOf(await first.json(`${trace}/relink`, { method: "POST" }));
  await first.stop();

  const second = await startServerFor(t, { data: first.data });
  assert.deepEqual(await textsAt(`${relinked}/notes`, second), ["kept"]);
  assert.deepEqual((await second.json(relinked)).region_labels, { solve: "Solver" });
  await second.problem(404, `${trace}/notes`);
});

test("labels are merged, removed by null, and refused as a whole", async () => {
  const trace = pathOf(await server.upload(tenMs));
  await server.json(trace, patch({ region_labels: { a: "A", b: "B" } }));
  await server.json(trace, patch({ region_labels: { a: null, c: "C" } }));
  const tooMany = Object.fromEntries(Array.from({ length: 999 }, (_, index) => [index, "x"]));
  await server.problem(409, trace, patch({ region_labels: tooMany }));
  for (const region_labels of [{ b: null, c: "" }, { b: 1 }, ["B"]]) {
    await server.problem(400, trace, patch({ name: "other", region_labels }));
  }
  const { name, region_labels } = await server.json(trace);
  assert.deepEqual([name, region_labels], ["trace.json", { b: "B", c: "C" }]);
});
