// The fuzzer's seeds are the inputs of the API tests, cut short and bundled as bundle.h describes.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { constants, inflateSync } from "node:zlib";
import { scratchFolder } from "../support/folders.js";

const MAX_SEED_BYTES = 4096;
const MAX_FILES = 12;
const MAX_ARCHIVE_BYTES = 100_000;

function filesBelow(path) {
  if (!existsSync(path)) return [];
  if (statSync(path).isFile()) return [path];
  return readdirSync(path).flatMap((name) => filesBelow(join(path, name)));
}

function unpacked(input) {
  if (!input.endsWith(".tar.gz") || statSync(input).size > MAX_ARCHIVE_BYTES) return input;
  const folder = scratchFolder();
  execFileSync("tar", ["xzf", input, "-C", folder]);
  return folder;
}

/** Mutations of compressed bytes seldom get past zlib. */
function plainContent(path) {
  const bytes = readFileSync(path);
  try {
    return inflateSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return bytes;
  }
}

export function saveSeed(input, folder) {
  const files = filesBelow(unpacked(input));
  if (files.length > MAX_FILES) return;
  const parts = files.flatMap((path) => [
    Buffer.from(`\n==> ${basename(path)} <==\n`),
    plainContent(path).subarray(0, MAX_SEED_BYTES / files.length),
  ]);
  const seed = Buffer.concat(parts);
  writeFileSync(join(folder, createHash("sha1").update(seed).digest("hex")), seed);
}
