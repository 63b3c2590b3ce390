// The trace that the fault tests upload, and the figures that it gives when nothing goes wrong.
import { readFileSync } from "node:fs";
import { startServer } from "../support/server.js";
import { generateTrace, pack } from "../support/traces.js";

export const TRACES = "/api/v1/traces";
export const STATES_SQL = "SELECT count(*), sum(start_ns), sum(duration_ns) FROM states";

export async function readFigures(server, id) {
  const path = `${TRACES}/${id}`;
  const { counts, duration_ns } = await server.json(path);
  const body = JSON.stringify({ sql: STATES_SQL });
  const [{ regions }, { rows }] = await Promise.all([
    server.json(`${path}/profile`),
    server.json(`${path}/sql`, { method: "POST", body }),
  ]);
  return { counts, duration_ns, regions, states: rows[0] };
}

export async function makeSample() {
  const archive = pack(generateTrace("ranks", { events: 50_000 }));
  const server = await startServer();
  const { id } = await server.upload(archive);
  const figures = await readFigures(server, id);
  const database = await server.download(`${TRACES}/${id}/database`);
  await server.stop();
  return { bytes: readFileSync(archive), figures, databaseBytes: database.length };
}
