// Wait states: planted faults, what a trace may lack, and random programs against plain SQL.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { corpusPath, needsCorpus, scratchFolder } from "../support/folders.js";
import { ingest, TraceFile } from "../support/ingest.js";
import {
  around,
  call,
  collective,
  endReceive,
  endSend,
  mpiProgram,
  randomNumbers,
  randomProgram,
  receive,
  send,
  startReceive,
  startSend,
} from "../support/mpi.js";
import { startServer } from "../support/server.js";
import { generateTrace, pack } from "../support/traces.js";

const server = await startServer();
after(() => server.stop());

async function serve(folder) {
  const { id } = await server.upload(pack(folder));
  const base = `/api/v1/traces/${id}`;
  return { base, waits: (query) => server.json(`${base}/waits?${new URLSearchParams(query)}`) };
}

const WAITS = "SELECT kind, location, start_ns, duration_ns, partner FROM waits";
const start = call(0, "work", 0, 0);

/** By name: the calls of three ranks, and their waits. */
const PLANTS = {
  "a late sender": [
    [call(0, "MPI_Send", 70, 75, send(1)), call(1, "MPI_Recv", 10, 80, receive(0))],
    [["late_sender", 1, 10, 60, 0]],
  ],
  "a Waitall waits for the latest sender, not for their sum": [
    [
      call(0, "MPI_Irecv", 1, 2, startReceive(1)),
      call(0, "MPI_Irecv", 3, 4, startReceive(2)),
      call(0, "MPI_Waitall", 10, 99, endReceive(1, 1), endReceive(2, 2)),
      call(1, "MPI_Send", 90, 91, send(0)),
      call(2, "MPI_Send", 50, 51, send(0)),
    ],
    [["late_sender", 0, 10, 80, 1]],
  ],
  "a late receiver counts until the posting": [
    [
      call(0, "MPI_Send", 10, 90, send(1)),
      call(1, "MPI_Irecv", 40, 41, startReceive(1)),
      call(1, "MPI_Wait", 80, 95, endReceive(0, 1)),
    ],
    [["late_receiver", 0, 10, 30, 1]],
  ],
  "a buffered send waits for nothing": [
    [call(0, "MPI_Send", 10, 20, send(1)), call(1, "MPI_Recv", 40, 50, receive(0))],
    [],
  ],
  "a non-blocking send waits in the call that completes it": [
    [
      call(0, "MPI_Isend", 1, 5, startSend(1, 7)),
      call(0, "MPI_Wait", 20, 60, endSend(7)),
      call(1, "MPI_Recv", 50, 61, receive(0)),
    ],
    [["late_receiver", 0, 20, 30, 1]],
  ],
  "a call that waits for two reasons counts each instant once": [
    [
      call(0, "MPI_Sendrecv", 10, 90, send(1), receive(2)),
      call(1, "MPI_Recv", 70, 91, receive(0)),
      call(2, "MPI_Send", 30, 31, send(0)),
    ],
    [
      ["late_sender", 0, 10, 20, 2],
      ["late_receiver", 0, 30, 40, 1],
    ],
  ],
  "a slow rank at a barrier": [
    [10, 70, 30].map((from, rank) => collective(rank, "MPI_Barrier", from, 80)),
    [
      ["wait_at_barrier", 0, 10, 60, 1],
      ["wait_at_barrier", 2, 30, 40, 1],
    ],
  ],
  "only the root waits in a reduction": [
    [20, 10, 70].map((from, rank) => collective(rank, "MPI_Reduce", from, 80, 0)),
    [["early_reduce", 0, 20, 50, 2]],
  ],
  "a slow root of a broadcast": [
    [10, 50, 70].map((from, rank) => collective(rank, "MPI_Bcast", from, 80, 1)),
    [["late_broadcast", 0, 10, 40, 1]],
  ],
};

for (const [name, [calls, expected]] of Object.entries(PLANTS)) {
  test(name, () =>
    assert.deepEqual(ingest(mpiProgram(3, [start, ...calls])).rows(WAITS), expected),
  );
}

