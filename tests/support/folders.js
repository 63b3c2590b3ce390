// Where the tests find the binaries and the corpus, and where they put their own files.
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const rootFolder = fileURLToPath(new URL("../..", import.meta.url));
export const buildFolder = resolve(rootFolder, process.env.TRACEDECK_BUILD ?? "build");

const corpusFolder = resolve(rootFolder, "../shared/traces");

export function corpusPath(name) {
  return join(corpusFolder, name);
}

/** The options of a test that needs the corpus. */
export const needsCorpus = { skip: !existsSync(corpusFolder) && "the corpus is absent" };

let scratchRoot;

/** A new, empty folder that is removed when the tests end. */
export function scratchFolder() {
  if (!scratchRoot) {
    scratchRoot = mkdtempSync(join(tmpdir(), "tracedeck-test-"));
    process.once("exit", () => rmSync(scratchRoot, { recursive: true, force: true }));
  }
  return mkdtempSync(join(scratchRoot, "folder-"));
}
