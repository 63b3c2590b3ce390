// What of a reply is recorded, and whether a later reply contains that.
import { createHash } from "node:crypto";

/** Wording may improve, and files may change in size. Such a field must only keep its type. */
const FREE_FIELDS = new Set([
  ...["advice", "caveats", "description", "detail", "error", "message", "note", "sentence"],
  ...["title", "unavailable", "used_bytes", "version"],
]);
/** Likewise, in what was made or changed since the folder was stored. */
const NEW_FIELDS = new Set(["created", "id", "updated", "url"]);
const RELATIVE_TOLERANCE = 1e-9;

export function withIds(text, ids) {
  return text.replace(/\{(\w+)\}/g, (_, role) => ids[role]);
}

async function contentOf(response) {
  const type = response.headers.get("Content-Type")?.split(";")[0];
  const bytes = Buffer.from(await response.arrayBuffer());
  if (type?.endsWith("json")) return JSON.parse(bytes);
  if (type === "text/csv") {
    const [header] = String(bytes).split(/\r?\n/);
    return { column_positions: Object.fromEntries(header.split(",").map((name, i) => [name, i])) };
  }
  if (type === "application/octet-stream") {
    return { sha256: createHash("sha256").update(bytes).digest("hex") };
  }
  return { type }; // a trace file's bytes may be migrated; SQL reads its tables
}

/** Sends one of requests.js to a release's server. */
async function ask({ server, ids, tokens }, { method, path, owner, body }) {
  const token = tokens[owner] ?? null;
  const response = await server.fetch(withIds(path, ids), { method, token, body });
  return { status: response.status, reply: await contentOf(response) };
}

function isSameValue(recorded, actual, isFree) {
  if (isFree && recorded !== null) return typeof actual === typeof recorded;
  if (typeof recorded === "number" && typeof actual === "number" && !Number.isInteger(recorded)) {
    return Math.abs(actual - recorded) <= RELATIVE_TOLERANCE * Math.abs(recorded);
  }
  return recorded === actual;
}

/**
 * Where `actual` lacks what was recorded, as {place, recorded, actual}. New fields are fine.
 * `isChanged` says that the reply tells of a change, and so has new ids and dates.
 */
export function differences(recorded, actual, isChanged = false, steps = []) {
  const place = steps.join(".");
  if (recorded === null || typeof recorded !== "object") {
    const field = steps.findLast((step) => step !== "[]");
    const isFree =
      FREE_FIELDS.has(field) ||
      (isChanged && NEW_FIELDS.has(field) && typeof recorded === "string");
    return isSameValue(recorded, actual, isFree) ? [] : [{ place, recorded, actual }];
  }
  const isList = Array.isArray(recorded);
  if (isList && (!Array.isArray(actual) || actual.length !== recorded.length)) {
    return [{ place: `${place}.length`, recorded: recorded.length, actual: actual?.length }];
  }
  if (actual === null || typeof actual !== "object") return [{ place, recorded, actual }];
  return Object.entries(recorded).flatMap(([key, value]) =>
    differences(value, actual[key], isChanged, [...steps, isList ? "[]" : key]),
  );
}

/** Sends the requests in turn, and gives each with its answer and whether a change came before. */
export async function* replay(library, requests) {
  let isChanged = false;
  for (const request of requests) {
    isChanged ||= request.method !== "GET" && !request.path.endsWith("/sql");
    yield { request, answer: await ask(library, request), isChanged };
  }
}
