// Finding the one state of a microsecond in a trace of an hour, and zooming to it.

import { count, duration } from "../lib/report.js";
import { WIDTH } from "../lib/views.js";

const NEEDLE_NS = 1000;

export const title = "One microsecond in an hour";
export const needs = { serves: ["hour"] };

async function findAndZoom(server) {
  const search = await server.ask("states", { region: "rare_event" });
  const { states } = search.json();
  if (states.length !== 1) throw new Error(`The search found ${states.length} states, not one.`);
  const [needle] = states;
  const around = { from: needle.start_ns - NEEDLE_NS, to: needle.start_ns + 2 * NEEDLE_NS };
  const zoom = await server.ask("timeline", { ...around, width: WIDTH });
  const row = zoom.json().rows.find(({ location }) => location === needle.location);
  const isShown = needle.duration_ns === NEEDLE_NS && row.states.id.includes(needle.id);
  return { search, zoom, isShown, states: server.trace.counts.states };
}

export async function run(workspace, report) {
  const { search, zoom, isShown, states } = await workspace.withServer("hour", findAndZoom);
  report.paragraph("A new server is asked for the region's states, then for the timeline there.");
  report.table([
    {
      trace: workspace.name("hour"),
      states: count(states),
      search: duration(search.ms),
      timeline: duration(zoom.ms),
    },
  ]);
  report.target(
    "A state of 1 µs in an hour is found and shown",
    duration(search.ms + zoom.ms),
    isShown,
  );
}
