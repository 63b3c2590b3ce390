// Starts the real server, on a free port and with a data folder of its own, and talks to it.
//
//   const server = await startServer();
//   const record = await server.upload(corpusPath("otf2/scorep-pingpong.tar.gz"));
//   const { regions } = await server.json(`/api/v1/traces/${record.id}/profile`);
//   await server.stop();
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { buildFolder, scratchFolder } from "./folders.js";
import { assertDescribed } from "./openapi.js";

const PATIENCE_MS = 60_000;
const POLL_MS = 20;

const children = [];
process.once("exit", () => {
  for (const child of children) child.kill("SIGKILL");
});

/** Asks `probe` again and again, and returns its first truthy answer. */
export async function until(what, probe) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const answer = await probe();
    if (answer) return answer;
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    await sleep(POLL_MS);
  }
}

class Server {
  /** http://HOST:PORT, with no final slash. */
  url = "";
  token = "";
  /** The address that opens the library, signed in. */
  link = "";
  /** All that it has written to standard output, and to standard error. */
  output = "";
  log = "";

  constructor(child, data) {
    this.child = child;
    this.data = data;
    this.ended = once(child, "close");
    child.stdout.setEncoding("utf8").on("data", (text) => {
      this.output += text;
    });
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.log += text;
    });
  }

  /** Like `fetch`, with the server's token. `token: null` sends none. JSON must fit openapi.json. */
  async fetch(path, { token = this.token, headers, ...options } = {}) {
    const authorization = token === null ? {} : { Authorization: `Bearer ${token}` };
    const request = { ...options, headers: { ...authorization, ...headers } };
    const response = await fetch(this.url + path, request);
    await assertDescribed(options.method ?? "GET", path, response);
    return response;
  }

  /** The document that a request gives, which must succeed. */
  async json(path, options) {
    const response = await this.fetch(path, options);
    const text = await response.text();
    assert.ok(response.ok, `${path} gave ${response.status}: ${text}`);
    return JSON.parse(text);
  }

  /** The problem document that a request gives, which must fail with this status. */
  async problem(status, path, options) {
    const response = await this.fetch(path, options);
    const text = await response.text();
    assert.equal(response.status, status, `${path} gave ${text}`);
    assert.equal(response.headers.get("Content-Type"), "application/problem+json");
    const problem = JSON.parse(text);
    assert.equal(problem.status, status);
    return problem;
  }

  /** The bytes that a request gives, which must succeed. */
  async download(path, options) {
    const response = await this.fetch(path, options);
    assert.equal(response.status, 200);
    return Buffer.from(await response.arrayBuffer());
  }

  /** The records of the token's traces. */
  async list(options) {
    return (await this.json("/api/v1/traces", options)).traces;
  }

  /** Lets another owner in, and returns their token. */
  addOwner(name) {
    const token = randomUUID();
    appendFileSync(join(this.data, "tokens"), `${name} ${token}\n`);
    return token;
  }

  /** Uploads the file at `path`, and returns its record: once it is ready, unless `wait` is 0. */
  upload(path, { name = basename(path), token, ...parameters } = {}) {
    const query = new URLSearchParams({ name, wait: "1", ...parameters });
    const body = readFileSync(path);
    return this.json(`/api/v1/traces?${query}`, { method: "POST", body, token });
  }

  /** The trace's record, once it has one of the statuses. */
  waitFor(id, statuses = ["ready", "failed"]) {
    return until(`the trace is ${statuses.join(" or ")}`, async () => {
      const record = await this.json(`/api/v1/traces/${id}`);
      return statuses.includes(record.status) && record;
    });
  }

  /** Asks it to stop, which it must do cleanly. The data stays until the tests end. */
  async stop(signal = "SIGTERM") {
    if (this.child.killed) return;
    this.child.kill(signal);
    const [status] = await this.ended;
    assert.equal(status, 0, `the server did not stop cleanly:\n${this.log}`);
  }

  async kill() {
    this.child.kill("SIGKILL");
    await this.ended;
  }
}

/** A server that is stopped when the test ends. */
export async function startServerFor(test, options) {
  const server = await startServer(options);
  test.after(() => server.stop());
  return server;
}

/** `args` are further arguments; `data` is the data folder of an earlier or another server. */
export async function startServer({
  args = [],
  data = scratchFolder(),
  program = join(buildFolder, "tracedeck"),
  cwd,
  env = {},
} = {}) {
  const all = ["--data", data, "--listen", "127.0.0.1:0", ...args];
  const child = spawn(program, all, { cwd, env: { ...process.env, ...env } });
  children.push(child);
  const server = new Server(child, data);
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), server.ended]);
  const ready = /(http:\/\/\S+)\/#token=(\S+)/.exec(line);
  assert.ok(ready, `the server did not start:\n${server.log}`);
  [server.link, server.url, server.token] = ready;
  return server;
}
