// Two small runs of one program: in the second, solve is slower and save replaces load.
import { fileOf, slice } from "./chrome.js";

const BEFORE = [slice("main", 0, 10_000), slice("load", 0, 2000), slice("solve", 2000, 4000)];
const AFTER = [
  slice("main", 0, 20_000),
  slice("solve", 0, 7000),
  slice("solve", 7000, 7000),
  slice("save", 14_000, 3000),
];

/** Their records. */
export async function uploadTwoRuns(server) {
  return [
    await server.upload(fileOf(BEFORE), { name: "before" }),
    await server.upload(fileOf(AFTER), { name: "after" }),
  ];
}
