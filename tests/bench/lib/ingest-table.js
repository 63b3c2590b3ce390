// The table and the targets of ingests, for the sections that measure them.

import { OPEN_FILES_LIMIT } from "./programs.js";
import { bytes, count, duration, MIB, times } from "./report.js";

const MEMORY_LIMIT = 512 * MIB;

/** How much more an event may cost in a larger trace, for growth to count as linear. */
const GROWTH_LIMIT = 1.25;

export function reportIngests(report, ingests) {
  report.paragraph(
    "The floor is one thread of libotf2 that decodes every event and keeps nothing. Tracedeck's " +
      `time includes syncing trace.db; the disk alone is dd writing and syncing as many zeros. ` +
      `Both run under \`ulimit -n ${OPEN_FILES_LIMIT}\`.`,
  );
  report.table(
    ingests.map(({ name, events, floor, ingest, disk, archiveSize, databaseSize }) => ({
      trace: name,
      events: count(events),
      floor: duration(floor.ms),
      Tracedeck: duration(ingest.ms),
      "÷ floor": times(ingest.ms / floor.ms),
      "disk alone": duration(disk.ms),
      "peak memory": bytes(ingest.memory),
      archive: bytes(archiveSize),
      "trace.db": bytes(databaseSize),
      "÷ archive": times(databaseSize / archiveSize),
    })),
  );
  const [largest] = [...ingests].sort((a, b) => b.ingest.memory - a.ingest.memory);
  const subject = `Ingest memory, the largest of these traces (${largest.name})`;
  report.atMost(subject, largest.ingest.memory, MEMORY_LIMIT, bytes);
}

export function reportGrowth(report, smaller, larger) {
  const growth = (figure) => figure(larger) / larger.events / (figure(smaller) / smaller.events);
  const pair = `${larger.name} ÷ ${smaller.name}`;
  const time = growth((figures) => figures.ingest.ms);
  const size = growth((figures) => figures.databaseSize);
  report.atMost(`Ingest time an event, ${pair}`, time, GROWTH_LIMIT, times);
  report.atMost(`trace.db size an event, ${pair}`, size, GROWTH_LIMIT, times);
}