test("a partner that was kept waiting passes the blame on, unless it was slow itself", () => {
  const causesAfter = (work) =>
    ingest(
      mpiProgram(3, [
        call(0, "MPI_Send", 100, 101, send(1)),
        call(1, "MPI_Recv", 0, 102, receive(0)),
        call(1, "MPI_Send", 102 + work, 103 + work, send(2)),
        call(2, "MPI_Recv", 0, 104 + work, receive(1)),
      ]),
    ).rows("SELECT partner, cause FROM waits WHERE location = 2");
  assert.deepEqual(causesAfter(10), [[1, 0]]);
  assert.deepEqual(causesAfter(200), [[1, 1]]);
});

const callAt = (rank, time) => `(
  SELECT max(id) FROM calls WHERE calls.location = ${rank} AND calls.enter ${time})`;

/** The definitions, for blocking calls. It finds each call by its time. */
const BRUTE_FORCE = `
  WITH calls AS MATERIALIZED (
    SELECT states.id, location, start_ns AS enter, start_ns + duration_ns AS leave, call_path
    FROM states JOIN regions ON regions.id = region WHERE name LIKE 'MPI%'),
  pairs AS MATERIALIZED (
    SELECT ${callAt("sender", "<= send_ns")} AS send,
           ${callAt("receiver", "< receive_ns")} AS receive FROM messages),
  parts AS MATERIALIZED (
    SELECT operation, sequence, root, calls.* FROM collectives
    JOIN calls ON calls.id = ${callAt("collectives.location", "<= start_ns")}),
  partners AS (
    SELECT 'late_sender' AS kind, receive AS own, send AS other FROM pairs
    UNION ALL SELECT 'late_receiver', send, receive FROM pairs
    UNION ALL
    SELECT CASE operation WHEN 'barrier' THEN 'wait_at_barrier' WHEN 'allreduce' THEN 'wait_at_nxn'
                          WHEN 'reduce' THEN 'early_reduce' ELSE 'late_broadcast' END,
           id, (SELECT id FROM parts AS peer
                WHERE peer.sequence = parts.sequence AND (operation != 'bcast' OR location = root)
                ORDER BY enter DESC, location LIMIT 1)
    FROM parts WHERE operation != 'reduce' OR location = root)
  SELECT kind, own.location, own.enter, min(other.enter, own.leave) - own.enter AS wait,
         other.location AS partner, own.id, own.call_path
  FROM partners JOIN calls AS own ON own.id = own JOIN calls AS other ON other.id = other
  WHERE wait > 0 AND (kind != 'late_receiver' OR other.enter < own.leave) ORDER BY own.id`;

for (const [skew, clocks] of [
  [0, "corrected"],
  [150, "corrected"],
  [150, "recorded"],
]) {
  test(`random programs follow the definitions, with a skew of ${skew} ns ${clocks}`, () => {
    const program = randomProgram({ ranks: 5, rounds: 200, seed: 1 + skew, skew });
    const trace = ingest(program, "--clocks", clocks);
    assert.equal("clock_corrected" in trace.findings(), skew > 0 && clocks === "corrected");
    assert.equal(trace.value("SELECT count(DISTINCT kind) FROM waits"), 6);
    assert.deepEqual(
      trace.rows(WAITS.replace("partner", "partner, state, call_path")),
      trace.rows(BRUTE_FORCE),
    );
  });
}

