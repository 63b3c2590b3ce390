// Usage: node tests/compatibility/make.js
//
// Writes the fixtures of the built version into a new folder of releases/.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildFolder, scratchFolder } from "../support/folders.js";
import { findOperation, operations } from "../support/openapi.js";
import { replay } from "./answers.js";
import { makeDataFolder, TOKENS } from "./data-folder.js";
import { openLibrary, releasesFolder } from "./releases.js";
import { listRequests } from "./requests.js";
import { currentSurface, publicTables } from "./surface.js";
import { VIEWS } from "./views.js";

const FIRST_FAILURE = 400;

async function recordAnswers(release) {
  const library = await openLibrary(release);
  const answers = [];
  for await (const { request, answer } of replay(library, listRequests(publicTables()))) {
    const { mayFail, ...asked } = request;
    if (!mayFail || answer.status < FIRST_FAILURE) answers.push({ ...asked, answer });
  }
  await library.server.stop();
  return answers;
}

function assertAllRoutes(answers) {
  const answered = answers
    .filter(({ answer }) => answer.status < FIRST_FAILURE)
    .map(({ method, path }) => findOperation(method, path));
  const missing = operations
    .filter((operation) => operation.path.startsWith("/api/v1/traces"))
    .filter((operation) => !answered.includes(operation))
    .map(({ operationId }) => operationId);
  assert.deepEqual(missing, [], "requests.js must have a request that succeeds for every route");
}

const [, version] = String(execFileSync(join(buildFolder, "tracedeck"), ["--version"])).split(/\s/);
const target = join(releasesFolder, version);
if (existsSync(target)) {
  console.error(`${target} exists, and must stay as it is: raise the version in CMakeLists.txt`);
  process.exit(1);
}

const folder = scratchFolder();
const write = (name, content) => writeFileSync(join(folder, name), content);
const readable = (value) => `${JSON.stringify(value, null, 2)}\n`;
const { data, ids } = await makeDataFolder();
const anonymous = ["--owner=0", "--group=0", "--numeric-owner"];
execFileSync("tar", ["czf", join(folder, "data.tar.gz"), ...anonymous, "-C", data, "."]);
const answers = await recordAnswers({ folder, ids, tokens: TOKENS });
assertAllRoutes(answers);
write("library.json", readable({ ids, tokens: TOKENS }));
write("answers.json.gz", gzipSync(JSON.stringify(answers)));
write("views.json", readable(VIEWS));
write("surface.txt", `${currentSurface().join("\n")}\n`);
cpSync(folder, target, { recursive: true });
console.log(`Wrote ${target}, with ${answers.length} answers and ${VIEWS.length} links.`);
