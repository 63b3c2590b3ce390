// A trace file that is damaged behind the server's back.
import assert from "node:assert/strict";
import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { checkInvariants } from "./invariants.js";
import { Rig, tally } from "./rig.js";
import { STATES_SQL, TRACES } from "./sample.js";

const PAGE_BYTES = 8192;
const MAGIC_BYTES = 16;
const CLIENTS = 3;

export function alter(path, change) {
  const bytes = readFileSync(path);
  change(bytes);
  writeFileSync(path, bytes);
}

function zeroPages(bytes, random) {
  const start = random.between(0, bytes.length / PAGE_BYTES - 1) * PAGE_BYTES;
  bytes.fill(0, start, Math.min(start + random.between(1, 8) * PAGE_BYTES, bytes.length));
}

function flipBit(bytes, random) {
  bytes[random.between(PAGE_BYTES, bytes.length - 1)] ^= 1 << random.between(0, 7);
}

export const DAMAGES = {
  "cut off": (path, random) => truncateSync(path, random.between(0, statSync(path).size - 1)),
  "zeroed pages": (path, random) => alter(path, (bytes) => zeroPages(bytes, random)),
  "a bad header": (path) => alter(path, (bytes) => bytes.fill("?", 0, MAGIC_BYTES)),
  "one flipped bit": (path, random) => alter(path, (bytes) => flipBit(bytes, random)),
  deleted: (path) => rmSync(path),
};

const USES = [
  ["timeline"],
  ["profile"],
  ["database"],
  ["sql", { method: "POST", body: JSON.stringify({ sql: STATES_SQL }) }],
];

/** A client that comes late may find the new file already, but the first can't. */
async function meetDamage(server, id, [route, options]) {
  const ask = async () => {
    const response = await server.fetch(`${TRACES}/${id}/${route}`, { ...options, token: null });
    const text = await response.text();
    assert.ok(response.ok || /being rebuilt/.test(text), `${route} gave ${text}`);
    return response.headers.has("Retry-After");
  };
  const areToldToRetry = await Promise.all(Array.from({ length: CLIENTS }, ask));
  assert.ok(areToldToRetry.includes(true), `${route} was answered from a damaged file`);
}

export async function runDamage({ sample, random, count }) {
  const rig = await Rig.start(sample);
  const kinds = Object.keys(DAMAGES);
  const figures = {};
  for (let round = 0; round < count; round++) {
    const kind = kinds[round % kinds.length];
    const label = await rig.addTrace();
    await rig.ledger.demand(rig.server, "note", label);
    DAMAGES[kind](rig.pathsOf(label).database, random);
    await meetDamage(rig.server, rig.ledger.states.get(label).id, random.pick(USES));
    await checkInvariants(rig);
    assert.equal(rig.pathsOf(label).generation, 2, "the file was not rebuilt exactly once");
    await rig.ledger.demand(rig.server, "delete", label);
    tally(figures, kind);
  }
  await rig.server.stop();
  return figures;
}
