// The fixtures of each release, which make.js wrote and nothing may change.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { rootFolder, scratchFolder } from "../support/folders.js";
import { startServer } from "../support/server.js";

export const releasesFolder = join(rootFolder, "tests/compatibility/releases");

export function listReleases() {
  return readdirSync(releasesFolder).map((version) => {
    const folder = join(releasesFolder, version);
    const read = (name) => readFileSync(join(folder, name));
    return {
      version,
      folder,
      ...JSON.parse(read("library.json")),
      views: JSON.parse(read("views.json")),
      answers: JSON.parse(gunzipSync(read("answers.json.gz"))),
      surface: String(read("surface.txt")).trimEnd().split("\n"),
    };
  });
}

/** A copy of the release's data folder. */
export function unpackData({ folder }) {
  const data = scratchFolder();
  execFileSync("tar", ["xzf", join(folder, "data.tar.gz"), "--no-same-owner", "-C", data]);
  return data;
}

/** Today's server on such a copy, once it has ingested what the release left queued. */
export async function openLibrary(release) {
  const args = ["--public-url", "https://tracedeck.example"]; // the same links on any port
  const server = await startServer({ data: unpackData(release), args });
  await server.waitFor(release.ids.queued);
  return { server, ids: release.ids, tokens: release.tokens };
}
