// A server under test, with the ledger of what it has promised.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startServer } from "../support/server.js";
import { untilQueueIsEmpty } from "./invariants.js";
import { Ledger } from "./ledger.js";

/** Few, since each is read in full after each fault. */
const KEPT_TRACES = 2;

export class Rig {
  /** Processes of servers that were killed, which must end with them. */
  formerChildren = [];

  /** `options` are those of `startServer`. */
  static async start(sample, options = {}) {
    const rig = new Rig();
    rig.ledger = new Ledger(sample);
    rig.options = options;
    rig.server = await startServer(options);
    rig.folder = rig.server.data;
    return rig;
  }

  /** Starts the next server, once the last has ended. */
  async restart() {
    await this.server.ended;
    this.server = await startServer({ ...this.options, data: this.server.data });
  }

  /** Uploads a trace, and returns its label once its ingest has ended. */
  async addTrace() {
    const label = await this.ledger.demand(this.server, "upload");
    await untilQueueIsEmpty(this);
    return label;
  }

  /** Deletes and uploads until there are a few traces, all ready. Returns their labels. */
  async restock() {
    const { ledger, server } = this;
    for (const label of [...ledger.states.keys()]) {
      if (ledger.excuses.has(label) || ledger.states.size > KEPT_TRACES) {
        await ledger.demand(server, "delete", label);
      }
    }
    while (ledger.states.size < KEPT_TRACES) await this.addTrace();
    return [...ledger.states.keys()];
  }

  /** Where a trace's files are. */
  pathsOf(label) {
    const folder = join(this.folder, "links", this.ledger.states.get(label).id);
    const record = join(folder, "record.json");
    const { generation } = JSON.parse(readFileSync(record, "utf8"));
    const database = join(folder, `${generation}`, "trace.db");
    return { folder, record, generation, database, original: join(folder, "original") };
  }
}

/** Adds one to a figure of a run. */
export function tally(figures, name) {
  figures[name] = (figures[name] ?? 0) + 1;
}