test("random non-blocking exchanges wait for their latest partner, and no instant twice", () => {
  const below = randomNumbers(4);
  const ranks = [0, 1, 2, 3];
  const calls = [start];
  const expected = ranks.map(() => []);
  for (let now = 0; now < 50000; now += 1000) {
    const times = ranks.map(() => {
      const posted = now + below(300);
      const sent = below(2) ? posted + 10 + below(200) : now + below(300);
      return { posted, sent, enter: Math.max(posted, sent) + 10 + below(100) };
    });
    for (const rank of ranks) {
      const { posted, sent, enter } = times[rank];
      const sources = [(rank + 1) % 4, (rank + 2) % 4];
      const targets = [(rank + 3) % 4, (rank + 2) % 4];
      const starts = [
        call(rank, "MPI_Irecv", posted, posted, startReceive(0), startReceive(1)),
        call(rank, "MPI_Isend", sent, sent, ...targets.map((peer, i) => startSend(peer, 2 + i))),
      ];
      const ends = [...sources.map((peer, i) => endReceive(peer, i)), endSend(2), endSend(3)];
      calls.push(...(posted <= sent ? starts : starts.reverse()));
      calls.push(call(rank, "MPI_Waitall", enter, now + 900, ...ends));
      const allSent = Math.max(enter, ...sources.map((peer) => times[peer].sent));
      const allPosted = Math.max(allSent, ...targets.map((peer) => times[peer].posted));
      expected[rank].push(
        ["late_sender", rank, enter, allSent - enter],
        ["late_receiver", rank, allSent, allPosted - allSent],
      );
    }
  }
  const actual = ingest(mpiProgram(4, calls)).rows(WAITS.replace(", partner", ""));
  assert.equal(new Set(actual.map(([kind]) => kind)).size, 2);
  assert.deepEqual(
    actual,
    expected.flat().filter(([, , , duration]) => duration > 0),
  );
});

/**
 * SQL for `shares`: the root causes of the waits in a window. Where its edge cuts a wait, each share
 * shrinks alike, and the largest takes what rounding leaves.
 */
const sharesWithin = (from, to) => `
  clipped AS (
    SELECT *, min(start_ns + duration_ns, ${to}) AS until,
           min(start_ns + duration_ns, ${to}) - max(start_ns, ${from}) AS clipped_ns
    FROM waits WHERE clipped_ns > 0),
  scaled AS (
    SELECT clipped.*, cost.location AS culprit, cost.call_path AS culprit_path,
           cost.location = cause AND cost.call_path IS cause_path AS is_largest,
           CAST(cost_ns * (1.0 * clipped_ns / duration_ns) AS INTEGER) AS scaled_ns
    FROM delay_costs AS cost JOIN clipped ON id = wait),
  shares AS (
    SELECT *, scaled_ns + is_largest * (clipped_ns - sum(scaled_ns) OVER (PARTITION BY id))
              AS share_ns
    FROM scaled)`;

describe("any window, locations and filter give what SQL gives", async () => {
  const { base, waits } = await serve(randomProgram({ ranks: 3, rounds: 7000, seed: 5 }));
  const trace = new TraceFile(join(scratchFolder(), "trace.db"));
  writeFileSync(trace.path, await server.download(`${base}/database`));
  const duration = trace.value("SELECT duration_ns FROM trace");
  const below = randomNumbers(9);
  const filters = [
    [{}, "1"],
    [{ locations: "2,0" }, "location != 1"],
    [{ kind: "wait_at_nxn" }, "kind = 'wait_at_nxn'"],
    [{ cause: 1 }, "culprit = 1"],
    [{ call_path: 1 }, "call_path = 1"],
  ];
  const requests = Array.from({ length: 15 }, (_, round) => {
    const from = round < 2 ? 0 : below(duration);
    const to = round % 7 === 0 ? duration + 1 : from + 1 + below(duration >> ((round % 4) ** 2));
    const [filter, condition] = filters[round % filters.length];
    return { from, to, filter, condition };
  });

  test("on a trace whose waits are many, and shared among causes", () => {
    assert.ok(trace.value("SELECT min(waits) FROM locations") > 2048, "three tiers of blocks");
    assert.ok(trace.value("SELECT count(*) FROM waits WHERE cause_ns < duration_ns") > 0);
    const unbalanced = `
      SELECT id FROM delay_costs JOIN waits ON id = wait
      GROUP BY id HAVING sum(cost_ns) != duration_ns OR max(cost_ns) != cause_ns`;
    assert.deepEqual(trace.column(unbalanced), []);
  });

  test("for the waits", async () => {
    const groupings = {
      patterns: ["kind", (row) => row.kind],
      call_paths: ["kind || call_path", (row) => row.kind + row.call_path],
      locations: ["location", (row) => row.location],
      causes: ["culprit", (row) => row.location],
    };
    for (const { from, to, filter, condition } of requests) {
      const reply = await waits({ from, to, ...filter });
      for (const [table, [key, keyOf]] of Object.entries(groupings)) {
        const named = table === "causes" || "cause" in filter ? "culprit" : "cause";
        const expected = trace.rows(`
          WITH ${sharesWithin(from, to)},
          parts AS (
            SELECT *, ${key} AS key, sum(share_ns) AS ns FROM shares WHERE ${condition}
            GROUP BY id, key),
          ranked AS (
            SELECT *, sum(ns) OVER alike AS total, count(*) OVER alike AS count,
                   row_number() OVER (alike ORDER BY ns DESC, id) AS place
            FROM parts WINDOW alike AS (PARTITION BY key))
          SELECT key, total, count, ns, until - ns, location, state, ${named}, id
          FROM ranked WHERE place = 1`);
        const actual = reply[table]
          .filter((row) => row.count > 0)
          .map((row) => [
            keyOf(row),
            ...[row.wait_ns, row.count, row.worst_ns, row.worst_start_ns],
            ...[row.worst_location, row.worst_state, row.worst_cause, row.worst_wait],
          ]);
        assert.deepEqual(actual.sort(), expected.sort(), `${table} from ${from} to ${to}`);
      }
    }
  });

  test("for the causes", async () => {
    const takesFilter = ({ filter }) => !("cause" in filter || "call_path" in filter);
    for (const { from, to, filter, condition } of requests.filter(takesFilter)) {
      const query = new URLSearchParams({ from, to, ...filter });
      const { causes, wait_ns } = await server.json(`${base}/causes?${query}`);
      const expected = trace.rows(`
        WITH ${sharesWithin(from, to)}
        SELECT culprit, culprit_path, sum(share_ns) FROM shares WHERE ${condition}
        GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 NULLS LAST`);
      const actual = causes.map(({ location, call_path, cost_ns }) => [
        location,
        call_path,
        cost_ns,
      ]);
      assert.deepEqual(actual, expected, `${query}`);
      assert.equal(
        wait_ns,
        expected.reduce((sum, [, , ns]) => sum + ns, 0),
      );
    }
  });
});

