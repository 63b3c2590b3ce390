// The route `gpu`, and launches: planted reasons, brute force on random windows, and real traces.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { fileOf, slice } from "../support/chrome.js";
import { assertNear } from "../support/corpus.js";
import { corpusPath, needsCorpus } from "../support/folders.js";
import { deviceFigures, gpuName, launch, onHost, work } from "../support/gpu.js";
import { ingest } from "../support/ingest.js";
import { randomNumbers } from "../support/mpi.js";
import { startServer } from "../support/server.js";

const US = 1000;
const REASONS = ["host", "other_ranks", "stream", "short_gaps", "unexplained"];

const server = await startServer();
after(() => server.stop());

/** Returns a function that asks a route of the trace. */
async function serve(path) {
  const { id } = await server.upload(path);
  return (route, query = {}) => {
    const url = `/api/v1/traces/${id}/${route}?${new URLSearchParams(query)}`;
    return query.format ? server.download(url).then(String) : server.json(url);
  };
}

const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);
const pick = (row, fields) => fields.map((field) => row[field]);

const PLANTED = [
  gpuName(0),
  onHost("step", 0, 2000),
  onHost("linear", 0, 50),
  ...launch(1, 10, 10),
  ...work(1, 25, 75),
  ...launch(2, 30, 10),
  ...work(2, 105, 95), // queued: a short gap of 5
  ...launch(3, 60, 10),
  ...work(3, 208, 92, { kind: "communication", stream: 8 }), // 8 for another stream
  ...launch(4, 80, 10),
  ...work(4, 250, 100),
  onHost("load", 400, 500),
  ...launch(5, 950, 10, "cudaMemcpyAsync"),
  ...work(5, 964, 36, { kind: "copy" }), // 610 for the host, and 4 more
  ...launch(6, 970, 10),
  ...work(6, 1500, 100), // queued, and yet 500 late
];
const planted = await serve(fileOf(PLANTED));

test("each idle microsecond has its reason", async () => {
  const { devices, idle } = await planted("gpu");
  const fields = ["span_ns", "idle_ns", "compute_ns", "communication_ns", "overlap_ns", "copy_ns"];
  assert.deepEqual(
    pick(devices[0], fields),
    [1575, 1127, 370, 92, 50, 36].map((us) => us * US),
  );
  assert.deepEqual(pick(devices[0], ["longest_gap_start_ns", "longest_gap_ns"]), [350e3, 614e3]);
  assert.deepEqual(
    idle.map(({ reason, name, idle_ns }) => [reason, name, idle_ns / US]),
    [
      ["unexplained", null, 500],
      ["host", "load", 500],
      ["host", "step", 100],
      ["host", "cudaMemcpyAsync", 10],
      ["short_gaps", null, 9],
      ["stream", null, 8],
    ],
  );
  const { costs } = await planted("costs");
  const line = costs.find(({ kind }) => kind === "gpu_idle");
  assert.equal(line.time_ns, (1127 + 25 + 400) * US);
  assert.match(line.sentence, /host launches late: .* in (step|load)\./);
});

test("the share of the window in which a GPU is idle is rounded as on the page", async () => {
  const ask = await serve(fileOf([launch(1, 0, 10), work(1, 899, 1)].flat()));
  const line = (await ask("costs")).costs.find(({ kind }) => kind === "gpu_idle");
  assert.match(line.sentence, /899 µs, or 99\.9% of the window/);
});

test("a GPU that is idle while its rank waits for others is no second loss", async () => {
  const barrier = slice("MPI_Barrier", 100, 700, { pid: 100, tid: 100 });
  const around = [launch(1, 0, 10), work(1, 20, 80), launch(2, 890, 10), work(2, 900, 100)];
  const ask = await serve(fileOf([barrier, ...around.flat()]));
  const [device] = (await ask("gpu")).devices;
  assert.deepEqual(pick(device, ["idle_other_ranks_ns", "idle_host_ns"]), [700e3, 100e3]);
  const line = (await ask("costs")).costs.find(({ kind }) => kind === "gpu_idle");
  assert.deepEqual(pick(line, ["time_ns", "worst_start_ns"]), [120e3, 800e3]);
});

test("the phases of very many devices do not each repeat their host's calls", () => {
  const calls = Array.from({ length: 100 }, (_, i) => onHost(`load ${i % 2}`, 2000 + 10 * i, 10));
  const devices = Array.from({ length: 70 }, (_, i) => [
    ...launch(i + 1, 20 * i, 10),
    slice("k", 20 * i + 15, 5, { cat: "kernel", pid: 5000 + i, args: { correlation: i + 1 } }),
  ]);
  const trace = ingest(fileOf([...calls, ...devices.flat()]));
  assert.equal(trace.value("SELECT count(*) FROM devices"), 70);
  const detailed = "SELECT 1 FROM gpu_phases GROUP BY id >> 40 HAVING count(*) > 100";
  assert.equal(trace.value(`SELECT count(*) FROM (${detailed})`), 64);
});

