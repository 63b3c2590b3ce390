// Clients that are too many, too slow or silent: each is told why, and leaves nothing behind.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readdirSync, readlinkSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, test } from "node:test";
import { holdIngests } from "../support/held_ingest.js";
import { assertSafeHeaders } from "../support/safe_headers.js";
import { startServerFor, until } from "../support/server.js";
import { generateTrace, pack } from "../support/traces.js";

const TRICKLE_MS = 100;
const BEYOND_SOCKET_BUFFERS = 32 << 20;
const HEALTH = "GET /healthz HTTP/1.1\r\nHost: test\r\n";

const archive = pack(generateTrace());

/** A connection that has sent `text`. `all` is what it has received when the server ends it. */
function open(t, server, text = "") {
  const { hostname, port } = new URL(server.url);
  const socket = connect(Number(port), hostname).on("error", () => {});
  t.after(() => socket.destroy());
  socket.write(text);
  const client = { socket, received: "" };
  socket.setEncoding("latin1").on("data", (piece) => {
    client.received += piece;
  });
  client.all = new Promise((resolve) => socket.on("close", () => resolve(client.received)));
  return client;
}

function trickle({ socket }, piece) {
  const timer = setInterval(() => socket.write(piece), TRICKLE_MS);
  socket.on("close", () => clearInterval(timer));
}

function assertProblem(reply, status, cause) {
  const [head, body] = reply.split("\r\n\r\n");
  const [first, ...lines] = head.split("\r\n");
  assert.match(first, new RegExp(`^HTTP/1.1 ${status} `));
  assertSafeHeaders(new Headers(lines.map((line) => line.split(/: (.*)/, 2))));
  assert.match(JSON.parse(body).detail, cause);
}

function uploadHead({ token }, length) {
  const headers = `Host: test\r\nAuthorization: Bearer ${token}\r\nContent-Length: ${length}`;
  return `PUT /api/v1/upload/run HTTP/1.1\r\n${headers}\r\nConnection: close\r\n\r\n`;
}

const stored = ({ data }, folder) => readdirSync(join(data, folder));

function holdsOriginal({ child }) {
  const folder = `/proc/${child.pid}/fd`;
  return readdirSync(folder).some((fd) => {
    try {
      return readlinkSync(join(folder, fd)).endsWith("/original");
    } catch {
      return false;
    }
  });
}

// One at a time: while one test set up, another's client would fall silent and be timed out.
describe("a server", () => {
  test("answers 503 past its connections, and serves again when one ends", async (t) => {
    const server = await startServerFor(t, { args: ["--max-connections", "2"] });
    const held = [0, 1].map(() => open(t, server, `${HEALTH}\r\n`));
    await until("both are served", () => held.every(({ received }) => received.includes(" 200 ")));
    for (const request of [`${HEALTH}\r\n`, uploadHead(server, 9)]) {
      const reply = await open(t, server, request).all;
      assertProblem(reply, 503, /--max-connections is 2/);
      assert.match(reply, /Retry-After: \d/);
    }
    assert.equal(await open(t, server).all, "");
    held[0].socket.destroy();
    await until("it serves again", async () => (await server.fetch("/healthz")).ok);
  });

  test("closes idle connections, and refuses requests that trickle", async (t) => {
    const server = await startServerFor(t, { args: ["--max-idle-seconds", "2"] });
    const silent = open(t, server);
    const served = open(t, server, `${HEALTH}\r\n`);
    const slowHead = open(t, server, HEALTH);
    const slowBody = open(t, server, `${HEALTH}Content-Length: 9999\r\n\r\n`);
    trickle(slowHead, "More: 1\r\n");
    trickle(slowBody, " ");
    assert.equal(await silent.all, "");
    assert.deepEqual((await served.all).match(/HTTP\/1.1 \d+/g), ["HTTP/1.1 200"]);
    assertProblem(await slowHead.all, 408, /--max-idle-seconds is 2/);
    assertProblem(await slowBody.all, 408, /--max-idle-seconds is 2/);
    await server.json("/healthz");
  });

  test("drops a stalled upload with its files and its place in the queue", async (t) => {
    const args = ["--max-stall-seconds", "2", "--max-queue", "1"];
    const server = await startServerFor(t, { args });
    const stalled = open(t, server, `${uploadHead(server, 9999)}the start`);
    assertProblem(await stalled.all, 408, /--max-stall-seconds is 2/);
    await until("its place is free", () => stored(server, "queue").length === 0);
    assert.deepEqual(stored(server, "traces"), []);
    assert.equal((await server.upload(archive)).status, "ready");
  });

  test("lets an upload that keeps moving outlast every time-out", async (t) => {
    const args = ["--max-stall-seconds", "3", "--max-idle-seconds", "2"];
    const server = await startServerFor(t, { args });
    const slow = open(t, server, uploadHead(server, 4000 / TRICKLE_MS));
    trickle(slow, "x");
    assert.match(await slow.all, /^HTTP\/1.1 202 /);
  });

  test("lets a client wait for an ingest for longer than it may be idle", async (t) => {
    const { program, started, release } = holdIngests();
    const server = await startServerFor(t, { program, args: ["--max-idle-seconds", "2"] });
    const upload = server.upload(archive);
    await until("the ingest starts", () => started()[0]);
    await open(t, server).all;
    release();
    assert.equal((await upload).status, "ready");
  });

  test("keeps one owner's unfinished uploads from shutting out another's", async (t) => {
    const server = await startServerFor(t, { args: ["--max-owner-uploads", "2"] });
    const held = [0, 1].map(() => open(t, server, uploadHead(server, 9)));
    await until("both have begun", () => stored(server, "queue").length === 2);
    assertProblem(await open(t, server, uploadHead(server, 9)).all, 503, /owner-uploads is 2/);
    await server.upload(archive, { token: server.addOwner("colleague") });
    held[0].socket.write("123456789");
    await held[0].all;
    assert.equal((await server.upload(archive)).status, "ready");
  });

  test("ends a download that the client has stopped reading", async (t) => {
    const server = await startServerFor(t, { args: ["--max-idle-seconds", "2"] });
    const body = randomBytes(BEYOND_SOCKET_BUFFERS);
    const { id } = await server.json("/api/v1/traces", { method: "POST", body });
    await server.waitFor(id);
    const headers = `Host: test\r\nAuthorization: Bearer ${server.token}\r\n\r\n`;
    const client = open(t, server, `GET /api/v1/traces/${id}/original HTTP/1.1\r\n${headers}`);
    await new Promise((resolve) =>
      client.socket.once("data", () => resolve(client.socket.pause())),
    );
    await until("the server lets go of the file", () => !holdsOriginal(server));
    client.socket.resume();
    assert.ok((await client.all).length < body.length);
  });
});
