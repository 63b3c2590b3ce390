// Two threads that call `solve` over and over. The second spends 30% of each call in ten regions of
// MPI, none of which comes near to leading a pixel.
import { fileOf, slice } from "./chrome.js";

export const STEP_US = 100;
const MPI_REGIONS = 10;
const CALL_US = 3;
const FIRST_CALL_US = 66;

export function scatteredMpiTrace(steps) {
  const events = [];
  for (let step = 0; step < steps; step++) {
    const start = step * STEP_US;
    events.push(slice("solve", start, STEP_US), slice("solve", start, STEP_US, { tid: 2 }));
    for (let call = 0; call < MPI_REGIONS; call++) {
      events.push(
        slice(`MPI_Call${call}`, start + FIRST_CALL_US + call * CALL_US, CALL_US, { tid: 2 }),
      );
    }
  }
  return fileOf(events);
}