test("a trace file that is read again has the same devices and launches", () => {
  const first = ingest(fileOf(randomTrace(randomNumbers(3), 200)));
  const again = ingest(first.edited("UPDATE streams SET device = 0; PRAGMA user_version = 1").path);
  for (const table of ["devices", "streams", "launches"]) {
    assert.deepEqual(again.rows(`SELECT * FROM ${table}`), first.rows(`SELECT * FROM ${table}`));
  }
});

test("work goes by what launched it, with its delays and efficiencies", async () => {
  const reply = await planted("gpu");
  assert.deepEqual(
    reply.operators.map((row) => pick(row, ["name", "count", "inclusive_ns", "exclusive_ns"])),
    [
      ["step", 6, 498e3, 328e3],
      ["linear", 2, 170e3, 170e3],
    ],
  );
  assert.deepEqual(
    reply.delays.map((row) => pick(row, ["from_ns", "count", "delay_ns", "longest_delay_ns"])),
    [
      [1e3, 2, 9e3, 5e3],
      [10e3, 1, 65e3, 65e3],
      [100e3, 3, 818e3, 520e3],
    ],
  );
  assert.deepEqual(pick(reply, ["parallel", "load_balance", "communication", "orchestration"]), [
    370 / 2000,
    1,
    370 / 448,
    448 / 2000,
  ]);
  assert.match(
    await planted("gpu", { format: "csv", from: 0, to: 100e3 }),
    /^rank,span_ns,idle_ns,compute_ns,communication_ns,overlap_ns,copy_ns,.*\r?\n,75000,0,75000,/,
  );
});

test("launches are arrows, but no traffic", async () => {
  assert.equal((await planted("messages")).messages.length, 6);
  for (const window of [{}, { from: 20e3, to: 90e3 }]) {
    assert.deepEqual((await planted("messages/bundles", window)).bundles, []);
    for (const route of ["matrix", "messages/sizes"]) {
      const csv = await planted(route, { ...window, format: "csv" });
      assert.equal(csv.trim().split("\n").length, 1, csv);
    }
  }
});

test("a graph's launch and its kernels lead to each other", async () => {
  const kernels = [100, 200, 300].flatMap((ts) => work(1, ts, 100));
  const ask = await serve(fileOf([...launch(1, 0, 50, "cudaGraphLaunch"), ...kernels]));
  const [call] = (await ask("states", { region: "cudaGraphLaunch" })).states;
  const { launches } = await ask(`states/${call.id}`);
  assert.deepEqual(
    launches.map(({ delay_ns }) => delay_ns),
    [50e3, 150e3, 250e3],
  );
  for (const one of launches) {
    assert.deepEqual((await ask(`states/${one.state}`)).launches, [one]);
  }
});

/** Two devices with three streams each, which are at times behind the host and at times idle. */
function randomTrace(random, launches) {
  const events = [gpuName(0), gpuName(1)];
  const free = new Map();
  let now = 0;
  for (let id = 1; id <= launches; id++) {
    const [device, stream] = [random(2), random(3)];
    const kind = ["compute", "compute", "communication", "copy"][random(4)];
    const start = Math.max(free.get(`${device} ${stream}`) ?? 0, now + 6) + random(40);
    const length = random(500) === 0 ? 5000 : 1 + random(60);
    free.set(`${device} ${stream}`, start + length);
    events.push(onHost(`op ${random(5)}`, now, 10), ...launch(id, now + 2, 4));
    events.push(...work(id, start, length, { kind, device, stream }));
    now += 10 + random(random(50) === 0 ? 1000 : 20);
  }
  return events;
}

const WORK_SQL = `
  SELECT device, work.start_ns AS start, work.start_ns + work.duration_ns AS end, regions.role,
         call.start_ns AS launched, work.start_ns - call.start_ns - call.duration_ns AS delay,
         caller.region AS operator
  FROM states AS work JOIN streams USING (location) JOIN regions ON regions.id = work.region
  LEFT JOIN launches ON launches.state = work.id LEFT JOIN states AS call ON call.id = launch
  LEFT JOIN call_paths AS own ON own.id = call.call_path
  LEFT JOIN call_paths AS caller ON caller.id = own.parent
  WHERE regions.role IN ('gpu_kernel', 'gpu_transfer', 'gpu_collective') ORDER BY 2`;