test("a wait leads back through the partner's own wait to the call that was slow", async () => {
  const { base } = await serve(
    mpiProgram(3, [
      call(0, "solve", 0, 100),
      call(0, "MPI_Send", 100, 101, send(1)),
      call(1, "MPI_Recv", 0, 100, receive(0)),
      call(1, "work", 100, 110),
      call(1, "MPI_Send", 110, 111, send(2)),
      call(2, "MPI_Recv", 0, 112, receive(1)),
    ]),
  );
  const state = await server.json(`${base}/states/at?location=2&time=50`);
  assert.deepEqual(
    state.waits.map(({ partner, cause }) => [partner, cause]),
    [[1, 0]],
  );

  const { chain, causes, origin } = await server.json(`${base}/waits/${state.waits[0].id}`);
  const link = ({ location, duration_ns, partner }) => [location, duration_ns, partner];
  assert.deepEqual(chain.map(link), [
    [2, 110, 1],
    [1, 100, 0],
  ]);
  const cost = ({ location, name, cost_ns }) => [location, name, cost_ns];
  assert.deepEqual(causes.map(cost), [
    [0, "solve", 100],
    [1, "work", 10],
  ]);
  assert.deepEqual(origin, { location: 0, start_ns: 0, duration_ns: 100, state: 0 });
  assert.match((await server.problem(404, `${base}/waits/2`)).detail, /no wait 2/);

  const cut = await server.json(`${base}/causes?limit=1`);
  assert.deepEqual(cut.causes.map(cost), [[0, "solve", 200]]);
  assert.deepEqual([cut.wait_ns, cut.truncated], [210, true]);
});

