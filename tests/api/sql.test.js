// POST …/sql: its answers, and each of its guards.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { scratchFolder } from "../support/folders.js";
import { ingest } from "../support/ingest.js";
import { startServer, startServerFor, until } from "../support/server.js";
import { generateTrace, pack } from "../support/traces.js";

const NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";
const ENDLESS = `${NUMBERS} SELECT count(*) FROM n`;

const archive = pack(generateTrace("ranks", { events: 20_000 }));
const server = await startServer({ args: ["--max-sql-seconds", "600"] });
after(() => server.stop());
const path = `/api/v1/traces/${(await server.upload(archive)).id}/sql`;

const post = (sql, more) => ({
  method: "POST",
  token: null,
  body: JSON.stringify({ sql }),
  ...more,
});
const ask = (sql, query = "") => server.json(path + query, post(sql));
const refusal = async (sql) => (await server.problem(400, path, post(sql))).detail;

const statusOf = (pid) => readFileSync(`/proc/${pid}/status`, "utf8");

/** The status of each of the server's children. */
function children() {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const statuses = pids.map((pid) => {
    try {
      return statusOf(pid);
    } catch {
      return ""; // It has just ended.
    }
  });
  return statuses.filter((status) => status.includes(`PPid:\t${server.child.pid}\n`));
}

/** Whether a process has more seccomp filters than the server. */
function isConfined(status) {
  const filters = (text) => text.match(/^Seccomp.*/gm).join();
  return filters(status) !== filters(statusOf(server.child.pid));
}

test("a link is enough to get what sqlite3 gives", async () => {
  const sql = "SELECT region, count(*) AS calls, max(duration_ns) FROM named_states GROUP BY 1";
  assert.deepEqual(await ask(`${sql}; -- by region`), {
    columns: ["region", "calls", "max(duration_ns)"],
    rows: ingest(archive).rows(sql),
    truncated: false,
  });
});

test("values keep their types, and text is no formula in CSV", async () => {
  const sql = `SELECT 1.5 AS a, NULL AS a, x'00ff' AS "b""", '=1+1' AS c, '{"k":2}' ->> 'k' AS d`;
  assert.deepEqual((await ask(sql)).rows, [[1.5, null, "00FF", "=1+1", 2]]);
  const csv = await server.download(`${path}?format=csv`, post(sql));
  assert.equal(String(csv), `a,a,"b""",c,d\n1.5,,00FF,'=1+1,2\n`);
});

test("a query follows the window and the locations", async () => {
  const sql = "SELECT :from, :to, value FROM json_each(:locations)";
  const { rows } = await ask(sql, "?from=1us&to=2ms&locations=3-4");
  assert.deepEqual(rows.flat(), [1000, 2e6, 3, 1000, 2e6, 4]);
  assert.equal((await ask(sql)).rows.length, 64);
  assert.match(await refusal("SELECT :form"), /unknown parameter :form/);
});

test("a list that was cut says so", async () => {
  const sql = `${NUMBERS} SELECT i FROM n`;
  assert.deepEqual(await ask(sql, "?limit=2"), {
    columns: ["i"],
    rows: [[1], [2]],
    truncated: true,
  });
  assert.equal((await ask(`${sql} LIMIT 2`, "?limit=2")).truncated, false);
  const response = await server.fetch(`${path}?format=csv`, post(sql));
  assert.match(response.headers.get("Tracedeck-Notice"), /cut/);
  assert.equal((await response.text()).trimEnd().split("\n").at(-1), "1000");
});

test("a mistake is explained", async () => {
  assert.match(await refusal("SELECT nothing_such FROM states"), /no such column: nothing_such/);
  assert.match(await refusal("SELECT abs(-9223372036854775807 - 1)"), /integer overflow/);
  assert.match(await refusal(" -- nothing"), /no statement/);
  assert.match(await refusal("SELECT 1;; SELECT 2"), /one statement/);
  assert.match(await refusal(7), /must be JSON such as/);
  assert.match((await server.problem(400, `${path}?limit=0`, post("SELECT 1"))).detail, /limit=0/);
});

test("nothing but reading the trace is allowed", async () => {
  const folder = scratchFolder();
  const forbidden = [
    "DELETE FROM states",
    "UPDATE regions SET name = 'x' RETURNING id",
    "CREATE TEMP TABLE t AS SELECT 1",
    `ATTACH '${folder}/other.db' AS other`,
    `VACUUM INTO '${folder}/copy.db'`,
    "PRAGMA database_list",
    "COMMIT",
    "SELECT * FROM pragma_database_list",
    "SELECT * FROM dbstat",
    `SELECT load_extension('${folder}/none')`,
    "SELECT fts3_tokenizer('simple')",
  ];
  for (const sql of forbidden) {
    assert.match(
      await refusal(sql),
      /not authorized|only a SELECT|no such|constructor failed/,
      sql,
    );
  }
  assert.deepEqual(readdirSync(folder), []);
});

test("memory, values and the reply have limits", async () => {
  const wide = `${NUMBERS} SELECT i, printf('%1000000d', i) FROM n`;
  assert.match(await refusal(`${wide} ORDER BY -i`), /512 MiB of memory/);
  assert.match(await refusal(wide), /larger than 128 MiB/);
  assert.match(await refusal("SELECT hex(printf('%9000000d', 1))"), /a value may have 16 MiB/);
});

test("an endless query is stopped", async (t) => {
  const strict = await startServerFor(t, { args: ["--max-sql-seconds", "1"] });
  const { id } = await strict.upload(archive);
  const { detail } = await strict.problem(400, `/api/v1/traces/${id}/sql`, post(ENDLESS));
  assert.match(detail, /time limit of 1 s/);
});

test("four confined queries run at once, and each ends when its client hangs up", async () => {
  const clients = new AbortController();
  const running = Array.from({ length: 4 }, () =>
    assert.rejects(server.fetch(path, post(ENDLESS, { signal: clients.signal }))),
  );
  await until("all four run", () => children().length === 4);
  await until("they have confined themselves", () => children().every(isConfined));
  assert.match((await server.problem(503, path, post("SELECT 1"))).detail, /running already/);
  await server.json(path.replace(/sql$/, "profile"));
  clients.abort();
  await Promise.all(running);
  await until("all four have ended", () => children().length === 0);
  assert.deepEqual((await ask("SELECT 1")).rows, [[1]]);
});