function checkDevices({ devices, idle }, spans, window) {
  for (const device of devices) {
    const expected = deviceFigures(
      spans.filter((span) => span.device === device.device),
      window,
    );
    assert.deepEqual(pick(device, Object.keys(expected)), Object.values(expected));
    assert.equal(
      sum(REASONS, (reason) => device[`idle_${reason}_ns`]),
      device.idle_ns,
    );
  }
  assert.equal(
    sum(idle, (row) => row.idle_ns),
    sum(devices, (row) => row.idle_ns),
  );
}

function checkLaunches({ operators, delays }, spans, { from, to }) {
  const running = spans.filter(({ start, end }) => start < to && end > from);
  const timeOf = ({ start, end }) => Math.min(end, to) - Math.max(start, from);
  const regions = [...new Set(running.map(({ operator }) => operator))];
  const expected = regions.map((id) => [id, running.filter(({ operator }) => operator === id)]);
  assert.deepEqual(
    operators.map((row) => pick(row, ["region", "count", "exclusive_ns"])).sort(),
    expected.map(([region, rows]) => [region, rows.length, sum(rows, timeOf)]).sort(),
  );
  const made = spans.filter(({ launched }) => launched >= from && launched < to);
  assert.deepEqual(
    [sum(delays, (row) => row.count), sum(delays, (row) => row.delay_ns)],
    [made.length, sum(made, ({ delay }) => delay)],
  );
}

function randomWindows(random, durationNs, count) {
  return Array.from({ length: count }, () => {
    const from = random(durationNs);
    return { from, to: from + 1 + Math.floor(random(durationNs) / 4 ** random(6)) };
  });
}

test("random windows equal brute force", async () => {
  const random = randomNumbers(7);
  const path = fileOf(randomTrace(random, 10_000));
  const [ask, spans] = [await serve(path), ingest(path).objects(WORK_SQL)];
  const end = spans.at(-1).end;
  for (const window of [{ from: 0, to: 2 * end }, ...randomWindows(random, end, 60)]) {
    const reply = await ask("gpu", window);
    assert.deepEqual(
      reply.devices.map(({ number, streams }) => [number, streams]),
      [
        [0, 3],
        [1, 3],
      ],
    );
    checkDevices(reply, spans, window);
    checkLaunches(reply, spans, window);
  }
});

describe("real traces", needsCorpus, () => {
  const FIGURES = {
    "chrome/kineto-nccl.json.gz": [[660551, 503051, 115656, 46876, 7317]],
    "planted/kineto-two-ranks.tar.gz": [
      [1222847, 675191, 210320, 396199, 59216],
      [1231186, 651136, 271973, 379053, 75530],
    ],
  };
  for (const [name, expected] of Object.entries(FIGURES)) {
    test(`${name} has its known figures`, async () => {
      const { devices } = await (await serve(corpusPath(name)))("gpu");
      assert.equal(devices.length, expected.length);
      const fields = ["span_ns", "idle_ns", "compute_ns", "communication_ns", "overlap_ns"];
      for (const [index, device] of devices.entries()) {
        for (const [column, field] of fields.entries()) {
          assertNear(device[field] / US, expected[index][column], 1, field);
        }
      }
    });
  }

  const DEVICE_NUMBERS = {
    "otf2/scorep-mi300-async-metrics.tar.gz": [0, 1],
    "otf2/scorep-cloverleaf-cuda.tar.gz": [0, 0],
    "otf2/scorep-jacobi-hybrid-cuda.tar.gz": [0, 0],
    "otf/vt-jacobi-mpi-cuda.tar.gz": [0, 1],
    "hpctoolkit/loops-cuda.tar.gz": [1],
    "nsight/saxpy-mpi.sqlite.gz": [0],
    "perfetto/rocprof-sys-matmul.proto.gz": [0],
    "perfetto/rocprofv3-matmul.pftrace.gz": [1],
    "rocpd/gemm-kernels.db.gz": [0],
  };
  for (const [name, numbers] of Object.entries(DEVICE_NUMBERS)) {
    test(`${name} has its devices`, async () => {
      const trace = ingest(corpusPath(name));
      const [ask, spans] = [await serve(corpusPath(name)), trace.objects(WORK_SQL)];
      const reply = await ask("gpu");
      assert.deepEqual(
        reply.devices.map(({ number }) => number),
        numbers,
      );
      checkDevices(reply, spans, { from: 0, to: Infinity });
    });
  }

  test("every launch of kineto-nccl is the call with its kernel's correlation", () => {
    const trace = ingest(corpusPath("chrome/kineto-nccl.json.gz"));
    const matching = trace.value(`
      SELECT count(*) FROM launches JOIN state_attributes AS work ON work.state = launches.state
      JOIN state_attributes AS call ON call.state = launch
      WHERE work.attributes ->> 'correlation' = call.attributes ->> 'correlation'`);
    assert.equal(matching, 2700 + 1074); // kernels, and copies and fills
  });
});
