// Writes the OTF2 records of MPI programs, a call at a time.
//
//   mpiProgram(2, [call(0, "MPI_Send", 10, 20, send(1)), call(1, "MPI_Recv", 0, 30, receive(0))])
import { mpiRun, PARADIGM, region, UNDEFINED, WORLD, writeOtf2 } from "./otf2.js";

const BYTES = 8;
const OPERATIONS = { MPI_Barrier: 0, MPI_Bcast: 1, MPI_Allreduce: 11, MPI_Reduce: 12 };
const POINT_TO_POINT = ["Send", "Recv", "Sendrecv", "Isend", "Irecv", "Wait", "Waitall"];
const REGIONS = [
  "main",
  "work",
  "solve",
  ...POINT_TO_POINT.map((name) => `MPI_${name}`),
  ...Object.keys(OPERATIONS),
  "MPI_Init",
  "Working",
  "fwrite",
];

const atStart =
  (name, ...fields) =>
  (rank, from) => [name, rank, from, ...fields];
const atEnd =
  (name, ...fields) =>
  (rank, _from, to) => [name, rank, to, ...fields];

// What happens in a call.
export const send = (peer) => atStart("MpiSend", peer, WORLD, 0, BYTES);
export const receive = (peer) => atEnd("MpiRecv", peer, WORLD, 0, BYTES);
export const startSend = (peer, request) => atStart("MpiIsend", peer, WORLD, 0, BYTES, request);
export const endSend = (request) => atEnd("MpiIsendComplete", request);
export const startReceive = (request) => atStart("MpiIrecvRequest", request);
export const endReceive = (peer, request) => atEnd("MpiIrecv", peer, WORLD, 0, BYTES, request);

/** A state around calls. */
export function around(rank, name, from, to, ...calls) {
  const id = REGIONS.indexOf(name);
  return [["Enter", rank, from, id], ...calls.flat(), ["Leave", rank, to, id]];
}

export function call(rank, name, from, to, ...events) {
  const records = events.map((event) => event(rank, from, to));
  return around(rank, name, from, to, records);
}

/** Its records lie just within the call, as a tracer's do. */
export function collective(rank, name, from, to, root = UNDEFINED) {
  return around(rank, name, from, to, [
    ["MpiCollectiveBegin", rank, from + 1],
    ["MpiCollectiveEnd", rank, to - 1, OPERATIONS[name], WORLD, root, BYTES, BYTES],
  ]);
}

function paradigmOf(name) {
  if (name === "fwrite") return PARADIGM.user;
  return name.startsWith("MPI_") ? PARADIGM.mpi : PARADIGM.compiler;
}

/** Returns the trace's folder. Each rank's calls must be in order of time. */
export function mpiProgram(ranks, calls) {
  const regions = REGIONS.map((name, id) => region(id, name, { paradigm: paradigmOf(name) }));
  return writeOtf2([...mpiRun(ranks), ...regions, ...calls.flat()]);
}

/** Returns a function that gives whole numbers below its argument. */
export function randomNumbers(seed) {
  let state = seed;
  return (limit) => {
    state = (state * 48271) % (2 ** 31 - 1);
    return state % limit;
  };
}

/** Blocking calls between random ranks. With `skew`, each rank's clock is that much further off. */
export function randomProgram({ ranks, rounds, seed, skew = 0 }) {
  const below = randomNumbers(seed);
  const everyone = [...Array(ranks).keys()];
  const now = everyone.map(() => 0);
  const calls = everyone.map(() => []);
  const add = (rank, write, name, end, ...rest) => {
    calls[rank].push(write(rank, name, now[rank] + rank * skew, end + rank * skew, ...rest));
    now[rank] = end + below(3);
  };
  const work = (rank) => add(rank, call, below(2) ? "work" : "solve", now[rank] + below(200));
  const after = (members) => Math.max(...members.map((rank) => now[rank])) + 4;

  for (let round = 0; round < rounds; round++) {
    const first = below(ranks);
    const second = (first + 1 + below(ranks - 1)) % ranks;
    const name = Object.keys(OPERATIONS)[below(8)];
    const members = name ? everyone : [first, second];
    members.forEach(work);
    const end = after(members);
    if (name) {
      for (const rank of members) add(rank, collective, name, end + below(9), first);
    } else {
      add(first, call, "MPI_Send", below(2) ? end : after([first]), send(second));
      add(second, call, "MPI_Recv", end + below(9), receive(first));
    }
  }
  const inMain = (rank) =>
    around(rank, "main", rank * skew, now[rank] + rank * skew + 1, calls[rank].flat());
  return mpiProgram(ranks, everyone.map(inMain));
}

/** Steps of 10 µs of work, plus `extra(rank, step)` ns, and an allreduce that takes 100 ns. */
export function steppedProgram({ ranks, steps, extra }) {
  const calls = [];
  for (let step = 0, now = 0; step < steps; step++) {
    const arrivals = Array.from({ length: ranks }, (_, rank) => now + 10000 + extra(rank, step));
    const end = Math.max(...arrivals) + 100;
    arrivals.forEach((arrival, rank) => {
      calls.push(call(rank, "work", now, arrival), collective(rank, "MPI_Allreduce", arrival, end));
    });
    now = end;
  }
  return mpiProgram(ranks, calls);
}
