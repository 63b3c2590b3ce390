// What must be true of a library after any fault.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { scratchFolder } from "../support/folders.js";
import { hasEnded } from "../support/held_ingest.js";
import { TraceFile } from "../support/ingest.js";
import { until } from "../support/server.js";
import { labelOf } from "./ledger.js";
import { childrenOf } from "./processes.js";
import { readFigures, STATES_SQL, TRACES } from "./sample.js";

const downloadPath = join(scratchFolder(), "download.db");

/** Also waits for the worker to tidy up, which is the last thing before it leaves the queue. */
export function untilQueueIsEmpty({ folder }) {
  return until("the queue is empty", () => readdirSync(join(folder, "queue")).length === 0);
}

async function readState(server, { id, name, status }) {
  const { notes } = status === "ready" ? await server.json(`${TRACES}/${id}/notes`) : {};
  return { id, name, notes: notes?.map(({ text }) => text) };
}

/** The notes of a failed trace can't be read, so they count as kept. */
function fits(found, state) {
  if (!found || !state) return !found && !state;
  const notes = found.notes ?? state.notes;
  return isDeepStrictEqual({ ...found, notes }, { ...state, id: state.id ?? found.id });
}

async function checkPromises({ server, ledger }, records) {
  const found = new Map();
  for (const record of records) found.set(labelOf(record.name), await readState(server, record));
  assert.equal(found.size, records.length, "a trace is listed twice");
  for (const label of new Set([...found.keys(), ...ledger.states.keys()])) {
    const [state, promised] = [found.get(label), ledger.states.get(label)];
    if (fits(state, promised)) continue;
    const doubt = ledger.doubts.get(label);
    assert.ok(
      ledger.doubts.has(label) && fits(state, doubt),
      `a promise is broken: ${JSON.stringify(promised)} became ${JSON.stringify(state)}`,
    );
    ledger.settle(label, doubt && { ...doubt, id: state.id });
  }
  ledger.doubts.clear();
  for (const id of ledger.endedIds.splice(0)) await server.problem(404, `${TRACES}/${id}`);
}

async function checkDownload(server, id, figures) {
  writeFileSync(downloadPath, await server.download(`${TRACES}/${id}/database`));
  const file = new TraceFile(downloadPath);
  assert.deepEqual(file.column("PRAGMA quick_check"), ["ok"], "a download is damaged");
  assert.deepEqual(file.rows(STATES_SQL), [figures.states], "a download has wrong figures");
}

async function checkContent({ server, ledger }, { id, name, status, error }) {
  const { bytes, figures } = ledger.sample;
  const original = await server.download(`${TRACES}/${id}/original`);
  assert.ok(original.equals(bytes), `the original of ${name} has changed`);
  if (status === "ready") {
    assert.deepEqual(await readFigures(server, id), figures, `${name} has wrong figures`);
    await checkDownload(server, id, figures);
    return;
  }
  const excuse = ledger.excuses.get(labelOf(name));
  assert.ok(status === "failed" && excuse?.test(error), `${name} is ${status}: ${error}`);
  await server.problem(409, `${TRACES}/${id}/database`);
}

function checkFiles({ folder }, records) {
  const ids = records.map(({ id }) => id).sort();
  assert.deepEqual(readdirSync(join(folder, "links")).sort(), ids, "a dead link remains");
  const keys = readdirSync(join(folder, "traces"));
  assert.equal(keys.length, records.length, "a scratch folder remains");
  for (const key of keys) {
    const trace = join(folder, "traces", key);
    const { generation } = JSON.parse(readFileSync(join(trace, "record.json"), "utf8"));
    const made = generation > 0 ? [`${generation}`, `${generation}/trace.db`] : [];
    const names = readdirSync(trace, { recursive: true }).sort();
    assert.deepEqual(names, [...made, "original", "record.json"], "a scratch file remains");
  }
}

/** Waits for the library to come to rest, and fails if anything was lost or left behind. */
export async function checkInvariants(rig) {
  await untilQueueIsEmpty(rig);
  const records = await rig.server.list();
  await checkPromises(rig, records);
  await Promise.all(records.map((record) => checkContent(rig, record)));
  checkFiles(rig, records);
  const children = [...rig.formerChildren.splice(0), ...childrenOf(rig.server.child.pid)];
  await until("no child process remains", () => children.every(hasEnded));
}