test("ranks that take turns each cause the same waiting", async () => {
  const [ranks, turnNs] = [12, 100000];
  const calls = Array.from({ length: ranks }, (_, rank) => {
    const [from, to] = [rank * turnNs, (rank + 1) * turnNs];
    return [
      ...(rank > 0 ? [call(rank, "MPI_Recv", 0, from, receive(rank - 1))] : []),
      call(rank, "fwrite", from, to),
      ...(rank + 1 < ranks ? [call(rank, "MPI_Send", to, to, send(rank + 1))] : []),
      collective(rank, "MPI_Barrier", to, ranks * turnNs + 10),
    ];
  });
  const trace = ingest(mpiProgram(ranks, calls.flat()));
  const costs = trace.column("SELECT sum(cost_ns) FROM delay_costs GROUP BY location");
  // The last is late only for having waited, since it writes no longer than those who wait for it.
  for (const ns of costs.slice(0, ranks - 1))
    assert.ok(Math.abs(ns / turnNs - ranks) < 1.5, `${costs}`);
});

test("a reply names the call path and the main cause, and says when it is cut", async () => {
  const entries = [0, 70, 30];
  const barrier = (from, rank) =>
    around(rank, "main", 0, 90, collective(rank, "MPI_Barrier", from, 80));
  const { base, waits } = await serve(mpiProgram(3, entries.map(barrier)));
  const { call_paths, truncated } = await waits({ from: 20 });
  const { path, wait_ns, main_cause, main_cause_ns } = call_paths[0];
  assert.deepEqual(
    [path, wait_ns, main_cause, main_cause_ns],
    [["main", "MPI_Barrier"], 90, 1, 90],
  );
  assert.equal(truncated, false);
  assert.equal((await waits({ limit: 1 })).truncated, true);
  const csv = await server.download(`${base}/waits?format=csv&table=causes`);
  assert.match(csv.toString(), /^location,process,rank,wait_ns,.*\s+1,MPI Rank 1,1,110,2,70,/);
  assert.match((await server.problem(400, `${base}/waits?kind=slow`)).detail, /late_sender/);
});

test("the demo's slow rank is the main cause", async () => {
  const { causes, patterns } = await (await serve(generateTrace("demo"))).waits({});
  assert.equal(causes[0].rank, 21);
  assert.ok(patterns.every(({ coverage }) => coverage === "complete"));
});

test("what the trace lacks is said, and is not zero", async () => {
  const { waits } = await serve(
    mpiProgram(2, [
      call(0, "MPI_Send", 0, 5, send(1)),
      call(0, "MPI_Send", 20, 25, send(1)),
      call(0, "MPI_Allreduce", 30, 40),
      call(1, "MPI_Wait", 1, 10, receive(0)),
    ]),
  );
  const [sender, receiver, barrier, nxn] = (await waits({})).patterns;
  assert.deepEqual([sender.coverage, sender.wait_ns], ["partial", 0]);
  assert.match(sender.note, /partner is not recorded: 1\./);
  assert.deepEqual([receiver.coverage, receiver.wait_ns], ["unavailable", null]);
  assert.match(receiver.note, /posting/);
  assert.deepEqual([barrier.coverage, barrier.wait_ns, barrier.note], ["complete", 0, null]);
  assert.deepEqual([nxn.coverage, nxn.wait_ns], ["unavailable", null]);
  assert.match(nxn.note, /MPI_Allreduce/);
});

test("messages outside any call, and collectives that lack a member, are not complete", () => {
  const trace = ingest(
    mpiProgram(3, [
      call(0, "work", 0, 50, receive(1)),
      call(1, "MPI_Send", 40, 45, send(0)),
      collective(0, "MPI_Barrier", 60, 90),
      collective(1, "MPI_Barrier", 80, 90),
    ]),
  );
  assert.deepEqual(trace.rows(WAITS), [["wait_at_barrier", 0, 60, 20, 1]]);
  const coverage = trace.column("SELECT coverage FROM wait_patterns ORDER BY rowid LIMIT 3");
  assert.deepEqual(coverage, ["unavailable", "unavailable", "partial"]);
});

test("real traces say how far they show late senders", needsCorpus, () => {
  const expected = {
    "otf2/scorep-pingpong.tar.gz": "complete",
    "otf2/eztrace-hpcc.tar.gz": "partial",
    "chrome/kineto-rocm.json.gz": "unavailable",
  };
  const sql = "SELECT coverage FROM wait_patterns WHERE kind = 'late_sender'";
  for (const [name, coverage] of Object.entries(expected)) {
    assert.equal(ingest(corpusPath(name)).value(sql), coverage, name);
  }
});
