// Runs tracedeck's commands, and holds requests open, as the tests of operations need.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { buildFolder } from "./folders.js";

/** Runs a command such as `token list` on a data folder. */
export function attempt(data, ...words) {
  return new Promise((resolve) => {
    execFile(join(buildFolder, "tracedeck"), [...words, "--data", data], (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, stdout, stderr }),
    );
  });
}

/** The output of a command that must succeed. */
export async function command(data, ...words) {
  const { status, stdout, stderr } = await attempt(data, ...words);
  assert.equal(status, 0, stderr);
  return stdout.trimEnd();
}

/**
 * A request that the server has seen the headers of. Its body, chunked unless `length` is given,
 * goes to `sending`. `reply` gives the status and text, or status 0 if the connection is cut.
 */
export async function openRequest(server, method, path, length) {
  const framing = length ? { "Content-Length": length } : { "Transfer-Encoding": "chunked" };
  const headers = { Authorization: `Bearer ${server.token}`, Expect: "100-continue", ...framing };
  const sending = request(server.url + path, { method, headers, agent: false });
  const reply = new Promise((resolve) => {
    sending.on("error", () => resolve({ status: 0 }));
    sending.on("response", (response) =>
      resolve(text(response).then((body) => ({ status: response.statusCode, body }))),
    );
  });
  await Promise.race([once(sending, "continue"), reply]);
  return { sending, reply };
}
