// What a viewer asks for: random windows at every zoom, and the requests that draw one.

export const WIDTH = 1920;
const NARROWEST_WINDOW_NS = 1000;
const ARROWS = 2000;

/** The parameters of each route, beside the window. All of them cover every location. */
export const VIEW_REQUESTS = {
  timeline: { width: WIDTH },
  series: { counter: "PAPI_TOT_CYC", view: "rate", buckets: WIDTH, digits: 5 },
  profile: {},
  messages: { sample: 1, limit: ARROWS },
};

/** Numbers in [0, 1), from Park and Miller's generator. */
export function seededRandom(seed) {
  const modulus = 2 ** 31 - 1;
  let state = (seed * 2654435761) % modulus;
  return () => {
    state = (state * 48271) % modulus;
    return state / modulus;
  };
}

/**
 * The window at `zoom` (0: the whole run, 1: the narrowest; logarithmic in between) and at `place`
 * (0: the start of the run, 1: its end).
 */
export function windowAt(trace, zoom, place) {
  const length = trace.duration_ns * (NARROWEST_WINDOW_NS / trace.duration_ns) ** zoom;
  const from = Math.floor(place * (trace.duration_ns - length));
  return { from, to: from + Math.ceil(length) };
}
