// Writes OTF2 traces of counters.
//
//   const folder = writeCounters({ PAPI_TOT_CYC: [[0, 10, 20], [0, 5, 10]] });
import { BASE, METRIC_TIMING, METRIC_VALUE, mpiRun, TYPE, writeOtf2 } from "./otf2.js";

export const SECOND = 1e9;
export const TOTAL = METRIC_VALUE.accumulated | METRIC_TIMING.start;
export const GAUGE = METRIC_VALUE.absolute | METRIC_TIMING.point;

const isEvent = ([kind]) => kind === "Enter" || kind === "Leave";
const bitsOf = (value) => new BigUint64Array(Float64Array.of(value).buffer)[0];

/**
 * `counters` has, by name, each rank's values. They are `step` ns apart; null skips a sample.
 * `more` are further records.
 */
export function writeCounters(
  counters,
  { step = SECOND, mode = TOTAL, units = {}, more = [] } = {},
) {
  const entries = Object.entries(counters);
  const definitions = entries.flatMap(([name], id) => [
    ["MetricMember", id, name, mode, TYPE.double, BASE.decimal, 0, units[name] ?? "#"],
    ["MetricClass", id, id],
  ]);
  const samples = entries.flatMap(([, ranks], id) =>
    ranks.flatMap((values, rank) =>
      values.flatMap((value, i) =>
        value === null ? [] : [["Metric", rank, i * step, id, TYPE.double, bitsOf(value)]],
      ),
    ),
  );
  const timeOf = ([, , time]) => time;
  samples.push(...more.filter(isEvent));
  samples.sort((a, b) => timeOf(a) - timeOf(b));
  const rankCount = Math.max(...entries.map(([, ranks]) => ranks.length));
  return writeOtf2([
    ...mpiRun(rankCount),
    ...definitions,
    ...more.filter((record) => !isEvent(record)),
    ...samples,
  ]);
}
