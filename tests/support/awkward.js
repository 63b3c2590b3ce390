// A trace that has awkward text wherever a trace can have a name.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GAUGE } from "./counters.js";
import {
  BASE,
  COLLECTIVE,
  GROUP,
  LOCATION_GROUP,
  location,
  mpiGroup,
  NANOSECOND_CLOCK,
  PARADIGM,
  region,
  TYPE,
  UNDEFINED,
  WORLD,
  writeOtf2,
} from "./otf2.js";

/** Stands for two bytes that are not UTF-8. */
const INVALID = "~~";
const STEP_NS = 1000;

export const MARKUP = `<img src=x class=injected>"'><b class=injected>`;
export const FORMULA = "=cmd()";
export const NAMES = [
  MARKUP,
  `${FORMULA};${FORMULA}\r\n${FORMULA}`,
  "line\r\nInjected: 1",
  "\x1b[2J\x1b]0;title\x07\x9b",
  "\u202eright to left",
  `bytes ${INVALID}`,
  "__proto__",
  "constructor",
  "'; echo injected; $(echo injected) `echo injected` {a,b}[1-2]",
  "%s%n $& ../..\\",
  "long".repeat(2500),
];

const RANKS = [...NAMES.keys()];
const [SEND, RECEIVE, BARRIER] = [100, 101, 102];

function definitionsFor(name, id) {
  return [
    ["SystemTreeNode", id, name, name, UNDEFINED],
    ["LocationGroup", id, name, LOCATION_GROUP.process, id, UNDEFINED],
    location(id, id, name),
    region(id, name, { file: name, line: 1 }),
    ["MetricMember", id, name, GAUGE, TYPE.uint64, BASE.decimal, 0, name],
    ["MetricClass", id, id],
    ["IoHandle", id, name, UNDEFINED, UNDEFINED],
    ["Attribute", id, name, TYPE.string],
  ];
}

/** Each rank works longer than the one before, in the region of its name, and so keeps it waiting. */
function eventsOf(rank) {
  const worked = (rank + 10) * STEP_NS;
  const [next, previous] = [1, RANKS.length - 1].map((step) => (rank + step) % RANKS.length);
  const call = (id, from, to, ...inside) => [
    ["Enter", rank, from, id],
    ...inside,
    ["Leave", rank, to, id],
  ];
  const [received, met] = [22 * STEP_NS, 24 * STEP_NS];
  return [
    ["Metric", rank, 0, rank, TYPE.uint64, 1],
    ...NAMES.map((name, id) => ["With", id, TYPE.string, name]),
    ...call(
      rank,
      0,
      worked,
      ["IoOperationBegin", rank, 1, rank, 0, 0, 8, 0],
      ["IoOperationComplete", rank, 5 * STEP_NS, rank, 8, 0],
    ),
    ...call(SEND, worked, worked + 2, ["MpiSend", rank, worked + 1, previous, WORLD, 0, 8]),
    ...call(RECEIVE, worked + 2, received, ["MpiRecv", rank, received, next, WORLD, 0, 8]),
    ...call(
      BARRIER,
      received + rank,
      met,
      ["MpiCollectiveBegin", rank, received + rank],
      ["MpiCollectiveEnd", rank, met, COLLECTIVE.barrier, WORLD, UNDEFINED, 0, 0],
    ),
    ["Metric", rank, met, rank, TYPE.uint64, 2],
  ];
}

/** Returns the folder. Rank N has NAMES[N] for its host, process, region, counter and file. */
export function writeAwkwardTrace() {
  const mpi = { paradigm: PARADIGM.mpi };
  const records = [
    NANOSECOND_CLOCK,
    ...NAMES.flatMap(definitionsFor),
    mpiGroup(0, GROUP.commLocations, RANKS),
    mpiGroup(1, GROUP.commGroup, RANKS),
    ["Comm", WORLD, MARKUP, 1],
    region(SEND, "MPI_Send", mpi),
    region(RECEIVE, "MPI_Recv", mpi),
    region(BARRIER, "MPI_Barrier", mpi),
    ...RANKS.flatMap(eventsOf),
  ];
  const folder = writeOtf2(records, MARKUP);
  const path = join(folder, "traces.def");
  writeFileSync(path, readFileSync(path, "latin1").replace(INVALID, "\xff\xfe"), "latin1");
  return folder;
}
