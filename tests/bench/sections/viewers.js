// Many viewers at once, first alone and then beside a client that asks slow queries.

import { bytes, count, duration, MIB, percentile, progress, times } from "../lib/report.js";
import { seededRandom, VIEW_REQUESTS, windowAt } from "../lib/views.js";

const VIEWERS = 32;
const VIEWS_EACH = 10;
const MEMORY_LIMIT = 512 * MIB;
const STALL_LIMIT = 2;

/** Long ones are all over the trace, so summaries spare the search little. */
const SLOW_QUERY = { region: "flux", order: "longest", limit: 100_000 };

export const title = `${VIEWERS} viewers at once`;
export const needs = { serves: ["large"] };

class Tally {
  latencies = [];
  errors = 0;

  async add(request) {
    try {
      this.latencies.push((await request).ms);
    } catch (error) {
      if (this.errors++ === 0) progress(error.message);
    }
  }

  get slowest() {
    return percentile(this.latencies, 1);
  }

  row(load) {
    return {
      load,
      requests: count(this.latencies.length + this.errors),
      errors: count(this.errors),
      median: duration(percentile(this.latencies, 0.5)),
      p95: duration(percentile(this.latencies, 0.95)),
      slowest: duration(this.slowest),
    };
  }
}

async function browse(server, seed, tally) {
  const random = seededRandom(seed);
  for (let view = 0; view < VIEWS_EACH; view++) {
    const window = windowAt(server.trace, random(), random());
    for (const [route, parameters] of Object.entries(VIEW_REQUESTS)) {
      await tally.add(server.ask(route, { ...parameters, ...window }));
    }
  }
}

async function browseTogether(server, firstSeed) {
  const tally = new Tally();
  await Promise.all(
    Array.from({ length: VIEWERS }, (_, viewer) => browse(server, firstSeed + viewer, tally)),
  );
  return tally;
}

async function measureLoads(server) {
  progress("viewers");
  const alone = await browseTogether(server, 1);

  const slow = new Tally();
  let isBrowsing = true;
  const askSlowly = async () => {
    while (isBrowsing && slow.errors === 0) await slow.add(server.ask("states", SLOW_QUERY));
  };
  const slowClient = askSlowly();
  const beside = await browseTogether(server, 1 + VIEWERS);
  isBrowsing = false;
  await slowClient;
  return { alone, beside, slow, memory: server.peakMemory() };
}

export async function run(workspace, report) {
  const { alone, beside, slow, memory } = await workspace.withServer("large", measureLoads);
  report.paragraph(
    `On ${workspace.name("large")}, each viewer asks for the timeline, series, profile and ` +
      `messages of ${VIEWS_EACH} random windows without a pause, so the times are mostly those of ` +
      `sharing the cores. The slow query is \`states?${new URLSearchParams(SLOW_QUERY)}\`.`,
  );
  report.table([
    alone.row("the viewers"),
    beside.row("the viewers, beside slow queries"),
    slow.row("those slow queries"),
  ]);
  report.atMost(`Errors, ${title}`, alone.errors + beside.errors + slow.errors, 0, count);
  report.atMost(`Server's peak memory, ${title}`, memory, MEMORY_LIMIT, bytes);
  const stall = beside.slowest / alone.slowest;
  report.atMost("Viewers' slowest reply, beside slow queries ÷ alone", stall, STALL_LIMIT, times);
}
