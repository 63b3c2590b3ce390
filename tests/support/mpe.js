// Writes MPE's two formats, CLOG2 and SLOG-2. Times are in milliseconds.
//
//   clog2([...start(0), defineState(600, "solve"), event(1, 600), event(2, 601)])
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./folders.js";

const FILLER = 0xa5; // real files have no zeros in their padding either
export const PREAMBLE_BYTES = 1024;

function number(size, method) {
  return (value) => {
    const bytes = Buffer.alloc(size);
    bytes[method](value);
    return bytes;
  };
}

export const i16 = number(2, "writeInt16BE");
export const i32 = number(4, "writeInt32BE");
export const f32 = number(4, "writeFloatBE");
export const f64 = number(8, "writeDoubleBE");
export const i64 = (value) => number(8, "writeBigInt64BE")(BigInt(value));
export const concat = (...parts) => Buffer.concat(parts.flat(Number.POSITIVE_INFINITY));
export const counted = (text) => concat(i16(text.length), Buffer.from(text, "latin1"));

function padded(bytes, size) {
  return concat(bytes, Buffer.alloc(size - bytes.length, FILLER));
}

const field = (text, size) => padded(Buffer.from(`${text}\0`, "latin1"), size);

/** The path of a new file. */
export function saved(bytes, name = "log", folder = scratchFolder()) {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

/** In `body`, numbers become integers in the file's byte order, and so does `{seconds}` a double. */
export function record(type, ms, body, { comm = 0, rank = 0, thread = 0 } = {}) {
  return [{ seconds: ms / 1000 }, comm, rank, thread, type, ...body];
}

export function encodeRecord(fields, isBigEndian = true) {
  const inOrder = (bytes) => (isBigEndian ? bytes : bytes.reverse());
  const encode = (value) => inOrder(typeof value === "number" ? i32(value) : f64(value.seconds));
  return concat(fields.map((value) => (Buffer.isBuffer(value) ? value : encode(value))));
}

function texts(name, { colour = "", format = "" }) {
  return [field(colour, 24), field(name, 32), field(format, 40)];
}

export const defineState = (id, name, style = {}) =>
  record(2, 0, [0, id, id + 1, -1, ...texts(name, style)]);
export const defineEvent = (id, name, style = {}) => record(3, 0, [id, -1, ...texts(name, style)]);
export const event = (ms, id, where) => record(5, ms, [id, -1], where);
export const cargo = (ms, id, values, where) =>
  record(6, ms, [id, -1, padded(concat(values), 32)], where);
export const timeShift = (ms, where) => record(11, 0, [{ seconds: ms / 1000 }], where);
export const END_OF_LOG = record(0, 1e11, []);
export const END_OF_BLOCK = record(1, 1, []);

function messageEnd(direction) {
  return (ms, peer, { tag = 0, bytes = 8, comm = 0, peerComm = comm, ...where } = {}) =>
    record(7, ms, [direction, peerComm, peer, tag, bytes, -1], { comm, ...where });
}

export const send = messageEnd(-101);
export const receive = messageEnd(-102);

export const KIND = { world: 0, self: 1, intra: 100, local: 101, remote: 102, inter: 1000 };

export function member(worldRank, { kind = KIND.intra, id, rank, guid = id, host = "node0" }) {
  const body = [kind, id, rank, worldRank, guid, { seconds: 1 }, field(host, 20)];
  return record(9, 0, body, { rank: worldRank });
}

/** What each rank logs first. */
export function start(rank, { run = 7, self = 1000 + rank } = {}) {
  return [
    member(rank, { kind: KIND.world, id: 0, rank, guid: run }),
    member(rank, { kind: KIND.self, id: self, rank: 0, guid: 1000 + rank, host: `node${rank}` }),
  ];
}

export function preamble({ version = "02.44", isSpill, blockSize, ranks = 2, soloEvents = 0 }) {
  const flag = isSpill ? "FALSE" : "TRUE ";
  const values = {
    is_big_endian: flag,
    is_finalzed: flag,
    block_size: blockSize,
    max_comm_world_size: ranks,
    known_eventID_start: 0,
    user_eventID_start: 600,
    known_solo_eventID_start: -10,
    user_solo_eventID_start: 5000,
    known_stateID_count: 300,
    user_stateID_count: 10,
    known_solo_eventID_count: 2,
    user_solo_eventID_count: soloEvents,
  };
  const pairs = Object.entries(values).map(([key, value]) => `${key}=\0${value}\0`);
  return Buffer.from(`CLOG-${version}\0${pairs.join("")}`.padEnd(PREAMBLE_BYTES, "\0"));
}

/** A merged log or, with `isSpill`, what a rank leaves when it dies. */
export function clog2(records, { blockSize = 1024, isSpill = false, ...options } = {}) {
  const endOfBlock = encodeRecord(END_OF_BLOCK, !isSpill);
  const blocks = [Buffer.alloc(0)];
  for (const fields of isSpill ? records : [...records, END_OF_LOG]) {
    const bytes = encodeRecord(fields, !isSpill);
    const fits = blocks.at(-1).length + bytes.length + endOfBlock.length <= blockSize;
    blocks.push(fits ? concat(blocks.pop(), bytes) : bytes);
  }
  const filled = blocks.map((block) => padded(concat(block, endOfBlock), blockSize));
  return concat(preamble({ blockSize, isSpill, ...options }), filled);
}

const SLOG2_HEADER_BYTES = 108;
const NODE_ENTRY_BYTES = 34;
const NO_BLOCK = Buffer.alloc(12);
export const SHAPE = { event: 0, state: 1, arrow: 2 };

const list = (items) => concat(i32(items.length), items);

/** Each vertex is [ms, line]. */
export function primitive(category, vertices, values = []) {
  const points = vertices.map(([ms, line]) => [f64(ms / 1000), i32(line)]);
  return concat(i32(category), i16(concat(values).length), values, i16(points.length), points);
}

export const drawable = (...args) => concat(Buffer.of(0), primitive(...args));
export const composite = (members) =>
  concat(Buffer.of(1), i32(99), counted("xy"), i16(members.length), members);

function encodeCategory(category, hasTotals) {
  const { index, name, shape = SHAPE.state, argb = 0xff808080, labels = [], types = "" } = category;
  const style = [i32(shape), i32(argb | 0), Buffer.of(1, 1)];
  const format = [i16(labels.length), labels.map(counted), counted(types)];
  const methods = [i16(1), i32(1)];
  return concat(i32(index), counted(name), style, format, methods, Buffer.alloc(16 * hasTotals));
}

function encodeMap({ columns, rows }) {
  const cells = rows.map((row) => row.map(i32));
  return concat(counted("A View"), list(columns.map(counted)), list(cells), i16(0));
}

/** Each node is `{states, others}`, two lists of drawables. */
export function slog2({ nodes, categories, maps = [], version = "2.0.6" }) {
  const parts = [];
  let offset = SLOG2_HEADER_BYTES;
  const append = (bytes) => {
    parts.push(bytes);
    offset += bytes.length;
    return concat(i64(offset - bytes.length), i32(bytes.length));
  };
  const entries = nodes.map(({ states = [], others = [] }) => {
    const lists = concat(list(others), list(states), list([]));
    const entry = concat(Buffer.alloc(22), i64(offset), i32(NODE_ENTRY_BYTES + lists.length));
    append(concat(entry, lists));
    return entry;
  });
  const blocks = [
    append(list(categories.map((one) => encodeCategory(one, version === "2.0.6")))),
    NO_BLOCK,
    append(list(maps.map(encodeMap))),
    entries.at(-1).subarray(-NO_BLOCK.length),
    append(list(entries.reverse())),
    NO_BLOCK,
    NO_BLOCK,
  ];
  return concat(counted(`SLOG ${version}`), i16(2), i32(65536), i16(0), i32(0), blocks, parts);
}

/** A trace's states as [process, region, depth, start, duration], in milliseconds. */
export function statesOf(trace) {
  return trace.rows(`SELECT process, region, depth, start_ns / 1e6, duration_ns / 1e6
                     FROM named_states ORDER BY id`);
}

export function attributesIn(trace, table) {
  return trace.column(`SELECT attributes FROM ${table}`).map((text) => JSON.parse(text));
}
