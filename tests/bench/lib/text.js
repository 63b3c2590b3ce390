// Writes large text files.

import { closeSync, openSync, writeSync } from "node:fs";

const PIECE_LENGTH = 1 << 20;

/** Writes `start`, then `textAt(index)` for `count` indexes, then `end`. Returns the path. */
export function writeText(path, { start, count, textAt, end = "" }) {
  const file = openSync(path, "w");
  let piece = start;
  for (let index = 0; index < count; index++) {
    piece += textAt(index);
    if (piece.length > PIECE_LENGTH) {
      writeSync(file, piece);
      piece = "";
    }
  }
  writeSync(file, piece + end);
  closeSync(file);
  return path;
}
